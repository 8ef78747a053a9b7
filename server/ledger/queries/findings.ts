import { type SQL, sql } from "drizzle-orm";
import { type Finding, findings } from "@/db/schema/sentinel";
import { among, textArray } from "@/server/ledger/sql";
import { closedSince, spans, stateRows, stillCurrent, type View } from "@/server/ledger/state";

const SEVERITY_RANK = sql.raw("array_position(array['critical', 'high', 'medium', 'low'], severity)");

const GRAVEST_FIRST = sql`order by ${SEVERITY_RANK}, opened_at, id`;

/** Gravest first. */
export function loadOpenFindings(
  view: View,
  projects: string[],
  where: SQL = sql`true`,
  limit?: number,
): Promise<Finding[]> {
  return stateRows(view, findings, sql`select * ${openIn(view, projects, where)} limit ${limit ?? null}`);
}

/** Read through an index of open findings alone, so the cost does not grow with history. */
export function openIn(view: View, projects: string[], where: SQL): SQL {
  return sql`from ${findings}
    where state <> 'resolved' and ${spans(findings, view)} and ${among(findings.project, projects)} and ${where}
    ${GRAVEST_FIRST}`;
}

/**
 * Of the findings that affect authority, the gravest few with each cover: at a view, or else the newest state.
 * It steps through the index from cover to cover, so 5,000 results of one scan cost no more than a few.
 */
export function gravestCovering(projects: string[], most: number, view?: View): SQL {
  const covering = sql`${findings} where valid_to is null and cover is not null`;
  const current = sql`
    with recursive covers(project, cover) as (
      select key collate "C", '' collate "C" from unnest(${textArray(projects)}) scope(key)
      union all
      select covers.project, next.cover from covers, lateral (
        select cover from ${covering} and project = covers.project and cover > covers.cover order by cover limit 1) next)
    select found.* from covers, lateral (
      select * from ${covering} and project = covers.project and cover = covers.cover
        and ${view ? stillCurrent(view) : sql`true`} order by severity, opened_at, id limit ${most}) found`;
  if (!view) return current;
  const closed = sql`select * from ${findings}
    where ${closedSince(findings, view)} and ${among(findings.project, projects)} and cover is not null`;
  return sql`select * from (
      select *, row_number() over (partition by project, cover ${GRAVEST_FIRST}) as place
      from ((${current}) union all ${closed}) covering) ranked
    where place <= ${most} ${GRAVEST_FIRST}`;
}
