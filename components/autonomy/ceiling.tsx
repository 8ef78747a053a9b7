import type { ReactNode } from "react";
import { Status } from "@/components/status";
import type { CohortItem } from "@/server/contract/replies/cohorts";
import { line } from "@/server/contract/wording";

export function Ceiling({ cohort: { autonomy } }: { cohort: CohortItem }): ReactNode {
  return autonomy.revoked ? (
    <Status status="revoked" />
  ) : (
    <span className="status">Level {autonomy.ceiling}</span>
  );
}

/** The dimensions that a cohort's name leaves out. */
export function setUpWords({
  cohort: { capability, resource, harness, config },
  project,
}: CohortItem): string {
  return line(
    `${capability} in ${resource ?? project}`,
    harness && `harness ${harness}`,
    config && `config ${config}`,
  );
}
