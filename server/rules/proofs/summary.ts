import type { Goal, Proof, ProofMark, ProofSummary } from "@/db/schema/proofs";
import { type ReasonCode, reasonsWhere } from "@/server/contract/reasons";
import type { GoalState } from "@/server/contract/records/proof";
import { sameCommit } from "@/server/lib/commits";
import type { Micros } from "@/server/lib/time";

const STRIP_LENGTH = 20;
const COMMITS_REMEMBERED = 20;
const PASSES_TO_STEADY = 10;

export const NOT_RUN: ProofSummary = {
  current: null,
  lastGreen: null,
  firstFailing: null,
  lastFailing: null,
  streak: null,
  strip: [],
  commits: [],
  flaky: null,
};

export const STATE_REASONS = {
  not_run: "not_run",
  passed: "proof_passed",
  failed: "proof_failed",
  inconclusive: "proof_inconclusive",
  blocked: "proof_blocked",
  runner_failure: "runner_failure",
} as const satisfies Record<GoalState, ReasonCode>;

/** Takes the next proof in order. Only a pass or a failure moves the streak, or clears a failure. */
export function advance(standing: ProofSummary, proof: Proof): ProofSummary {
  const { result, commit } = proof;
  const mark = toProofMark(proof);
  const seen = { ...standing, current: mark, strip: [...standing.strip, result].slice(-STRIP_LENGTH) };
  if (result !== "passed" && result !== "failed") return seen;

  const streak = { result, length: standing.streak?.result === result ? standing.streak.length + 1 : 1 };
  const flipped =
    commit && standing.commits.some(([other, was]) => sameCommit(other, commit) && was !== result);
  const steady = result === "passed" && streak.length >= PASSES_TO_STEADY;
  const others = standing.commits.filter(([other]) => !sameCommit(other, commit));
  return {
    ...seen,
    streak,
    commits: commit ? [...others.slice(1 - COMMITS_REMEMBERED), [commit, result]] : others,
    flaky: steady ? null : flipped ? { commit, evidence: proof.evidence } : standing.flaky,
    lastGreen: result === "passed" ? mark : standing.lastGreen,
    firstFailing: result === "passed" ? null : (standing.firstFailing ?? mark),
    lastFailing: result === "passed" ? null : mark,
  };
}

export function goalState({ standing }: Goal): GoalState {
  return standing.current?.result ?? "not_run";
}

/** When the current pass stops being fresh. Null when the current proof is no pass. */
export function staleAt({ standing: { current }, definition }: Goal): Micros | null {
  return definition && current?.result === "passed" ? current.occurredAt + definition.freshFor : null;
}

export function isStale(goal: Goal, now: Micros): boolean {
  return now > (staleAt(goal) ?? now);
}

export function listGoalReasons(goal: Goal, now: Micros): ReasonCode[] {
  if (!goal.definition) return ["goal_unknown"];
  const state = goalState(goal);
  return [
    STATE_REASONS[state],
    ...reasonsWhere({
      regression_open: state !== "failed" && goal.standing.firstFailing !== null,
      proof_stale: isStale(goal, now),
      proof_flaky: goal.standing.flaky !== null,
      proof_requested: goal.requests.length > 0,
      goal_disabled: goal.status === "disabled",
      goal_archived: goal.status === "archived",
    }),
  ];
}

function toProofMark(proof: Proof): ProofMark {
  const { id, key, goalVersion, orderedAt, requestedAt, occurredAt, branch, commit, parent } = proof;
  const { result, detail, counts, evidence } = proof;
  return {
    id,
    key,
    goalVersion,
    orderedAt,
    requestedAt,
    occurredAt,
    branch,
    commit,
    parent,
    result,
    detail,
    counts,
    evidence,
  };
}
