import type { Figure, Figures, Outcome } from "@/db/schema/reliability";
import { type Micros, utcDay } from "@/server/lib/time";

/** Without a cohort, the whole project. */
export type Owner = { project: string; cohortId: string | null };

/** One owner's ids sort by day. */
export function dayId({ project, cohortId }: Owner, time: Micros): string {
  return `${project}/${cohortId ?? ""}/${utcDay(time)}`;
}

/** An excluded outcome counts for nothing, and an unknown cost is no cost of 0. */
export function figuresOf(outcome: Pick<Outcome, "class" | "verdict" | "measures" | "costUsd">): Figures {
  const { verdict, measures, costUsd } = outcome;
  if (!verdict) return {};
  return {
    ...Object.fromEntries([verdict, ...measures].map((name) => [name, 1])),
    ...(costUsd !== null && { costed: 1, costedPasses: Number(outcome.class === "passed"), costUsd }),
  };
}

/** Adds `more` so many times, or with a negative number takes it away. */
export function addFigures(sum: Figures, more: Figures, times = 1): Figures {
  const next = { ...sum };
  for (const [name, value] of Object.entries(more) as [Figure, number][]) {
    next[name] = addAmounts(next[name], value * times);
    if (next[name] === 0) delete next[name];
  }
  return next;
}

/** Ten costs of 0.1 must make 1. */
export function addAmounts(a = 0, b = 0): number {
  return Math.round((a + b) * 1e9) / 1e9;
}
