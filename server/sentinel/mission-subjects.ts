import { sql } from "drizzle-orm";
import { type MissionRow, missionSeries, missions, type SeriesRow } from "@/db/schema/missions";
import { attempts } from "@/db/schema/verification";
import { distinct, groupBy } from "@/server/evidence/collections";
import { among } from "@/server/ledger/sql";
import { currentRows, rowsAt, type Scope } from "@/server/ledger/state";
import type { Subjects } from "./subjects";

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

export async function loadSignals(scope: Scope, ids: string[]): Promise<Subjects["signal"][]> {
  const series = await rowsAt(
    scope,
    missionSeries,
    ids.map((id) => id.split("/")[0]),
  );
  return series.flatMap(signalsIn).filter(({ id }) => ids.includes(id));
}
