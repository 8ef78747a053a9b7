import type { DecisionCounts, Earned } from "@/db/schema/autonomy";
import type { Cohort, Mark } from "@/db/schema/reliability";
import { GRADES } from "@/server/contract/outcome";
import type { Policy } from "@/server/contract/policy";
import type { ReasonCode } from "@/server/contract/reasons";
import { reasonsWhere } from "@/server/contract/reasons";
import type { Micros } from "@/server/lib/time";
import { wilsonInterval } from "@/server/rules/reliability/wilson";
import { included, isDecided, selectWindow, tallyOutcomes } from "@/server/rules/reliability/window";

// Few enough to notice a sudden fall within a handful of outcomes.
const RECENT_OUTCOMES = 10;
export const PUSHING_LEVEL = 3;

/** The part of a cohort that the bars are measured on. */
export type Results = Pick<Cohort, "recent" | "decided" | "allTime">;

/** After a requalification, decisions look only at later outcomes. */
export function selectOutcomes(
  results: Results,
  { since }: Earned,
  policy: Policy,
  now: Micros,
): { window: Mark[]; decided: Mark[] } {
  const later = (marks: Mark[]): Mark[] => (since === null ? marks : marks.filter(([at]) => at > since));
  return { window: selectWindow(later(results.recent), policy, now), decided: later(results.decided) };
}

export function decidedCount({ allTime }: Results): number {
  return allTime.passed + allTime.failed;
}

export function countForDecision(
  results: Results,
  earned: Earned,
  policy: Policy,
  now: Micros,
): DecisionCounts {
  const { window, decided } = selectOutcomes(results, earned, policy, now);
  const { passed } = share(window);
  return {
    included: window.length,
    passed,
    decided: window.filter(isDecided).length,
    lowerBound: wilsonInterval(passed, window.length)?.[0] ?? null,
    lastDecided: share(decided),
    lastTen: share(decided.slice(0, RECENT_OUTCOMES)),
    decidedSinceChange: decidedCount(results) - earned.seen.decided,
    ...(policy.maxWeakShare !== undefined && { firstHand: countFirstHand(window) }),
  };
}

export function levelBar(level: number, { bars }: Pick<Policy, "bars">): number {
  return bars[level as keyof Policy["bars"]] ?? 0;
}

/** Unverified work is in the denominator, so it can delay a promotion. */
export function earns({ lowerBound }: DecisionCounts, level: number, policy: Policy): boolean {
  return lowerBound !== null && lowerBound >= levelBar(level, policy);
}

/** Edits that no test sees, and history that shows no work that was turned down, do not earn the right to push. */
export function findThinEvidence({ firstHand }: DecisionCounts, level: number, policy: Policy): ReasonCode[] {
  if (!firstHand || level < PUSHING_LEVEL) return [];
  const { included, passed, weak } = firstHand;
  return reasonsWhere({
    merged_work_only: (wilsonInterval(passed, included)?.[0] ?? 0) < levelBar(level, policy),
    passes_weak: weak > passed * (policy.maxWeakShare ?? 1),
  });
}

function countFirstHand(window: Mark[]): DecisionCounts["firstHand"] {
  const tally = tallyOutcomes(window.filter(([, , grade = 0]) => !(grade & GRADES.merged)));
  return { included: included(tally), passed: tally.passed, weak: tally.weak ?? 0 };
}

/** Why a level is not kept, or null. Only decided outcomes count, so unverified work neither hides a failure nor demotes. */
export function findShortfall(
  { lastDecided, lastTen }: DecisionCounts,
  level: number,
  policy: Policy,
): ReasonCode | null {
  const bar = levelBar(level, policy);
  if (lastDecided.count >= policy.minDecided && lastDecided.passed / lastDecided.count < bar)
    return "pass_share_below_bar";
  return (wilsonInterval(lastTen.passed, lastTen.count)?.[1] ?? 1) < bar ? "recent_failures" : null;
}

function share(marks: Mark[]): { count: number; passed: number } {
  return { count: marks.length, passed: marks.filter(([, outcome]) => outcome === "passed").length };
}
