import type { DecisionCounts, Earned } from "@/db/schema/autonomy";
import type { Cause, Cohort } from "@/db/schema/reliability";
import type { Policy } from "@/server/contract/policy";
import { type ReasonCode, reasonsWhere } from "@/server/contract/reasons";
import type { Micros } from "@/server/lib/time";
import { cohortState, WINDOW_OUTCOMES } from "@/server/rules/reliability/window";
import {
  countForDecision,
  decidedCount,
  earns,
  findShortfall,
  findThinEvidence,
  type Results,
  selectOutcomes,
} from "./bars";

export const PROBATION_LEVEL = 2;

export type Case = {
  cohort: Results & Pick<Cohort, "dimensions" | "criticalRaised" | "rollbacksRaised">;
  earned: Earned;
  policy: Policy;
  /** A critical or high finding covers the cohort. */
  covered: boolean;
  now: Micros;
};

export function startingLevel(policy: Policy, trustedSibling: boolean): Earned {
  const probation = trustedSibling && policy.probation && policy.startLevel < PROBATION_LEVEL;
  return {
    level: probation ? PROBATION_LEVEL : policy.startLevel,
    previous: null,
    kind: "hold",
    reasons: [],
    proposed: null,
    probation,
    revoked: null,
    since: null,
    seen: { decided: 0, critical: 0, rollbacks: 0 },
  };
}

/** The first rule that fits wins: revoke, demote, hold, promote, maintain. */
export function decide(given: Case, approved: number | null = null): Earned {
  const { cohort, earned, policy, now } = given;
  const cause =
    cohort.criticalRaised.count > earned.seen.critical ? cohort.criticalRaised.latest : earned.revoked;
  if (cause) return revoke(given, cause);
  const working = countForDecision(cohort, earned, policy, now);
  const probation = earned.probation && !earns(working, earned.level, policy);
  const stay = (kind: "hold" | "maintain", reasons: ReasonCode[]): Earned => ({
    ...noteEvents(given),
    kind,
    probation,
    reasons: [...reasons, ...reasonsWhere({ on_probation: probation })],
  });

  const demotion = demote(given, working);
  if (demotion) return demotion;
  const holds = listHolds(given);
  if (holds.length > 0) return stay("hold", holds);
  const obstacles = listObstacles(working, earned.level + 1, policy);
  if (obstacles.length > 0) return stay("maintain", obstacles);

  const level = earned.level + 1;
  if (level < policy.approvalFrom) return moveTo(given, level, "promote", ["level_earned"]);
  if (approved === level) return moveTo(given, level, "promote", ["level_earned", "approved"]);
  return { ...stay("hold", ["awaiting_approval"]), proposed: level };
}

export function revoke(given: Case, cause: Cause): Earned {
  return { ...moveTo(given, 0, "revoke", [cause.code, "revoked"]), revoked: cause };
}

/** The level is proposed again only after as many further outcomes as lie between two promotions. */
export function decline(given: Case): Earned {
  const next = noteEvents(given);
  const seen = { ...next.seen, decided: decidedCount(given.cohort) };
  return { ...next, kind: "maintain", reasons: ["declined"], seen };
}

export function requalify(given: Case): Earned {
  const next = moveTo(given, given.policy.startLevel, "requalification", ["requalified"]);
  const seen = { ...next.seen, decided: decidedCount(given.cohort) };
  return { ...next, revoked: null, since: given.now, seen };
}

/** How many more passes in a row would earn the next level. Null when passes alone cannot. */
export function passesNeeded({ cohort, earned, policy, now }: Omit<Case, "covered">): number | null {
  let { recent, decided, allTime } = cohort;
  for (let passes = 0; passes <= WINDOW_OUTCOMES; passes++) {
    const results = { recent, decided, allTime };
    const ready = cohortState(selectOutcomes(results, earned, policy, now).window, policy, now) === "ready";
    if (
      ready &&
      listObstacles(countForDecision(results, earned, policy, now), earned.level + 1, policy).length === 0
    )
      return passes;
    recent = [[now + 1, "passed"], ...recent.slice(0, WINDOW_OUTCOMES - 1)];
    decided = [[now + 1, "passed"], ...decided.slice(0, WINDOW_OUTCOMES - 1)];
    allTime = { ...allTime, passed: allTime.passed + 1 };
  }
  return null;
}

function demote(given: Case, working: DecisionCounts): Earned | null {
  const { cohort, earned, policy } = given;
  const rollbacks = cohort.rollbacksRaised.count - earned.seen.rollbacks;
  let level = Math.max(earned.level - rollbacks, policy.startLevel);
  while (level > policy.startLevel && findShortfall(working, level, policy)) level--;
  if (level >= earned.level) return null;
  const short = findShortfall(working, earned.level, policy);
  return moveTo(given, level, "demote", [
    ...reasonsWhere({ rolled_back: rollbacks > 0 }),
    ...(short ? [short] : []),
  ]);
}

function listHolds({ cohort, earned, policy, covered, now }: Case): ReasonCode[] {
  const state = cohortState(selectOutcomes(cohort, earned, policy, now).window, policy, now);
  return reasonsWhere({
    insufficient_evidence: state === "insufficient_evidence",
    evidence_stale: state === "stale",
    model_unknown: cohort.dimensions.model === null,
    covered_by_finding: covered,
  });
}

function listObstacles(working: DecisionCounts, level: number, policy: Policy): ReasonCode[] {
  if (level > policy.maximum) return ["at_maximum"];
  if (!earns(working, level, policy) || findShortfall(working, level, policy)) return ["below_next_bar"];
  const thin = findThinEvidence(working, level, policy);
  if (thin.length > 0) return thin;
  return working.decidedSinceChange < policy.minDecided ? ["too_soon"] : [];
}

/** Marks the cohort's critical events and rollbacks as seen, so that each leads to one decision. */
function noteEvents({ cohort, earned }: Case): Earned {
  const seen = {
    ...earned.seen,
    critical: cohort.criticalRaised.count,
    rollbacks: cohort.rollbacksRaised.count,
  };
  return { ...earned, proposed: null, seen };
}

function moveTo(given: Case, level: number, kind: Earned["kind"], reasons: ReasonCode[]): Earned {
  const next = { ...noteEvents(given), kind, reasons, probation: false };
  if (level === next.level) return next;
  return {
    ...next,
    level,
    previous: next.level,
    seen: { ...next.seen, decided: decidedCount(given.cohort) },
  };
}
