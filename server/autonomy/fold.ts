import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { sql } from "drizzle-orm";
import { type Level, levels, type ProjectPolicy, policies } from "@/db/schema/autonomy";
import { groupBy } from "@/server/evidence/collections";
import { type Entry, ofType } from "@/server/ledger/entry";
import { type Change, currentRows, foldRows, type Scope, saveChanges } from "@/server/ledger/state";
import { matches } from "./authority";
import { defaultPolicy } from "./policy";

type PolicyEntry = Entry<"policy.updated" | "autonomy.capped" | "autonomy.uncapped">;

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

export function evolvePolicy(current: ProjectPolicy, entry: PolicyEntry): ProjectPolicy {
  if (entry.type === "policy.updated") {
    return { ...current, version: current.version + 1, policy: entry.body.policy, entry: entry.id };
  }
  const others = current.caps.filter(({ match }) => !isDeepStrictEqual(match, entry.body.match));
  if (entry.type === "autonomy.uncapped") return { ...current, caps: others };
  return { ...current, caps: [...others, { ...entry.body, entry: entry.id, by: entry.sender.name }] };
}

export function evolveLevel(before: Level | undefined, entry: Entry<"autonomy.decided">): Level {
  const { reason: _reason, ...decision } = entry.body;
  const gist = (each?: Level["decision"]): unknown => [each?.level, each?.proposed, each?.revoked];
  const changed = !before || !isDeepStrictEqual(gist(decision), gist(before.decision));
  return {
    id: entry.subject,
    project: entry.project,
    revision: (before?.revision ?? 0) + Number(changed),
    decision,
    entry: entry.id,
    decidedAt: entry.position,
    changedAt: changed ? entry.position : before.changedAt,
    waiting: decision.revoked !== null || decision.proposed !== null,
  };
}
