import type { ReactNode } from "react";
import { Status } from "@/components/status";
import type { CohortItem } from "@/server/contract/replies/cohorts";
import { line } from "@/server/contract/wording";

export function Ceiling({ cohort }: { cohort: CohortItem }): ReactNode {
  const { revoked, ceiling } = cohort.autonomy;
  if (revoked || isPaused(cohort)) return <Status status={revoked ? "revoked" : "paused"} />;
  return <span className="status">Level {ceiling}</span>;
}

export function isPaused({ autonomy }: CohortItem): boolean {
  return autonomy.caps.some(({ level }) => level === 0);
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
