export const OUTCOME_CLASSES = [
  "passed",
  "failed",
  "inconclusive",
  "blocked",
  "notTested",
  "unknown",
] as const;
export type OutcomeClass = (typeof OUTCOME_CLASSES)[number];

/**
 * What a pass rests on, as bits. `proven`: a test passes because of it. `weak`: it was checked, and neither a test nor
 * a person speaks for it. `merged`: it is known only from merged history.
 */
export const GRADES = { proven: 1, weak: 2, merged: 4 } as const;

/** What is counted beside the verified pass rate. An outcome may have several. */
export const MEASURES = [
  "passedInTheEnd",
  "neededRetry",
  "accepted",
  "rejected",
  "rolledBack",
  "overridden",
  "blockedByPolicy",
  "falselyDone",
  "followed",
  "sentBack",
] as const;
export type Measure = (typeof MEASURES)[number];

/** How a change stands: by the verdict of its check where that decides it, and else by its other evidence. */
export const CHANGE_VERDICTS = [
  "proven",
  "unbroken",
  "passed",
  "needs_review",
  "unverified",
  "failed",
  "broken",
] as const;
export type ChangeVerdict = (typeof CHANGE_VERDICTS)[number];

export const COHORT_STATES = ["ready", "insufficient_evidence", "stale"] as const;
export type CohortState = (typeof COHORT_STATES)[number];

export const DECISION_KINDS = ["revoke", "demote", "hold", "promote", "maintain", "requalification"] as const;
export type DecisionKind = (typeof DECISION_KINDS)[number];
