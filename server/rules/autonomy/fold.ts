import assert from "node:assert/strict";
import { sql } from "drizzle-orm";
import { type Level, levels, policies } from "@/db/schema/autonomy";
import { type Change, currentRows, foldRows, type Scope, saveChanges } from "@/server/ledger/state";
import { groupBy } from "@/server/lib/collections";
import { type Entry, ofType } from "@/server/rules/entry";
import { defaultPolicy, evolvePolicy } from "@/server/rules/policy/policy";
import { matches } from "./authority";
import { evolveLevel } from "./level";

export async function foldPolicy(scope: Scope, fresh: Entry[]): Promise<void> {
  const own = ofType(fresh, "policy.updated", "autonomy.capped", "autonomy.uncapped");
  if (own.length === 0) return;
  await foldRows(scope, policies, [scope.project], (id, before) =>
    own.reduce(evolvePolicy, before ?? defaultPolicy(id)),
  );
  for (const { body } of ofType(fresh, "autonomy.capped", "autonomy.uncapped")) {
    const all = await currentRows(scope, levels, sql`project = ${scope.project}`);
    const covered = all.filter(({ decision }) => matches(body.match, decision.cohort));
    await saveChanges(
      scope,
      levels,
      covered.map((before) => ({ before, after: { ...before, revision: before.revision + 1 } })),
    );
  }
}

export function foldLevels(scope: Scope, fresh: Entry[]): Promise<Change<Level>[]> {
  const decisions = groupBy(ofType(fresh, "autonomy.decided"), (entry) => entry.subject);
  return foldRows(scope, levels, decisions.keys(), (id, before) => {
    const after = decisions.get(id)?.reduce(evolveLevel, before);
    assert(after, "a level without a decision");
    return after;
  });
}
