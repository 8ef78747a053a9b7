import { type MissionRow, missionSeries, missions } from "@/db/schema/missions";
import { ids } from "@/server/contract/ids";
import { invalid } from "@/server/contract/parse";
import { explain } from "@/server/contract/reasons";
import type { MissionItem } from "@/server/contract/replies/missions";
import { rowAt, rowsAt } from "@/server/ledger/state";
import { byId } from "@/server/lib/collections";
import { formatTime } from "@/server/lib/time";
import { type Snapshot, visible } from "@/server/reporting/snapshot";

export async function missionItems(snapshot: Snapshot, rows: MissionRow[]): Promise<MissionItem[]> {
  const series = byId(
    await rowsAt(
      snapshot,
      missionSeries,
      rows.map(({ seriesId }) => seriesId),
    ),
  );
  return rows.map(({ id, project, revision, key, title, status, tool, resource, ...row }) => ({
    id,
    project,
    revision,
    reasons: row.retracted ? [explain("record_retracted")] : row.reasons.map(explain),
    evidence: [row.entry],
    key,
    title,
    status,
    tool,
    series: row.series,
    resource,
    updatedAt: formatTime(row.updatedAt),
    ...row.overview,
    signals: series.get(row.seriesId)?.signals ?? [],
  }));
}

/** By its id, or by a key that only one project in the scope has. */
export async function findMission(snapshot: Snapshot, name: string): Promise<MissionRow | undefined> {
  const byItsId = visible(snapshot, await rowAt(snapshot, missions, name));
  if (byItsId) return byItsId;
  const found = await rowsAt(
    snapshot,
    missions,
    snapshot.projects.map((project) => ids.mission(project, name)),
  );
  if (found.length < 2) return found[0];
  throw invalid(
    `project is needed: ${found.map(({ project }) => project).join(" and ")} each have such a mission`,
    "project",
  );
}
