import { type SQL, sql } from "drizzle-orm";
import { missions } from "@/db/schema/missions";
import { MISSION_STATUSES } from "@/server/evidence/mission/work";
import type { Filters } from "@/server/evidence/query";
import { stateRows, subjectsAt, validAt } from "@/server/ledger/state";
import { between, contains, equals, keysetQuery } from "@/server/reporting/keyset";
import type { List, Page } from "@/server/reporting/list";
import { missionDetail } from "@/server/reporting/missions/detail";
import { missionItems } from "@/server/reporting/missions/item";
import type { Facets } from "@/server/reporting/replies/common";
import { MissionDetail, MissionItem } from "@/server/reporting/replies/missions";
import { cutPage } from "@/server/reporting/sieve";

export const missionList: List<MissionItem, MissionDetail> = {
  name: "missions",
  filters: ["state", "resource", "mission", "since", "until", "q"],
  states: MISSION_STATUSES,
  sorts: ["time"],
  schemas: { item: MissionItem, detail: MissionDetail },

  async page(snapshot, slice): Promise<Page<MissionItem>> {
    const where = [validAt(missions, snapshot), sql`not retracted`, ...conditionsOf(slice.filters)];
    const query = keysetQuery(
      {
        table: missions,
        partition: [missions.project, snapshot.projects],
        order: ["updated_at", "id"],
        where,
      },
      slice,
    );
    const { items, last } = cutPage(
      await stateRows(snapshot, missions, query),
      ({ updatedAt, id }) => [updatedAt, id],
      slice.limit,
    );
    return { items: await missionItems(snapshot, items), last };
  },

  detail: missionDetail,

  async facets(snapshot): Promise<Facets> {
    const resources = await snapshot.tx.execute<{ value: string }>(sql`
      select distinct resource as value from ${subjectsAt(snapshot, missions, snapshot.projects)}
      where resource is not null order by 1`);
    return {
      state: MISSION_STATUSES.map((value) => ({ value, count: null })),
      resource: resources.map(({ value }) => ({ value, count: null })),
    };
  },
};

function conditionsOf(filters: Filters): (SQL | undefined)[] {
  const { state, resource, mission, q } = filters;
  return [
    equals(missions.status, state),
    equals(missions.resource, resource),
    equals(missions.key, mission),
    between(missions.updatedAt, filters),
    q ? contains(sql`concat_ws(' ', id, key, title, tool, series)`, q) : undefined,
  ];
}
