import { sql } from "drizzle-orm";
import { type Proof, proofs } from "@/db/schema/proofs";
import type { Attempt } from "@/db/schema/verification";
import { historiesOf } from "@/server/ledger/history";
import { among, inIndexOrder } from "@/server/ledger/sql";
import { currentRows, rowsAt, type Scope } from "@/server/ledger/state";
import { byId, distinct, groupBy, sortBy } from "@/server/lib/collections";
import { commitKey, sameCommit } from "@/server/lib/commits";
import { checkDigest, type Draft, type Entry, type GoalCheck, ofType } from "@/server/rules/entry";
import { type CheckVerdict, checkOf, type Run } from "./check";
import { definitionsOf } from "./definition";
import type { ProofChanges } from "./fold";
import { orderOf } from "./proof";

const WITHDRAWN: Omit<CheckVerdict, "title"> = {
  commit: null,
  state: null,
  reason: "proof_withdrawn",
  criticalBreak: false,
  evidence: [],
};

/**
 * The commits that these changes may have made a goal judge differently: those proved, those
 * that waited for their goal, and later failures, which a late proof can excuse or confirm.
 */
export async function commitsToCheck(scope: Scope, changes: ProofChanges, fresh: Entry[]): Promise<string[]> {
  const changed = changes.proofs.map(({ after }) => after);
  const defined = ofType(fresh, "goal").map(
    ({ subject, body }) => sql`(goal_id = ${subject} and goal_version = ${body.version})`,
  );
  const later = [...groupBy(changed, (proof) => proof.goalId)].map(([goalId, own]) => {
    const earliest = Math.min(...own.map((proof) => proof.orderedAt));
    return sql`(goal_id = ${goalId} and ordered_at >= ${earliest} and result = 'failed')`;
  });
  const wanted = [...defined, ...later];
  const found =
    wanted.length > 0 ? await currentRows(scope, proofs, sql`(${sql.join(wanted, sql` or `)})`) : [];
  return distinct([...changed, ...found].map((proof) => proof.commitKey));
}

/** An entry for each goal that now says something new about one of these attempts. */
export async function checkAttempts(scope: Scope, makers: Attempt[]): Promise<Draft<"goal.checked">[]> {
  const keys = distinct(makers.flatMap((attempt) => attempt.commits.map(commitKey)));
  const where = sql`project = ${scope.project} and commit_key is not null and ${among(proofs.commitKey, keys)} and not retracted`;
  const proved = keys.length > 0 ? await currentRows(scope, proofs, where) : [];
  const goalIds = distinct([
    ...proved.map((proof) => proof.goalId),
    ...makers.flatMap(({ checks }) => Object.keys(checks)),
  ]);
  const histories = await historiesOf(scope, goalIds, ["goal", "evidence.retracted"]);
  const runs = groupBy(await runsOf(scope, proved, histories), ({ proof }) => proof.commitKey);

  return makers.flatMap((attempt) => {
    const own = distinct(
      attempt.commits.flatMap((commit) =>
        (runs.get(commitKey(commit)) ?? []).filter(({ proof }) => sameCommit(proof.commit, commit)),
      ),
    );
    const byGoal = groupBy(
      sortBy(own, ({ proof }) => orderOf(proof)),
      ({ proof }) => proof.goalId,
    );
    return distinct([...byGoal.keys(), ...Object.keys(attempt.checks)])
      .sort()
      .flatMap((goalId) => {
        const goalRuns = byGoal.get(goalId) ?? [];
        const goal = ofType(histories.get(goalId) ?? [], "goal")[0]?.body.key ?? goalId;
        const verdict = checkOf(goalRuns, attempt.report?.changedFiles ?? []) ?? {
          ...WITHDRAWN,
          title: goal,
        };
        const body: GoalCheck = { goalId, goal, ...verdict };
        const answers = goalRuns.some(
          ({ proof }) => proof.occurredAt > (attempt.requestedAt ?? Number.POSITIVE_INFINITY),
        );
        return answers || checkDigest(body) !== attempt.checks[goalId]
          ? [{ type: "goal.checked" as const, subject: attempt.id, body }]
          : [];
      });
  });
}

/** Each proof with the goal version that it ran. One whose version has not arrived waits. */
async function runsOf(scope: Scope, proved: Proof[], histories: Map<string, Entry[]>): Promise<Run[]> {
  const versions = new Map([...histories].map(([goalId, history]) => [goalId, definitionsOf(history)]));
  const runs = sortBy(proved, orderOf).flatMap((proof) => {
    const definition = versions.get(proof.goalId)?.find(({ version }) => version === proof.goalVersion);
    return definition ? [{ proof, definition }] : [];
  });
  const failures = groupBy(
    runs.filter(({ proof }) => proof.result === "failed"),
    ({ proof }) => `${proof.goalId}/${proof.commitKey}`,
  );
  const before = await decidedBefore(
    scope,
    [...failures.values()].flatMap((own) => own.slice(0, 1)),
  );
  return runs.map((run) => ({ ...run, before: before.get(run.proof.id) }));
}

/** By proof id. Of any version: a new version of a failing goal does not make the next commit the culprit. */
async function decidedBefore(
  scope: Scope,
  runs: Omit<Run, "before">[],
): Promise<Map<string, Proof | undefined>> {
  if (runs.length === 0) return new Map();
  const wanted = runs.map(
    ({ proof: { id, goalId, commitKey, orderedAt, requestedAt, key }, definition }) => ({
      id,
      goalId,
      commitKey,
      orderedAt,
      requestedAt,
      proofKey: key,
      line: definition.branch,
    }),
  );
  const pairs = await inIndexOrder<{ id: string; before: string }>(
    scope.tx,
    sql`
    select run.id, found.id as before from jsonb_to_recordset(${JSON.stringify(wanted)}::jsonb)
      run(id text, "goalId" text, "commitKey" text, "orderedAt" bigint, "requestedAt" bigint, "proofKey" text, line text),
    lateral (
      select id from ${proofs}
      where goal_id = "goalId" and valid_to is null and not pinned and not retracted
        and (line is null or branch is null or branch = line)
        and result in ('passed', 'failed') and commit_key is distinct from "commitKey"
        and (ordered_at, requested_at, key) < ("orderedAt", "requestedAt", "proofKey")
      order by ordered_at desc, requested_at desc, key desc limit 1) found`,
  );

  const found = byId(
    await rowsAt(
      scope,
      proofs,
      pairs.map(({ before }) => before),
    ),
  );
  return new Map(pairs.map(({ id, before }) => [id, found.get(before)]));
}
