import { sql } from "drizzle-orm";
import { type Goal, type GoalDefinition, goals, type Proof, proofs, type Standing } from "@/db/schema/proofs";
import { ids } from "@/server/contract/ids";
import { historiesOf, refoldRows } from "@/server/ledger/history";
import { type Change, currentRows, rowsAt, type Scope, saveChanges } from "@/server/ledger/state";
import { byId, compareKeys, distinct, groupBy, sortBy } from "@/server/lib/collections";
import { about, type Entry, ofType } from "@/server/rules/entry";
import { definitionsOf, isOnLine } from "./definition";
import { answers, evolve, gist, newGoal } from "./goal";
import { orderOf, proofOf } from "./proof";
import { advance, NOT_RUN } from "./standing";

export type ProofChanges = { proofs: Change<Proof>[]; goals: Change<Goal>[] };

export async function foldProofs(scope: Scope, fresh: Entry[]): Promise<ProofChanges> {
  const changedProofs = await refoldRows(scope, proofs, about(fresh, "prf"), proofOf);
  const proofsOf = groupBy(changedProofs, ({ after }) => after.goalId);
  const entriesOf = groupBy(about(fresh, "gol"), (entry) => entry.subject);
  const goalIds = distinct([...entriesOf.keys(), ...proofsOf.keys()]);
  const present = byId(await rowsAt(scope, goals, goalIds));
  const histories = await historiesOf(scope, [...entriesOf.keys()], ["goal", "evidence.retracted"]);
  const keys = goalKeys(scope.project, fresh);

  const changes: Change<Goal>[] = [];
  for (const id of goalIds) {
    const before = present.get(id);
    const known = before ?? newGoal(scope.project, id, keys.get(id) ?? id, scope.watermark);
    const history = histories.get(id);
    const definition = history ? (definitionsOf(history).at(-1) ?? null) : known.definition;
    const own = proofsOf.get(id) ?? [];
    const goal = (entriesOf.get(id) ?? []).reduce(evolve, {
      ...known,
      definition,
      since: definition?.version === known.definition?.version ? known.since : scope.watermark,
      standing: await standingOf(scope, known, definition, own),
      requests: known.requests.filter((request) => !own.some(({ after }) => answers(after, request))),
    });
    changes.push({
      before,
      after: { ...goal, revision: known.revision + Number(!before || gist(goal) !== gist(before)) },
    });
  }
  return { proofs: changedProofs, goals: await saveChanges(scope, goals, changes) };
}

function goalKeys(project: string, fresh: Entry[]): Map<string, string> {
  const keys = ofType(fresh, "goal", "proof").map((entry) =>
    entry.type === "goal" ? entry.body.key : entry.body.goal,
  );
  return new Map(distinct(keys).map((key) => [ids.goal(project, key), key]));
}

/** Proofs that come in order extend the standing. Anything else is worked out again from all of them. */
async function standingOf(
  scope: Scope,
  goal: Goal,
  definition: GoalDefinition | null,
  changed: Change<Proof>[],
): Promise<Standing> {
  if (!definition) return NOT_RUN;
  const line = (all: Proof[]): Proof[] =>
    sortBy(
      all.filter((proof) => isOnLine(proof, definition)),
      orderOf,
    );
  const arrived = line(changed.map(({ after }) => after));
  const { current } = goal.standing;
  const inOrder =
    definition.version === goal.definition?.version &&
    changed.every(({ before }) => !before) &&
    (!current || !arrived[0] || compareKeys(orderOf(arrived[0]), orderOf(current)) > 0);
  if (inOrder) return arrived.reduce(advance, goal.standing);
  const all = await currentRows(
    scope,
    proofs,
    sql`goal_id = ${goal.id} and goal_version = ${definition.version}`,
  );
  return line(all).reduce(advance, NOT_RUN);
}
