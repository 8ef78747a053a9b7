import type { Goal } from "@/db/schema/proofs";
import type { GoalStatus } from "@/server/contract/records/proof";
import type { RequestOf } from "@/server/contract/requests/action";
import { isHash } from "@/server/lib/commits";
import { type Effect, refuse } from "@/server/rules/effect";

const PENDING_REQUESTS_MAX = 20;

export function requestProof(goal: Goal, { commit, reason }: RequestOf<"proof.request">): Effect {
  if (!goal.definition) return refuse("goal_unknown");
  if (goal.status !== "enabled") return refuse("goal_not_enabled");
  // The runner looks up hashes alone. Another prover may have other names for its commits.
  if (goal.schedule && commit && !isHash(commit)) return refuse("not_a_commit");
  if (goal.requests.length >= PENDING_REQUESTS_MAX) return refuse("too_many_requests");
  return [
    {
      type: "proof.requested",
      subject: goal.id,
      body: { goal: goal.key, commit: commit ?? null, reason: reason ?? null },
    },
  ];
}

export function setGoalStatus(goal: Goal, status: GoalStatus, reason: string | null | undefined): Effect {
  if (goal.status === status) return refuse("no_change");
  return [
    { type: "goal.status", subject: goal.id, body: { goal: goal.key, status, reason: reason ?? null } },
  ];
}
