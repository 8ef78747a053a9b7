import type { Goal, GoalDefinition, Proof, ProofSummary } from "@/db/schema/proofs";
import { ids } from "@/server/contract/ids";
import { compareKeys, distinct, groupBy, sortBy } from "@/server/lib/collections";
import { giveWay } from "@/server/lib/pace";
import { aboutKind, type Entry, ofType } from "@/server/rules/entry";
import type { Step } from "@/server/rules/step";
import type { Change, Store } from "@/server/rules/store";
import { isOnLine, listDefinitions } from "./definition";
import { answers, evolve, newGoal, revisionKey } from "./goal";
import { deriveProof, proofOrder } from "./proof";
import { advance, NOT_RUN } from "./summary";

export async function proofs(step: Step): Promise<void> {
  await step.derive("proofs", aboutKind(step.entries, "prf"), deriveProof);
  await foldGoals(step);
}

async function foldGoals(step: Step): Promise<void> {
  const { store, project, now, entries } = step;
  const proofsOf = groupBy(step.changed("proofs"), ({ after }) => after.goalId);
  const entriesOf = groupBy(aboutKind(entries, "gol"), (entry) => entry.subject);
  const goalIds = distinct([...entriesOf.keys(), ...proofsOf.keys()]);
  const present = await store.get("goals", goalIds);
  const histories = await store.loadHistories([...entriesOf.keys()], ["goal", "evidence.retracted"]);
  const keys = goalKeys(project, entries);

  const changes: Change<Goal>[] = [];
  for (const id of goalIds) {
    await giveWay();
    const before = present.get(id);
    const known = before ?? newGoal(project, id, keys.get(id) ?? id, now);
    const history = histories.get(id);
    const definition = history ? (listDefinitions(history).at(-1) ?? null) : known.definition;
    const own = proofsOf.get(id) ?? [];
    const goal = (entriesOf.get(id) ?? []).reduce(evolve, {
      ...known,
      definition,
      since: definition?.version === known.definition?.version ? known.since : now,
      standing: await summarizeProofs(store, before, definition, own),
      requests: known.requests.filter((request) => !own.some(({ after }) => answers(after, request))),
    });
    changes.push({
      before,
      after: {
        ...goal,
        revision: known.revision + Number(!before || revisionKey(goal) !== revisionKey(before)),
      },
    });
  }
  await step.save("goals", changes);
}

function goalKeys(project: string, fresh: Entry[]): Map<string, string> {
  const keys = ofType(fresh, "goal", "proof").map((entry) =>
    entry.type === "goal" ? entry.body.key : entry.body.goal,
  );
  return new Map(distinct(keys).map((key) => [ids.goal(project, key), key]));
}

/** Proofs that come in order extend the standing. Anything else is worked out again from all of them. */
async function summarizeProofs(
  store: Store,
  goal: Goal | undefined,
  definition: GoalDefinition | null,
  changed: Change<Proof>[],
): Promise<ProofSummary> {
  if (!definition) return NOT_RUN;
  const line = (all: Proof[]): Proof[] =>
    sortBy(
      all.filter((proof) => isOnLine(proof, definition)),
      proofOrder,
    );
  const arrived = line(changed.map(({ after }) => after));
  // A new goal's proofs are all at hand.
  if (!goal) return arrived.reduce(advance, NOT_RUN);
  const { current } = goal.standing;
  const inOrder =
    definition.version === goal.definition?.version &&
    changed.every(({ before }) => !before) &&
    (!current || !arrived[0] || compareKeys(proofOrder(arrived[0]), proofOrder(current)) > 0);
  if (inOrder) return arrived.reduce(advance, goal.standing);
  const all = await store.find("proofs", { goalId: goal.id, goalVersion: definition.version });
  return line(all).reduce(advance, NOT_RUN);
}
