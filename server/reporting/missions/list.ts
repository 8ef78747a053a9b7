import { type SQL, sql } from "drizzle-orm";
import { MISSION_TEXT, missions } from "@/db/schema/missions";
import { SHORTFALLS } from "@/server/contract/records/mission/state";
import { MISSION_STATUSES } from "@/server/contract/records/mission/work";
import type { Facets } from "@/server/contract/replies/common";
import { MissionDetail, MissionItem } from "@/server/contract/replies/missions";
import type { Filters } from "@/server/contract/requests/query";
import { among, inIndexOrder, textArray } from "@/server/ledger/sql";
import { closedSince, stillCurrent } from "@/server/ledger/state";
import { cutPage } from "@/server/reporting/paging/in-memory";
import { between, equals, keysetState } from "@/server/reporting/paging/keyset";
import type { List, Page } from "@/server/reporting/paging/list";
import { matching } from "@/server/reporting/paging/text-search";
import { missionDetail } from "./detail";
import { missionItems } from "./item";

export const missionList: List<MissionItem, MissionDetail> = {
  name: "missions",
  filters: ["state", "gaps", "debt", "resource", "mission", "since", "until", "q"],
  states: MISSION_STATUSES,
  sorts: ["time"],
  schemas: { item: MissionItem, detail: MissionDetail },

  async page(snapshot, slice): Promise<Page<MissionItem>> {
    const where = [sql`not retracted`, ...toConditions(slice.filters)];
    const partitions = [{ column: missions.project, values: snapshot.projects }];
    const { items, last } = cutPage(
      await keysetState(
        snapshot,
        missions,
        { partitions, order: ["updated_at", "id"], where, search: (q) => matching(MISSION_TEXT, q) },
        slice,
      ),
      ({ updatedAt, id }) => [updatedAt, id],
      slice.limit,
    );
    return { items: await missionItems(snapshot, items), last };
  },

  detail: missionDetail,

  async facets(snapshot): Promise<Facets> {
    // Skips through the index from one resource to the next.
    const resources = await inIndexOrder<{ value: string }>(
      snapshot.tx,
      sql`
      with recursive skip(key, value) as (
        select key, '' from unnest(${textArray(snapshot.projects)}) key
        union all
        select skip.key, later.resource from skip, lateral (
          select resource from ${missions} where project = skip.key and resource > skip.value and ${stillCurrent(snapshot)}
          order by resource limit 1) later)
      select value from skip where value <> ''
      union select resource from ${missions}
        where ${closedSince(missions, snapshot)} and ${among(missions.project, snapshot.projects)} and resource is not null
      order by 1`,
    );
    return {
      state: MISSION_STATUSES.map((value) => ({ value, count: null })),
      gaps: SHORTFALLS.map((value) => ({ value, count: null })),
      debt: SHORTFALLS.map((value) => ({ value, count: null })),
      resource: resources.map(({ value }) => ({ value, count: null })),
    };
  },
};

function toConditions(filters: Filters): (SQL | undefined)[] {
  const { state, gaps, debt, resource, mission } = filters;
  return [
    equals(missions.status, state),
    equals(missions.gaps, gaps),
    equals(missions.debt, debt),
    equals(missions.resource, resource),
    equals(missions.key, mission),
    between(missions.updatedAt, filters),
  ];
}
