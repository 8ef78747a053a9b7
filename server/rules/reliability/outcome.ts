import assert from "node:assert/strict";
import type { LastTry, Outcome } from "@/db/schema/reliability";
import type { Attempt, Report } from "@/db/schema/verification";
import {
  type ChangeVerdict,
  GRADES,
  MEASURES,
  type Measure,
  type OutcomeClass,
} from "@/server/contract/outcome";
import type { StopReason, Verdict } from "@/server/contract/records/attempt";
import { sortBy } from "@/server/lib/collections";
import { awaitsReview } from "@/server/rules/attempts/checks";

/** An attempt whose own record has arrived. */
export type Try = Attempt & { report: Report; cohortId: string; outcomeId: string };
type Ran = Try & { class: OutcomeClass };

const SAYS_NOTHING_OF_THE_AGENT: (StopReason | null)[] = [
  "provider_transport_failure",
  "human_cancelled",
  "admission_denied",
  "missing_capability",
  "missing_repository_context",
];

export function isTry(attempt: Attempt | undefined): attempt is Try {
  return Boolean(attempt?.report);
}

/** Null when the try did not run. */
export function classifyTry(attempt: Try): OutcomeClass | null {
  const { result, critical } = attempt.report;
  const verdict = attempt.judgements.latest?.verdict;
  if (!ran(attempt)) return null;
  if (critical || verdict === "rejected" || verdict === "rolled_back" || attempt.gate === "failed")
    return "failed";
  if (result === "failed" || result === "partial" || result === "refused") return "failed";
  if (result === "blocked" || result === "needs_attention") return "blocked";
  if (result === "unknown" || result === "cancelled") return "unknown";
  return attempt.gate === "not_tested" ? "notTested" : attempt.gate;
}

function ran({ report, retracted, gate, judgements }: Try): boolean {
  if (retracted) return false;
  if (!SAYS_NOTHING_OF_THE_AGENT.includes(report.stopReason)) return true;
  return (
    report.result === "completed" ||
    report.critical ||
    gate !== "not_tested" ||
    judgements.verdicts.length > 0
  );
}

/**
 * All tries at one work item count once, and fail if any failed, so retrying until green earns nothing.
 * The outcome takes the time of the try that gives it its class: another try cannot refresh an old pass.
 */
export function deriveOutcome(attempts: Try[]): Outcome {
  const tries = inOrder(attempts);
  const ran = tries.flatMap((attempt): Ran[] => {
    const tryClass = classifyTry(attempt);
    return tryClass ? [{ ...attempt, class: tryClass }] : [];
  });
  const failures = sortBy(
    ran.filter((attempt) => attempt.class === "failed"),
    (attempt) => [attempt.occurredAt],
  );
  const last = ran.at(-1);
  // A later try must not carry a pass over tests that an earlier one bent.
  const unreviewed =
    last?.class === "passed"
      ? ran.find((each, index) => isUnreviewed(each, ran.slice(index + 1)))
      : undefined;
  const deciding = failures.at(-1) ?? unreviewed ?? last;
  const shown = deciding ?? tries.findLast((attempt) => !attempt.retracted) ?? tries.at(-1);
  assert(shown, "an outcome without a try");
  const grade = deciding?.class === "passed" ? gradePass(ran) : 0;
  return {
    id: shown.outcomeId,
    project: shown.project,
    cohortId: shown.cohortId,
    workItem: shown.report.workItem,
    attemptId: shown.id,
    occurredAt: shown.occurredAt,
    class: deciding?.class ?? null,
    excluded: deciding ? null : shown.retracted ? "retracted" : shown.report.stopReason,
    verdict: deciding ? chooseVerdict(deciding, grade) : null,
    grade,
    tries: triesIn(ran),
    last: last ? lastTry(last) : null,
    measures: listMeasures(ran),
    costUsd: total(ran.map(({ report }) => report.costUsd)),
    durationMs: total(ran.map(({ report }) => report.durationMs)),
  };
}

export function inOrder(tries: Try[]): Try[] {
  return sortBy(tries, ({ report }) => [report.try, report.seq]);
}

/** A later check from the same base has seen all that this one saw. */
export function isUnreviewed({ checked }: Attempt, later: Attempt[]): boolean {
  return awaitsReview(checked) && !later.some((each) => each.checked?.base === checked?.base);
}

function gradePass(ran: Ran[]): number {
  const checks = ran.flatMap(({ checked }) => checked ?? []);
  const isProven = checks.some(({ verdict }) => verdict === "proven");
  const isWeak = checks.length > 0 && !isProven && !checks.some(({ review }) => review?.word === "accepted");
  const isMerged = ran.every(({ report }) => report.mergedOnly);
  return (isProven ? GRADES.proven : 0) + (isWeak ? GRADES.weak : 0) + (isMerged ? GRADES.merged : 0);
}

/** A change that was proven and then rolled back has failed, whatever its check said. */
function chooseVerdict({ class: tryClass, checked }: Ran, grade: number): ChangeVerdict {
  if (tryClass === "failed") return checked?.verdict === "broken" ? "broken" : "failed";
  if (tryClass !== "passed") return awaitsReview(checked) ? "needs_review" : "unverified";
  if (grade & GRADES.proven) return "proven";
  return checked?.verdict === "unbroken" ? "unbroken" : "passed";
}

function triesIn(ran: Ran[]): number {
  return ran.filter(({ report }, index) => index === 0 || !report.continues).length;
}

function lastTry(attempt: Ran): LastTry {
  const { id, mission, class: tryClass, occurredAt, judgements, report, checked, criticalEvents } = attempt;
  // A critical event has a finding of its own, and whoever judged the work knows of it.
  const isUntold =
    report.followed &&
    tryClass === "failed" &&
    criticalEvents.length === 0 &&
    !judgements.latest &&
    !checked?.review;
  const summary = checked?.verdict === "broken" ? checked.summary : null;
  const ended =
    tryClass === "passed" || judgements.latest !== null || report.stopReason === "retry_exhausted";
  return {
    attemptId: id,
    entry: report.entry,
    mission,
    class: tryClass,
    at: occurredAt,
    ended,
    backfilled: report.backfilled,
    ...(isUntold && { failure: { title: report.title, summary } }),
  };
}

function listMeasures(ran: Ran[]): Measure[] {
  const judged = (verdict: Verdict): boolean =>
    ran.some(({ judgements }) => judgements.verdicts.includes(verdict));
  const holds: Record<Measure, boolean> = {
    passedInTheEnd: ran.at(-1)?.class === "passed",
    neededRetry: triesIn(ran) > 1,
    accepted: judged("accepted"),
    rejected: judged("rejected"),
    rolledBack: judged("rolled_back"),
    overridden: judged("overridden"),
    blockedByPolicy: ran.some(({ report }) => report.stopReason === "policy_blocked"),
    falselyDone: ran.some((each) => each.report.result === "completed" && each.class === "failed"),
    followed: ran.some(({ report }) => report.followed),
    sentBack: ran.some(({ report }) => report.sentBack),
  };
  return MEASURES.filter((measure) => holds[measure]);
}

/** Unknown as soon as one part is. */
function total(parts: (number | null)[]): number | null {
  if (parts.length === 0 || parts.includes(null)) return null;
  return parts.reduce<number>((sum, part) => sum + (part ?? 0), 0);
}
