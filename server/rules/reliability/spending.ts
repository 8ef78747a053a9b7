import type { Spending } from "@/db/schema/reliability";
import { agentKey } from "@/server/contract/spellings";
import { type Micros, utcDay } from "@/server/lib/time";
import type { Change } from "@/server/rules/store";
import type { Rules } from "@/server/rules/versions";
import { addAmounts } from "./figures";
import type { Try } from "./outcome";

export function spendingId(project: string, time: Micros): string {
  return `${project}/${utcDay(time)}`;
}

export function addedCost({ before, after }: Change<Try>): number {
  const cost = (attempt: Try | undefined): number =>
    (attempt && !attempt.retracted && attempt.report.costUsd) || 0;
  return cost(after) - cost(before);
}

export function withCost(day: Spending, change: Change<Try>): Spending {
  const { byAgent, cohort } = change.after.report;
  const reporter = byAgent ? agentKey(cohort.agent) : null;
  const parts = new Map(day.parts);
  parts.set(reporter, addAmounts(parts.get(reporter), addedCost(change)));
  return { ...day, costUsd: addAmounts(day.costUsd, addedCost(change)), parts: [...parts] };
}

/** What counts towards the day's budget for this agent. */
export function spentAgainst(agent: string, day: Spending | undefined, rules: Rules): number {
  if (!rules.keepsOwnCostsApart) return day?.costUsd ?? 0;
  const parts = new Map(day?.parts);
  return addAmounts(parts.get(null), parts.get(agentKey(agent)));
}
