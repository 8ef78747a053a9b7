import { type SQL, sql } from "drizzle-orm";
import { type GoalDefinition, type Proof, proofs } from "@/db/schema/proofs";
import type { Attempt } from "@/db/schema/verification";
import { distinct, groupBy, sortBy } from "@/server/evidence/collections";
import { commitKey, sameCommit } from "@/server/evidence/commits";
import { checkDigest, type Draft, type Entry, type GoalCheck, ofType } from "@/server/ledger/entry";
import { historiesOf } from "@/server/ledger/history";
import { among } from "@/server/ledger/sql";
import { currentRows, type Scope, stateRows } from "@/server/ledger/state";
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
  const failed = new Set<string>();
  const runs: Run[] = [];
  for (const proof of sortBy(proved, orderOf)) {
    const definition = versions.get(proof.goalId)?.find(({ version }) => version === proof.goalVersion);
    if (!definition) continue;
    const place = `${proof.goalId}/${proof.commitKey}`;
    const firstFailure = proof.result === "failed" && !failed.has(place);
    if (firstFailure) failed.add(place);
    runs.push({
      proof,
      definition,
      before: firstFailure ? await decidedBefore(scope, proof, definition) : undefined,
    });
  }
  return runs;
}

/** Of any version: a new version of a failing goal does not make the next commit the culprit. */
async function decidedBefore(
  scope: Scope,
  proof: Proof,
  { branch }: GoalDefinition,
): Promise<Proof | undefined> {
  const onBranch: SQL = branch === null ? sql`true` : sql`(branch is null or branch = ${branch})`;
  const [before] = await stateRows(
    scope,
    proofs,
    sql`select * from ${proofs}
      where goal_id = ${proof.goalId} and valid_to is null and not pinned and not retracted and ${onBranch}
        and result in ('passed', 'failed') and commit_key is distinct from ${proof.commitKey}
        and (ordered_at, requested_at, key) < (${proof.orderedAt}, ${proof.requestedAt}, ${proof.key})
      order by ordered_at desc, requested_at desc, key desc limit 1`,
  );
  return before;
}
