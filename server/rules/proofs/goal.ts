import type { Goal, Proof, ProofRequest } from "@/db/schema/proofs";
import { sameCommit } from "@/server/lib/commits";
import type { Micros } from "@/server/lib/time";
import type { Entry } from "@/server/rules/entry";
import { evolveSchedule } from "./schedule";
import { goalState, NOT_RUN } from "./summary";

export function newGoal(project: string, id: string, key: string, since: Micros): Goal {
  return {
    id,
    project,
    key,
    revision: 0,
    definition: null,
    status: "enabled",
    since,
    standing: NOT_RUN,
    requests: [],
    schedule: null,
  };
}

export function evolve(before: Goal, entry: Entry): Goal {
  const goal = { ...before, schedule: evolveSchedule(before.schedule, entry) };
  switch (entry.type) {
    case "goal.status":
      return {
        ...goal,
        status: entry.body.status,
        requests: entry.body.status === "enabled" ? goal.requests : [],
      };
    case "proof.requested":
      return {
        ...goal,
        requests: [...goal.requests, { id: entry.id, commit: entry.body.commit, at: entry.position }],
      };
    default:
      return goal;
  }
}

/** A proof answers the request that it names or, naming none, the earlier requests that it fits. */
export function answers(proof: Proof, request: ProofRequest): boolean {
  if (proof.request) return proof.request === request.id;
  return (
    proof.occurredAt >= request.at &&
    (request.commit ? sameCommit(request.commit, proof.commit) : !proof.pinned)
  );
}

/** The goal's revision moves when this changes, so that an action from an older screen conflicts. */
export function revisionKey(goal: Goal): string {
  return [goal.definition?.version, goal.status, goalState(goal)].join();
}
