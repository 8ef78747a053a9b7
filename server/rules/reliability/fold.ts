import assert from "node:assert/strict";
import { type SQL, sql } from "drizzle-orm";
import { type Cohort, cohorts, type Outcome, outcomes, spending } from "@/db/schema/reliability";
import { type Attempt, attempts } from "@/db/schema/verification";
import { among, inIndexOrder, textArray } from "@/server/ledger/sql";
import { type Change, currentRows, foldRows, rowsAt, type Scope, saveChanges } from "@/server/ledger/state";
import { byId, distinct, groupBy, sortBy } from "@/server/lib/collections";
import { newCohort, withOutcome, withTry } from "./cohort";
import { isTry, outcomeOf, type Try } from "./outcome";
import { costOf, spendingId } from "./spending";
import { WINDOW_OUTCOMES } from "./window";

export type ReliabilityChanges = { outcomes: Change<Outcome>[]; cohorts: Change<Cohort>[] };

export async function foldReliability(scope: Scope, changed: Change<Attempt>[]): Promise<ReliabilityChanges> {
  const tries = sortBy(
    changed.flatMap(({ before, after }) =>
      isTry(after) ? [{ before: isTry(before) ? before : undefined, after }] : [],
    ),
    ({ after }) => [after.report.seq],
  );
  if (tries.length === 0) return { outcomes: [], cohorts: [] };
  const changedOutcomes = await foldOutcomes(scope, tries);
  await foldSpending(scope, tries);
  return { outcomes: changedOutcomes, cohorts: await foldCohorts(scope, tries, changedOutcomes) };
}

async function foldOutcomes(scope: Scope, tries: Change<Try>[]): Promise<Change<Outcome>[]> {
  const arrived = groupBy(
    tries.map(({ after }) => after),
    (attempt) => attempt.outcomeId,
  );
  const present = byId(await rowsAt(scope, outcomes, [...arrived.keys()]));
  // A new outcome's tries are all at hand.
  const stored =
    present.size > 0
      ? await currentRows(scope, attempts, among(attempts.outcomeId, [...present.keys()]))
      : [];
  const known = groupBy(stored.filter(isTry), (attempt) => attempt.outcomeId);
  const changes = [...arrived].map(([id, own]) => ({
    before: present.get(id),
    after: outcomeOf(known.get(id) ?? own),
  }));
  return saveChanges(scope, outcomes, changes);
}

async function foldCohorts(
  scope: Scope,
  tries: Change<Try>[],
  changed: Change<Outcome>[],
): Promise<Change<Cohort>[]> {
  const triesOf = groupBy(tries, ({ after }) => after.cohortId);
  const outcomesOf = groupBy(changed, ({ after }) => after.cohortId);
  const marks = await latestMarks(scope, distinct(outcomesOf.keys()));
  return foldRows(scope, cohorts, triesOf.keys(), (id, before) => {
    const own = triesOf.get(id) ?? [];
    assert(own[0], "a cohort without a try");
    const cohort = own.reduce(withTry, before ?? newCohort(own[0].after, scope.watermark));
    return { ...(outcomesOf.get(id) ?? []).reduce(withOutcome, cohort), ...marks.get(id) };
  });
}

type Marks = Pick<Cohort, "id" | "recent" | "decided">;

async function latestMarks({ tx }: Scope, cohortIds: string[]): Promise<Map<string, Marks>> {
  if (cohortIds.length === 0) return new Map();
  const latest = (where: SQL): SQL => sql`(
    select coalesce(jsonb_agg(jsonb_build_array(occurred_at, class) order by occurred_at desc, work_item desc), '[]')
    from (
      select occurred_at, work_item, class from ${outcomes} where cohort_id = wanted.id and valid_to is null and ${where}
      order by occurred_at desc, work_item desc limit ${WINDOW_OUTCOMES}) latest)`;
  const rows = await inIndexOrder<Marks>(
    tx,
    sql`
    select id, ${latest(sql`class is not null`)} as recent, ${latest(sql`class in ('passed', 'failed')`)} as decided
    from unnest(${textArray(cohortIds)}) wanted(id)`,
  );
  return byId(rows);
}

async function foldSpending(scope: Scope, tries: Change<Try>[]): Promise<void> {
  const days = groupBy(
    tries.filter(({ before, after }) => costOf(before) !== costOf(after)),
    ({ after }) => spendingId(scope.project, after.occurredAt),
  );
  await foldRows(scope, spending, days.keys(), (id, day) => {
    const sum = (days.get(id) ?? []).reduce(
      (usd, { before, after }) => usd + costOf(after) - costOf(before),
      day?.costUsd ?? 0,
    );
    // Ten costs of 0.1 must reach a budget of 1.
    return { id, project: scope.project, costUsd: Number(sum.toFixed(9)) };
  });
}
