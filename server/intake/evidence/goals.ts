import { isDeepStrictEqual } from "node:util";
import { goals } from "@/db/schema/proofs";
import { may } from "@/server/access/caller";
import { ids } from "@/server/contract/ids";
import { Problem } from "@/server/contract/problem";
import { loadHistories } from "@/server/ledger/history";
import { rowsAt, type Scope } from "@/server/ledger/state";
import { distinct, groupBy } from "@/server/lib/collections";
import type { Body } from "@/server/rules/drafts";
import { ofType, unretracted } from "@/server/rules/entry";
import { pickContent } from "@/server/rules/proofs/definition";
import type { Prepared } from "./prepare";

type GoalBody = Extract<Body, { type: "goal" }>;

/** A goal's version is immutable, and only an operator changes a goal that exists. */
export async function checkGoals(scope: Scope, records: Prepared[]): Promise<void> {
  const sent = records.flatMap(({ masked, index, caller }) =>
    masked.type === "goal" ? [{ goal: masked, index, caller }] : [],
  );
  const byGoal = groupBy(sent, ({ goal }) => ids.goal(scope.project, goal.key));
  const histories = await loadHistories(scope, [...byGoal.keys()], ["goal", "evidence.retracted"]);
  for (const [id, own] of byGoal) {
    const stored = ofType(unretracted(histories.get(id) ?? []), "goal").map(({ body }) => body);
    const versions = new Map<number, GoalBody>(stored.map((goal) => [goal.version, goal]));
    for (const { goal, index, caller } of own) {
      const known = versions.get(goal.version);
      if (known && !isDeepStrictEqual(gist(known), gist(goal))) {
        const detail = `Record ${index}: version ${goal.version} of the goal "${goal.key}" exists with other content. Give this one a new version.`;
        throw new Problem("goal_version_conflict", detail, { index, field: "version" });
      }
      if (!known && stored.length > 0 && !may(caller, "act", scope.project)) {
        const detail = `Record ${index}: the goal "${goal.key}" exists, and only an operator may change it.`;
        throw new Problem("forbidden", detail, { index, field: "version" });
      }
      versions.set(goal.version, goal);
    }
  }
}

/** By goal id, the version that a proof means when it names none. */
export async function currentVersions(scope: Scope, records: Prepared[]): Promise<Map<string, number>> {
  const keys = distinct(
    records.map(({ masked }) => (masked.type === "proof" && !masked.goalVersion ? masked.goal : null)),
  );
  const stored = await rowsAt(
    scope,
    goals,
    keys.map((key) => ids.goal(scope.project, key)),
  );
  const versions = new Map(stored.map(({ id, definition }) => [id, definition?.version ?? 1]));
  for (const { masked } of records) {
    if (masked.type !== "goal") continue;
    const id = ids.goal(scope.project, masked.key);
    versions.set(id, Math.max(masked.version, versions.get(id) ?? 1));
  }
  return versions;
}

function gist(goal: GoalBody): unknown {
  return [pickContent(goal), goal.freshFor ?? null, goal.commandDigest ?? null];
}
