import { isDeepStrictEqual } from "node:util";
import type { Proposal } from "@/db/schema/missions";
import { deriveId } from "@/server/contract/ids";
import type { Suggestion } from "@/server/contract/records/mission/state";
import { byId } from "@/server/lib/collections";
import { ofType } from "@/server/rules/entry";
import type { Step } from "@/server/rules/step";

/** What one mission or series now suggests, each with the mission to show it with. */
export type Suggested = [ownerId: string, { suggestion: Suggestion; missionId: string; entry: string }[]];

/** A decided proposal stays exactly as the operator saw it. An undecided one follows the evidence. */
export async function foldSuggestions(step: Step, suggested: Suggested[]): Promise<void> {
  const { store, project, now } = step;
  const present = byId(await store.find("proposals", { ownerId: suggested.map(([id]) => id) }));
  const next = new Map<string, Proposal>(
    [...present].map(([id, row]) => [id, { ...row, state: "withdrawn" }]),
  );
  for (const [ownerId, own] of suggested) {
    for (const made of own) {
      const id = deriveId("prp", ownerId, made.suggestion.key);
      const { revision = 0, proposedAt = now, entry = made.entry } = present.get(id) ?? {};
      next.set(id, {
        id,
        project,
        ownerId,
        ...made,
        entry,
        revision,
        state: "pending",
        proposedAt,
        decision: null,
      });
    }
  }
  const changes = [...next.values()].flatMap((after) => {
    const before = present.get(after.id);
    return before?.decision || isDeepStrictEqual(before, after)
      ? []
      : { before, after: { ...after, revision: after.revision + 1 } };
  });
  await step.save("proposals", changes);
}

export async function foldDecisions(step: Step): Promise<void> {
  const decisions = ofType(step.entries, "proposal.decided");
  const present = await step.store.get(
    "proposals",
    decisions.map(({ subject }) => subject),
  );
  const changes = decisions.flatMap(({ id, subject, sender, position, body }) => {
    const before = present.get(subject);
    const decision = { by: sender.name, at: position, reason: body.reason, entry: id };
    return before
      ? { before, after: { ...before, state: body.state, revision: before.revision + 1, decision } }
      : [];
  });
  await step.save("proposals", changes);
}
