import { sql } from "drizzle-orm";
import { type MissionRow, missions } from "@/db/schema/missions";
import { loadHistories } from "@/server/ledger/history";
import { among } from "@/server/ledger/sql";
import { type View, validAt } from "@/server/ledger/state";
import { deriveMissionState, type MissionState } from "@/server/rules/missions/state";

export type Member = Pick<MissionRow, "id" | "key" | "series" | "seriesId" | "tally" | "entry">;

export function loadSeriesMembers(view: View, seriesIds: string[]): Promise<Member[]> {
  const { id, key, series, seriesId, tally, entry } = missions;
  return view.tx
    .select({ id, key, series, seriesId, tally, entry })
    .from(missions)
    .where(sql`${among(seriesId, seriesIds)} and not retracted and ${validAt(missions, view)}`)
    .orderBy(id);
}

export async function missionStateAt(view: View, missionId: string): Promise<MissionState> {
  return deriveMissionState((await loadHistories(view, [missionId])).get(missionId) ?? []);
}
