import type { Cohort, Mark, Tally } from "@/db/schema/reliability";
import type { OutcomeClass } from "@/server/contract/outcome";
import { type CohortState, GRADES, OUTCOME_CLASSES } from "@/server/contract/outcome";
import type { Policy } from "@/server/contract/policy";
import { DAY, type Micros } from "@/server/lib/time";

export const WINDOW_OUTCOMES = 100;
export const RETIREMENT_AGE = 30 * DAY;

export function emptyTally(): Tally {
  return {
    passed: 0,
    failed: 0,
    inconclusive: 0,
    blocked: 0,
    notTested: 0,
    unknown: 0,
    excluded: {},
    proven: 0,
    weak: 0,
  };
}

export function tallyOutcomes(marks: Mark[]): Tally {
  const tally = emptyTally();
  for (const [, outcomeClass, grade] of marks) addToTally(tally, outcomeClass, grade ?? 0, 1);
  return tally;
}

export function addToTally(tally: Tally, outcomeClass: OutcomeClass, grade: number, step: number): void {
  tally[outcomeClass] += step;
  if (grade & GRADES.proven) tally.proven = (tally.proven ?? 0) + step;
  if (grade & GRADES.weak) tally.weak = (tally.weak ?? 0) + step;
}

export function included(tally: Tally): number {
  return OUTCOME_CLASSES.reduce((sum, outcomeClass) => sum + tally[outcomeClass], 0);
}

export function isDecided(mark: Mark): boolean {
  return mark[1] === "passed" || mark[1] === "failed";
}

/** Marks run from the newest. A page asks this of every cohort, so it and `stateOf` read no further than they must. */
export function selectWindow(recent: Mark[], policy: Policy, now: Micros): Mark[] {
  const oldest = recent.findLastIndex(([at]) => at >= now - policy.windowDays * DAY);
  return oldest === recent.length - 1 ? recent : recent.slice(0, oldest + 1);
}

export function cohortState(window: Mark[], policy: Policy, now: Micros): CohortState {
  const decided: Mark[] = [];
  for (const mark of window) if (isDecided(mark) && decided.push(mark) >= policy.minDecided) break;
  if (decided.length < policy.minDecided) return "insufficient_evidence";
  return isStale(decided, policy, now) ? "stale" : "ready";
}

export function isStale([newest]: Mark[], policy: Policy, now: Micros): boolean {
  return newest !== undefined && now - newest[0] > policy.staleDays * DAY;
}

export function isRetired(cohort: Pick<Cohort, "activeAt">, now: Micros): boolean {
  return now - cohort.activeAt > RETIREMENT_AGE;
}

export function median(values: number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const low = sorted[Math.ceil(sorted.length / 2) - 1];
  const high = sorted[Math.floor(sorted.length / 2)];
  return low === undefined || high === undefined ? null : (low + high) / 2;
}
