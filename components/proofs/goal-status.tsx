import type { ReactNode } from "react";
import { Status } from "@/components/status";
import type { GoalItem } from "@/server/contract/replies/proofs";
import { capitalised } from "@/server/contract/wording";

export function GoalStatus({ goal: { version, state, stale } }: { goal: GoalItem }): ReactNode {
  return <Status status={version === null ? "waiting" : stale ? "passed_stale" : state} />;
}

export function streakWords({ state, streak: { result, length } }: GoalItem): string {
  if (!result) return "Nothing decided";
  const streak = length === 1 ? `${result} once` : `${length} ${result} in a row`;
  return state === result ? capitalised(streak) : `Earlier, ${streak}`;
}
