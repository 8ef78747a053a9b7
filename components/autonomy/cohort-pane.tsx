import type { ReactNode } from "react";
import { Actions } from "@/components/actions/action";
import { FindingList } from "@/components/findings/finding-list";
import { CommitLink, ItemLink } from "@/components/item-link";
import { Link } from "@/components/link";
import { Facts, Next, Pane, type PaneProps, Part } from "@/components/pane/pane";
import { Timeline } from "@/components/pane/timeline";
import { Trend } from "@/components/pictures/trend";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import type { CohortDetail } from "@/server/contract/replies/cohorts";
import type { AdmissionDecision } from "@/server/contract/requests/action";
import { cohortName, percent, shortKey } from "@/server/contract/wording";
import { Authority } from "./authority";
import { Ceiling, isPaused, setUpWords } from "./ceiling";
import { CohortActions } from "./cohort-actions";
import { Incidents, listIncidents } from "./incidents";
import { Reliability } from "./reliability";

type Props = { scene: Scene; cohort: CohortDetail };

export function CohortPane({
  cohort,
  admission,
  ...pane
}: PaneProps & { cohort: CohortDetail; admission: AdmissionDecision[] | null }): ReactNode {
  const { scene } = pane;
  const { id, autonomy } = cohort;
  const status = (
    <>
      <Ceiling cohort={cohort} />
      {autonomy.revoked && isPaused(cohort) && <Status status="paused" />}
      {cohort.outdated && <Status status="outdated" />}
      {autonomy.proposed && <Status status="approval">Awaits approval</Status>}
      {cohort.retired && (
        <Status status="archived" quiet>
          Retired
        </Status>
      )}
    </>
  );
  return (
    <Pane {...pane} status={status} title={chooseTitle(scene, cohort)} scope={setUpWords(cohort)}>
      <p className="lead">{cohort.standing}</p>
      <Revocation scene={scene} cohort={cohort} />
      <Actions scene={scene} project={cohort.project}>
        <CohortActions scene={scene} cohort={cohort} />
      </Actions>
      <Incidents scene={scene} cohort={cohort} />
      <Authority scene={scene} cohort={cohort} admission={admission} />
      <FindingList
        scene={scene}
        findings={cohort.findings.filter((finding) => !listIncidents(cohort).includes(finding))}
        count={cohort.findingCounts.all - cohort.findingCounts.incidents}
      />
      <Reliability scene={scene} cohort={cohort} />
      <Part title="Rate and level over time">
        <Trend scene={scene} cohort={cohort} />
        <p>
          <Link href={paths.view(scene, "compare", { a: id })}>Compare with another cohort</Link>
        </p>
      </Part>
      <Timeline scene={scene} subject={id} entries={cohort.timeline} />
      <PolicySnapshot cohort={cohort} />
    </Pane>
  );
}

function chooseTitle({ past }: Scene, item: CohortDetail): string {
  const { autonomy } = item;
  const name = cohortName(item.cohort);
  if (autonomy.revoked) return `${name} ${past ? "had lost" : "lost"} its autonomy`;
  return `${name} ${past ? "was" : "is"} ${isPaused(item) ? "paused" : `at level ${autonomy.ceiling}`}`;
}

function Revocation({ scene, cohort: { revokedFor, policy } }: Props): ReactNode {
  if (!revokedFor) return null;
  const { reason, about, attempt, attemptId, commit, resolved } = revokedFor;
  const restart = `requalify it from level ${policy.thresholds.startLevel}.`;
  return (
    <>
      <p>
        {attemptId && (
          <>
            Attempt{" "}
            <ItemLink scene={scene} kind="attempt" id={attemptId}>
              {shortKey(attempt ?? "")}
            </ItemLink>
            {commit ? (
              <>
                {" "}
                made commit <CommitLink scene={scene} commit={commit} />.{" "}
              </>
            ) : (
              " caused this. "
            )}
          </>
        )}
        {reason.code === "critical_break" ? (
          <>
            The critical goal{" "}
            <Link href={paths.view(scene, "proofs", { q: about?.slice(0, 256) })}>{about}</Link> failed on it
            twice, and passed on its parent.
          </>
        ) : (
          `${reason.text}${about ? ` “${about}”` : ""}`
        )}
      </p>
      <Next scene={scene}>
        {resolved ? `When it may work again, ${restart}` : `${reason.next} After that, you can ${restart}`}
      </Next>
    </>
  );
}

function PolicySnapshot({ cohort: { policy, models, cohort, id } }: Pick<Props, "cohort">): ReactNode {
  const { bars, startLevel, approvalFrom, minDecided, staleDays } = policy.thresholds;
  return (
    <Part title={`Policy v${policy.version}, at the last decision`}>
      <Facts
        of={{
          Bars: Object.entries(bars)
            .map(([level, bar]) => `${percent(bar)} for level ${level}`)
            .join(", "),
          Levels: `Starts at ${startLevel}; from ${approvalFrom} up, an operator approves`,
          Evidence: `${minDecided} decided outcomes, the newest within ${staleDays} days`,
          "Models held": models.some((model) => model !== cohort.model) && models.join(", "),
          "Cohort id": <code>{id}</code>,
        }}
      />
    </Part>
  );
}
