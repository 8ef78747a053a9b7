import type { ReactNode } from "react";
import { Actions } from "@/components/actions/action";
import { ItemLink, joined } from "@/components/item-link";
import { Link } from "@/components/link";
import { Facts, Pane, type PaneProps, Part, Why } from "@/components/pane/pane";
import { Timeline } from "@/components/pane/timeline";
import { RunAgain } from "@/components/proofs/goal-actions";
import { Regression } from "@/components/proofs/regression";
import { paths } from "@/components/scene";
import { Status } from "@/components/status";
import { Exact } from "@/components/time";
import type { FindingDetail, FindingItem } from "@/server/contract/replies/findings";
import type { GoalDetail } from "@/server/contract/replies/proofs";
import { plural, words } from "@/server/contract/wording";
import { FindingActions } from "./finding-actions";

export function FindingPane({
  finding,
  goal,
  ...pane
}: PaneProps & { finding: FindingDetail; goal?: GoalDetail }): ReactNode {
  const { scene } = pane;
  const { id, state, severity, detail, related, covers, suppressedUntil, resolvedAt } = finding;
  const open = state !== "resolved";
  const status = (
    <>
      <Status status={open ? severity : state} />
      {open && state !== "active" && <Status status={state} quiet />}
    </>
  );
  const scope = `${words(finding.detector)} in ${finding.resource ?? finding.project}`;
  return (
    <Pane {...pane} status={status} title={finding.title} scope={scope}>
      {detail && open && !detail.startsWith(finding.reasons[0]?.text ?? detail) && <p>{detail}</p>}
      <Why scene={scene} reasons={open ? finding.reasons : finding.reasons.slice(0, 1)} />
      <Actions scene={scene} project={finding.project}>
        {goal && open && <RunAgain scene={scene} goal={goal} />}
        <FindingActions scene={scene} finding={finding} />
      </Actions>
      {goal && open && <Regression scene={scene} goal={goal} />}
      <Part title="Finding">
        <Facts
          of={{
            About: joined(
              related.map((ref) => (
                <ItemLink key={ref.id} scene={scene} {...ref}>
                  {ref.id === goal?.id ? goal.title : `The ${ref.kind}`}
                </ItemLink>
              )),
            ),
            Attempts:
              finding.detector === "verification_gap" &&
              joined(
                ["notTested", "inconclusive"].map((outcome) => (
                  <Link
                    key={outcome}
                    href={paths.view(scene, "verification", { cohort: finding.subject.id, outcome })}
                  >{`Those ${words(outcome)}`}</Link>
                )),
              ),
            Autonomy: describeEffect(finding),
            Covers: joined(
              covers.map((cohort) => (
                <ItemLink key={cohort.id} scene={scene} kind="cohort" id={cohort.id}>
                  {cohort.name}
                </ItemLink>
              )),
            ),
            "First seen": <Exact scene={scene} at={finding.firstObserved} />,
            "Opened again": finding.openedAt !== finding.firstObserved && (
              <Exact scene={scene} at={finding.openedAt} />
            ),
            "Last seen": (
              <>
                <Exact scene={scene} at={finding.lastObserved} />,{" "}
                {plural(finding.observations, "observation")}
              </>
            ),
            "Suppressed until": suppressedUntil && <Exact scene={scene} at={suppressedUntil} />,
            Resolved: resolvedAt && <Exact scene={scene} at={resolvedAt} />,
          }}
        />
      </Part>
      <Timeline scene={scene} subject={id} entries={finding.timeline} />
    </Pane>
  );
}

function describeEffect({ affectsAuthority, severity }: FindingItem): string {
  if (!affectsAuthority) return "No effect";
  return severity === "critical"
    ? "Restricts the cohorts that it covers to level 1 at most"
    : "Keeps the cohorts that it covers from rising";
}
