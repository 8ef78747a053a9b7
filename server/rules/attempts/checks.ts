// What a recorded check, and a person's word on it, add to the round that carries it.

import type { Attempt, CheckMark } from "@/db/schema/verification";
import { holds } from "@/server/contract/access";
import type { ReasonCode } from "@/server/contract/reasons";
import type { RecordedCheck } from "@/server/contract/records/check";
import type { CheckVerdict } from "@/server/contract/verdicts";
import { CHECK_VERIFIER, listCheckCriteria, REVIEW_STATES, VERDICT_STATES } from "@/server/contract/verdicts";
import { sortBy } from "@/server/lib/collections";
import type { Entry } from "@/server/rules/entry";
import { ofType } from "@/server/rules/entry";
import { findApproval } from "./approvals";
import type { Round } from "./rounds";

const GRAVEST_FIRST: CheckVerdict[] = ["broken", "needs_review", "unknown", "empty", "unbroken", "proven"];

export function withCheck(
  round: Round,
  { body: { check }, position }: Entry<"verification">,
  history: Entry[],
): Round {
  if (!check) return round;
  const { verdict, summary, base, tree, goals } = check;
  // An operator's word outranks an approval, whichever came first.
  const review =
    verdict === "needs_review" ? (findReview(history, tree) ?? findApproval(history, check)) : null;
  const criteria = listCheckCriteria(check).map((goal) => ({
    key: goal.key,
    state:
      review && goal.verdict === "needs_review" ? REVIEW_STATES[review.word] : VERDICT_STATES[goal.verdict],
    required: true,
    text: null,
  }));
  const mark = { entry: round.entry, round: round.round, at: position, verdict, summary, base, tree, review };
  return {
    ...round,
    criteria: [...criteria, ...round.criteria],
    check: { ...mark, history: check.history, size: check.size ?? null, goals, patches: check.patches ?? [] },
  };
}

function findReview(history: Entry[], tree: string): CheckMark["review"] {
  const last = ofType(history, "check.decided").findLast(
    ({ body, sender }) => body.tree === tree && holds(sender.role, "act"),
  );
  return last
    ? { word: last.body.review, by: last.sender.name, at: last.position, reason: last.body.reason }
    : null;
}

/** The check, with what was found later by probing the same change. */
export function withProbing(check: RecordedCheck, history: Entry[]): RecordedCheck {
  const found = ofType(history, "probe").findLast(
    ({ body }) => body.tree === check.tree && body.base === check.base,
  )?.body;
  return found ? { ...check, probing: { counts: found.counts, hunks: found.hunks } } : check;
}

/** A check takes the place of what proofs say for the same goal, unless it could not tell and they saw a failure. */
export function isReplaced({ goal, criteria: [said] }: Round, others: Round[]): boolean {
  if (!goal || !said) return false;
  return others.some(({ check }) =>
    check?.goals.some(
      ({ key, verdict }) => key === said.key && (verdict !== "unknown" || said.state !== "failed"),
    ),
  );
}

/** Of several current checks, the one that most needs telling. */
export function chooseCheck(current: Round[]): CheckMark | null {
  const checks = current.flatMap(({ check }) => check ?? []);
  const [first] = sortBy(checks, ({ verdict, at }) => [GRAVEST_FIRST.indexOf(verdict), -at]);
  if (!first) return null;
  const { goals: _goals, patches: _patches, ...mark } = first;
  return mark;
}

export function explainCheck({ verdict, review }: CheckMark): ReasonCode {
  return review ? `check_${review.word}` : `check_${verdict}`;
}

export function awaitsReview(check: CheckMark | null): boolean {
  return check?.verdict === "needs_review" && !check.review;
}

/** 0 if it has had none. */
export function lastCheckRound({ verifiers }: Attempt): number {
  return verifiers.find(({ id }) => id === CHECK_VERIFIER)?.round ?? 0;
}
