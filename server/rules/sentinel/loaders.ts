import { sql } from "drizzle-orm";
import { deliveries } from "@/db/schema/jobs";
import { sources } from "@/db/schema/ledger";
import { type MissionRow, missionSeries, missions, type SeriesRow } from "@/db/schema/missions";
import { goals } from "@/db/schema/proofs";
import { type Cohort, cohorts, outcomes } from "@/db/schema/reliability";
import { scanResults } from "@/db/schema/scans";
import { attempts } from "@/db/schema/verification";
import { among, textArray } from "@/server/ledger/sql";
import { currentRows, rowsAt, type Scope, stateRows } from "@/server/ledger/state";
import { byId, distinct, groupBy } from "@/server/lib/collections";
import { isTry } from "@/server/rules/reliability/outcome";
import { GAP_HORIZON, GAP_PATIENCE } from "./detectors/verification-gap";
import type { SubjectKind, Subjects } from "./subjects";

const GAP_EXAMPLES = 5;

/** Reads subjects by id, as they stand in this commit. */
export const LOADERS: { [Kind in SubjectKind]: (scope: Scope, ids: string[]) => Promise<Subjects[Kind][]> } =
  {
    attempt: async (scope, ids) => withCohorts(scope, (await rowsAt(scope, attempts, ids)).filter(isTry)),
    outcome: async (scope, ids) => withCohorts(scope, await rowsAt(scope, outcomes, ids)),
    cohort: async (scope, ids) => withUndecided(scope, await rowsAt(scope, cohorts, ids)),
    model: loadModels,
    goal: (scope, ids) => rowsAt(scope, goals, ids),
    source: (scope, ids) => rowsAt(scope, sources, ids),
    scan: (scope, ids) => rowsAt(scope, scanResults, ids),
    delivery: (scope, ids) => rowsAt(scope, deliveries, ids),
    mission: async (scope, ids) => withCohortIds(scope, await rowsAt(scope, missions, ids)),
    series: (scope, ids) => rowsAt(scope, missionSeries, ids),
    signal: loadSignals,
  };

export function modelId({ project, dimensions }: Cohort): string {
  return `${project}/${dimensions.model ?? ""}`;
}

export async function withCohorts<Item extends { cohortId: string }>(
  scope: Scope,
  items: Item[],
  known?: Cohort[],
): Promise<(Item & { cohort: Cohort })[]> {
  const found = byId(
    known ??
      (await rowsAt(
        scope,
        cohorts,
        items.map(({ cohortId }) => cohortId),
      )),
  );
  return items.flatMap((item) => {
    const cohort = found.get(item.cohortId);
    return cohort ? [{ ...item, cohort }] : [];
  });
}

export async function withUndecided(scope: Scope, all: Cohort[]): Promise<Subjects["cohort"][]> {
  const now = scope.watermark;
  const suspects = all
    .filter(({ allTime }) => allTime.notTested + allTime.inconclusive > 0)
    .map(({ id }) => id);
  const rows =
    suspects.length === 0
      ? []
      : await scope.tx.execute<{ id: string; count: number; evidence: string[] }>(sql`
          select cohort_id as id, count(*)::int as count,
            (array_agg(last->>'entry' order by occurred_at, work_item))[1:${sql.raw(String(GAP_EXAMPLES))}] as evidence
          from ${outcomes}
          where valid_to is null and class in ('notTested', 'inconclusive') and cohort_id = any(${textArray(suspects)})
            and occurred_at between ${now - GAP_HORIZON} and ${now - GAP_PATIENCE}
          group by cohort_id`);
  const gaps = byId([...rows]);
  return all.map((cohort) => ({ id: cohort.id, cohort, undecided: gaps.get(cohort.id) ?? null }));
}

async function loadModels(scope: Scope, ids: string[]): Promise<Subjects["model"][]> {
  const model = sql`project || '/' || coalesce(dimensions->>'model', '')`;
  const latest = await stateRows(
    scope,
    cohorts,
    sql`select distinct on (${model}) * from ${cohorts}
      where valid_to is null and project = ${scope.project} and ${model} = any(${textArray(ids)})
      order by ${model}, provider->'at' desc nulls last, provider->'seq' desc`,
  );
  return latest.map((cohort) => ({ id: modelId(cohort), cohort }));
}

/** Only a mismatch covers cohorts, so only such a mission's are looked up. */
export async function withCohortIds(scope: Scope, rows: MissionRow[]): Promise<Subjects["mission"][]> {
  const keys = rows.filter(({ watch }) => watch.mismatches.length > 0).map(({ key }) => key);
  const found =
    keys.length === 0
      ? []
      : await scope.tx
          .selectDistinct({ mission: attempts.mission, cohortId: attempts.cohortId })
          .from(attempts)
          .where(sql`valid_to is null and project = ${scope.project} and ${among(attempts.mission, keys)}`)
          .orderBy(attempts.cohortId);
  const byMission = groupBy(found, ({ mission }) => mission);
  return rows.map((row) => ({
    ...row,
    cohortIds: distinct(byMission.get(row.key)?.map(({ cohortId }) => cohortId) ?? []),
  }));
}

/** The missions in which something can become overdue. */
export async function waitingMissions(scope: Scope): Promise<string[]> {
  const waiting = sql`project = ${scope.project} and (watch->'underWay' <> '[]' or watch->'awaitedReviews' <> '[]')`;
  return (await currentRows(scope, missions, waiting)).map(({ id }) => id);
}

/** Each signal of a series is a subject of its own, so that each has its own finding. */
export function signalsIn(series: SeriesRow): Subjects["signal"][] {
  return series.signals.map((signal) => ({ id: `${series.id}/${signal.name}`, series, signal }));
}

async function loadSignals(scope: Scope, ids: string[]): Promise<Subjects["signal"][]> {
  const series = await rowsAt(
    scope,
    missionSeries,
    ids.map((id) => id.split("/")[0]),
  );
  return series.flatMap(signalsIn).filter(({ id }) => ids.includes(id));
}
