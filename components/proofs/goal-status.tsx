import type { ReactNode } from "react";
import { Status } from "@/components/status";
import { capitalised } from "@/server/evidence/wording";
import type { GoalItem } from "@/server/reporting/replies/proofs";

export function GoalStatus({ goal: { version, state, stale } }: { goal: GoalItem }): ReactNode {
  return <Status status={version === null ? "waiting" : stale ? "passed_stale" : state} />;
}

export function streakWords({ streak: { result, length } }: GoalItem): string {
  if (!result) return "Nothing decided";
  return length === 1 ? `${capitalised(result)} once` : `${length} ${result} in a row`;
}
