import type { ReactNode } from "react";
import { Actions } from "@/components/actions/action";
import { FindingList } from "@/components/findings/finding-list";
import { CommitLink, OutsideLinks } from "@/components/item-link";
import { Link } from "@/components/link";
import { Facts, Pane, type PaneProps, Part, Why } from "@/components/pane/pane";
import { Timeline } from "@/components/pane/timeline";
import { ResultStrip } from "@/components/pictures/result-strip";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Ago, Exact } from "@/components/time";
import type { GoalDetail } from "@/server/contract/replies/proofs";
import { line } from "@/server/contract/wording";
import { GoalActions } from "./goal-actions";
import { GoalStatus, streakWords } from "./goal-status";
import { Regression, Run } from "./regression";
import { SchedulePart } from "./schedule";

const RUNS_SHOWN = 6;

export function GoalPane({ goal, ...pane }: PaneProps & { goal: GoalDetail }): ReactNode {
  const { scene } = pane;
  const { id, key, version, severity, resource, branch, current, freshUntil, requests } = goal;
  const scope = line(
    `${key}${version ? ` v${version}` : ""} in ${resource ?? goal.project}`,
    branch,
    severity,
  );
  return (
    <Pane {...pane} status={<GoalStatus goal={goal} />} title={goal.title} scope={scope}>
      <Why scene={scene} reasons={goal.reasons} />
      <Actions scene={scene} project={goal.project}>
        <GoalActions scene={scene} goal={goal} />
      </Actions>
      <Regression scene={scene} goal={goal} />
      <Part title="Standing">
        <Facts
          of={{
            "Current proof": current && <Run scene={scene} run={current} />,
            Recent: <ResultStrip results={goal.strip} />,
            Streak: current && streakWords(goal),
            [goal.stale ? "Stale since" : "Fresh until"]: freshUntil && (
              <Exact scene={scene} at={freshUntil} />
            ),
            Links: goal.links.length > 0 && <OutsideLinks links={goal.links} />,
          }}
        />
      </Part>
      <SchedulePart scene={scene} goal={goal} />
      {requests.length > 0 && (
        <Part title={`Pending requests (${requests.length})`}>
          <ul className="lines">
            {requests.map(({ id, commit, at }) => (
              <li key={id}>
                <Status status="pending" quiet />
                <span>
                  {commit ? <CommitLink scene={scene} commit={commit} /> : "The branch's head"}, asked for{" "}
                  <Ago scene={scene} at={at} />
                </span>
              </li>
            ))}
          </ul>
        </Part>
      )}
      <FindingList scene={scene} findings={goal.findings} />
      <Runs scene={scene} goal={goal} />
      <Timeline scene={scene} subject={id} entries={goal.timeline} title="History of the goal" />
    </Pane>
  );
}

function Runs({ scene, goal: { id, runs } }: { scene: Scene; goal: GoalDetail }): ReactNode {
  if (runs.length === 0) return null;
  return (
    <Part title="Latest runs">
      <ol className="lines">
        {runs.slice(0, RUNS_SHOWN).map((run) => (
          <li key={run.entry}>
            <Status status={run.result} quiet />
            <span>
              <Run scene={scene} run={run} />
              {run.history && (
                <span className="muted"> · history ({line(run.branch, `v${run.goalVersion}`)})</span>
              )}
            </span>
          </li>
        ))}
      </ol>
      <p>
        <Link href={paths.view(scene, "activity", { subject: id, state: "proof" })}>Every run</Link>
      </p>
    </Part>
  );
}
