import type { Tally } from "@/db/schema/reliability";
import type { ReasonCode } from "@/server/contract/reasons";
import { type Interval, wilsonInterval } from "./wilson";
import { included } from "./window";

/** Of one rate over another, with its 95% interval. */
export type Difference = { value: number; interval: Interval };
export type Contrast = { ahead: "a" | "b" | null; reason: ReasonCode; difference: Difference | null };

type Share = [passed: number, count: number];

/** Newcombe's interval, which joins the two Wilson intervals and so holds up at small counts and at 0 or 1. */
export function computeDifference(a: Share, b: Share): Difference | null {
  const [ofA, ofB] = [wilsonInterval(...a), wilsonInterval(...b)];
  if (!ofA || !ofB) return null;
  const [rateA, rateB] = [a[0] / a[1], b[0] / b[1]];
  const value = rateA - rateB;
  const below = Math.hypot(rateA - ofA[0], ofB[1] - rateB);
  const above = Math.hypot(ofA[1] - rateA, rateB - ofB[0]);
  return { value, interval: [value - below, value + above] };
}

/** Which verified pass rate is the higher, if the evidence can tell. */
export function contrast(a: Tally, b: Tally, minDecided: number): Contrast {
  const difference = computeDifference(computeShare(a), computeShare(b));
  if (!difference || [a, b].some(({ passed, failed }) => passed + failed < minDecided))
    return { ahead: null, reason: "too_few_to_compare", difference: null };
  const ahead = difference.value > 0 ? "a" : "b";
  const [leader, other] = ahead === "a" ? [a, b] : [b, a];
  if (!leads(computeShare(leader), computeShare(other)))
    return { ahead: null, reason: "within_chance", difference };
  // Otherwise a cohort would lose only for having been checked less.
  const unverified = other.notTested + other.inconclusive + other.unknown;
  if (!leads(computeShare(leader), [other.passed + unverified, included(other)]))
    return { ahead: null, reason: "unverified_could_close_gap", difference };
  return { ahead, reason: "beyond_chance", difference };
}

function computeShare(tally: Tally): Share {
  return [tally.passed, included(tally)];
}

function leads(a: Share, b: Share): boolean {
  return (computeDifference(a, b)?.interval[0] ?? 0) > 0;
}
