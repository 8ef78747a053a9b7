/** In the order in which they are tried: the first that fits is the verdict. */
export const CHECK_VERDICTS = ["empty", "broken", "unknown", "needs_review", "proven", "unbroken"] as const;
export type CheckVerdict = (typeof CHECK_VERDICTS)[number];

export const FACTS = [
  "broke",
  "rewritten",
  "dropped",
  "removed",
  "fixed",
  "shown",
  "flaky",
  "inherited",
  "idle",
] as const;
export type Fact = (typeof FACTS)[number];

/** A person's word on a check that needs review. */
export const REVIEWS = ["accepted", "rejected"] as const;
export type Review = (typeof REVIEWS)[number];

/** The verifier of every check that the workbench makes, so that a later one is the next round. */
export const CHECK_VERIFIER = "ewb-goals";

export const VERDICT_STATES = {
  proven: "passed",
  unbroken: "passed",
  broken: "failed",
  empty: "inconclusive",
  unknown: "inconclusive",
  needs_review: "inconclusive",
} as const satisfies Record<CheckVerdict, string>;

export const REVIEW_STATES = { accepted: "passed", rejected: "failed" } as const;

type Judged = { key: string; verdict: CheckVerdict };

/** Each goal is a criterion. The verdict has the last word, so a check with no goal passes nothing. */
export function listCheckCriteria({ verdict, goals }: { verdict: CheckVerdict; goals: Judged[] }): Judged[] {
  const isBorneOut = goals.some((goal) => VERDICT_STATES[goal.verdict] === VERDICT_STATES[verdict]);
  return isBorneOut ? goals : [...goals, { key: "check", verdict }];
}
