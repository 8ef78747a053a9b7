// At a past instant nearly every cohort differs from the one that the process remembers. A page by level needs few
// of them whole: a ceiling is never above the earned level, so narrow rows tell which cohorts can come first.

import { sql } from "drizzle-orm";
import { levels } from "@/db/schema/autonomy";
import { cohorts } from "@/db/schema/reliability";
import { heldAt, rowsAt } from "@/server/ledger/state";
import { compareKeys, type SortKey, sortBy } from "@/server/lib/collections";
import type { Snapshot } from "@/server/reporting/snapshot";
import { type Assessed, assess } from "./item";

type Outline = [id: string, revoked: boolean, level: number, activeAt: number];

function place([id, revoked, level, activeAt]: Outline): SortKey {
  return [revoked ? 0 : 1, -level, -activeAt, id];
}

export function placeByLevel({ authority, cohort }: Assessed): SortKey {
  return place([cohort.id, authority.revoked, authority.ceiling, cohort.activeAt]);
}

/** At least the first so many by level, after a place in that order. */
export async function loadLeading(
  snapshot: Snapshot,
  count: number,
  after: SortKey | null,
): Promise<Assessed[]> {
  const waiting = sortBy(await loadOutlines(snapshot), place);
  let found: Assessed[] = [];
  for (let size = count; waiting[0]; size *= 2) {
    const best = place(waiting[0]);
    if (found.filter((row) => compareKeys(placeByLevel(row), best) < 0).length >= count) break;
    const ids = waiting.splice(0, size).map(([id]) => id);
    const next = await assess(snapshot, await rowsAt(snapshot, cohorts, ids), { isFew: true });
    found = found.concat(next.filter((row) => !after || compareKeys(placeByLevel(row), after) > 0));
  }
  return found;
}

async function loadOutlines(snapshot: Snapshot): Promise<Outline[]> {
  const [found] = await snapshot.tx.execute<{ outlines: Outline[] | null }>(sql`
    with decided as materialized (
      select id, decision->>'revoked' is not null as revoked, decision->'level' as level
      from ${heldAt(snapshot, levels, snapshot.projects)}
    ), active as materialized (select id, active_at from ${heldAt(snapshot, cohorts, snapshot.projects)})
    select json_agg(json_build_array(id, revoked, level, active_at)) as outlines
    from decided full join active using (id) where level is not null and active_at is not null`);
  return found?.outlines ?? [];
}
