import type { ReactNode } from "react";
import { Actions } from "@/components/actions/action";
import { FindingActions } from "@/components/findings/finding-actions";
import { FindingNotes } from "@/components/findings/finding-notes";
import { ItemLink } from "@/components/item-link";
import { Link } from "@/components/link";
import { Part } from "@/components/pane/pane";
import type { Scene } from "@/components/scene";
import { paths } from "@/components/scene";
import { Status } from "@/components/status";
import type { CohortDetail } from "@/server/contract/replies/cohorts";
import type { FindingItem } from "@/server/contract/replies/findings";

const INCIDENTS_SHOWN = 10;

/** The critical events that must each be resolved before the cohort can requalify. */
export function listIncidents({ findings }: CohortDetail): FindingItem[] {
  return findings.filter(({ detector }) => detector === "critical_event");
}

export function Incidents({ scene, cohort }: { scene: Scene; cohort: CohortDetail }): ReactNode {
  const incidents = listIncidents(cohort);
  if (incidents.length === 0) return null;
  const count = cohort.findingCounts.incidents;
  const all = paths.view(scene, "findings", { cohort: cohort.id, state: "open" });
  return (
    <Part title={`Open incidents (${count})`}>
      <ul className="plain incidents">
        {incidents.slice(0, INCIDENTS_SHOWN).map((finding) => (
          <li key={finding.id} className="stack">
            <p>
              <ItemLink scene={scene} kind="finding" id={finding.id}>
                {finding.title}
              </ItemLink>
              <span className="particulars">
                {finding.state === "active" && <Status status="active" quiet />}{" "}
                <FindingNotes scene={scene} finding={finding} /> {finding.detail}
              </span>
            </p>
            <Actions scene={scene}>
              <FindingActions scene={scene} finding={finding} />
            </Actions>
          </li>
        ))}
      </ul>
      {count > 1 && (
        <p>
          <Link href={all}>See all {count}, and act on several at once</Link>
        </p>
      )}
    </Part>
  );
}
