import { type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import type { Row, VERSIONED } from "@/db/columns";
import type { Queries } from "@/db/database";
import { chunked, distinct } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import type { Change } from "@/server/rules/store";
import { among, decodeRows, inParts, insertRows, STATEMENT_ROWS, type Stored, textArray } from "./sql";

/** The state as it stood after one commit. The watermark is that commit's position, or any time before the next. */
export type View = { tx: Queries; watermark: Micros };

/** One project inside a commit, or inside the replay of one. The watermark is the commit's position. */
export type Scope = View & { project: string };

export type StateTable = PgTable &
  Record<keyof typeof VERSIONED, PgColumn> & { $inferSelect: { id: string } };

export function validAt(table: StateTable, { watermark }: View): SQL {
  return sql`(${table.validFrom} <= ${watermark} and (${table.validTo} is null or ${table.validTo} > ${watermark}))`;
}

/** The same, spelled for a GiST index on the span. */
export function spans(table: StateTable, { watermark }: View): SQL {
  return sql`int8range(${table.validFrom}, ${table.validTo}) @> ${watermark}::bigint`;
}

/** With `closedSince`, this is `validAt` in two halves, each of which a small index can serve. */
export function stillCurrent({ watermark }: View): SQL {
  return sql`valid_to is null and valid_from <= ${watermark}`;
}

export function closedSince(table: StateTable, view: View): SQL {
  return sql`valid_to is not null and ${spans(table, view)}`;
}

/** Some projects' rows from those two halves, as a subquery under the table's own name. It needs a `closedIndex`. */
export function heldAt(view: View, table: StateTable, projects: string[], where: SQL = sql`true`): SQL {
  const fitting = sql`select * from ${table} where ${among(table.project, projects)} and ${where}`;
  return sql`(${fitting} and ${stillCurrent(view)} union all ${fitting} and ${closedSince(table, view)}) ${table}`;
}

export async function stateRows<Table extends StateTable>(
  view: View,
  table: Table,
  query: SQL,
): Promise<Row<Table>[]> {
  return decodeState(table, await view.tx.execute(query));
}

export function decodeState<Table extends StateTable>(table: Table, found: readonly Stored[]): Row<Table>[] {
  return decodeRows(table, found, ["validFrom", "validTo"]) as Row<Table>[];
}

/** A query's rows as one value. */
export function asJson(query: SQL): SQL<Stored[]> {
  return sql`(select coalesce(json_agg(part), '[]') from (${query}) part)`;
}

/** Several short results from one statement, where a round trip for each would be most of the cost. */
export async function gather<Wanted extends Record<string, [StateTable, SQL]>>(
  { tx }: View,
  wanted: Wanted,
): Promise<{ [Name in keyof Wanted]: Row<Wanted[Name][0]>[] }> {
  const parts = Object.entries(wanted);
  const columns = parts.map(([name, [, query]]) => sql`${asJson(query)} ${sql.identifier(name)}`);
  const [found] = await tx.execute<Record<string, Stored[]>>(sql`select ${sql.join(columns, sql`, `)}`);
  return Object.fromEntries(
    parts.map(([name, [table]]) => [name, decodeState(table, found?.[name] ?? [])]),
  ) as never;
}

/** Rows by id. The cost does not grow with their history. */
export async function rowsAt<Table extends StateTable>(
  view: View,
  table: Table,
  ids: (string | null | undefined)[],
): Promise<Row<Table>[]> {
  return inParts(distinct(ids), (some) => stateRows(view, table, versionsAt(view, table, some)));
}

export function versionsAt(view: View, table: StateTable, ids: string[]): SQL {
  return sql`select found.* from unnest(${textArray(ids)}) wanted(id),
    lateral (${versionAt(view, table, sql`wanted.id`)}) found`;
}

export async function rowAt<Table extends StateTable>(
  view: View,
  table: Table,
  id: string,
): Promise<Row<Table> | undefined> {
  const [row] = await stateRows(view, table, versionAt(view, table, sql`${id}`));
  return row;
}

/**
 * Every subject of some projects, as a subquery under the table's own name.
 * The current rows serve as the list of subjects, so the cost follows their number and not their history.
 */
export function subjectsAt(view: View, table: StateTable, projects: string[]): SQL {
  const current = sql`valid_to is null and ${among(sql`project`, projects)}`;
  return sql`(
    select * from ${table} where ${current} and valid_from <= ${view.watermark}
    union all
    select past.* from (select id from ${table} where ${current} and valid_from > ${view.watermark}) changed,
      lateral (${versionAt(view, table, sql`changed.id`)}) past
  ) ${table}`;
}

export function allAt<Table extends StateTable>(
  view: View,
  table: Table,
  projects: string[],
  where: SQL = sql`true`,
): Promise<Row<Table>[]> {
  return stateRows(view, table, sql`select * from ${subjectsAt(view, table, projects)} where ${where}`);
}

/** For folds and commands, which always stand at the newest position. */
export function currentRows<Table extends StateTable>(
  view: View,
  table: Table,
  where: SQL,
): Promise<Row<Table>[]> {
  return stateRows(view, table, sql`select * from ${table} where valid_to is null and ${where}`);
}

/** Closes each changed row and writes the next. A second change in one commit replaces the first. */
export function* changeRows<Table extends StateTable>(
  watermark: Micros,
  table: Table,
  changes: Change<Row<Table>>[],
): Generator<SQL> {
  const all = changes.flatMap(({ before }) => (before ? [(before as { id: string }).id] : []));
  for (const replaced of chunked(all, STATEMENT_ROWS)) {
    yield sql`
      with latest as (
        select found.* from unnest(${textArray(replaced)}) wanted(id), lateral (
          select id, valid_from from ${table} where id = wanted.id order by valid_from desc limit 1) found
      ), dropped as (
        delete from ${table} where ${among(table.id, replaced)} and valid_from = ${watermark}
      )
      update ${table} set valid_to = ${watermark} from latest
      where ${table.id} = latest.id and ${table.validFrom} = latest.valid_from and latest.valid_from < ${watermark}`;
  }
  yield* insertRows(
    table,
    changes.map(({ after }) => ({ ...after, validFrom: watermark })),
  );
}

export function versionAt({ watermark }: View, table: StateTable, id: SQL): SQL {
  return sql`select * from ${table} where id = ${id} and valid_from <= ${watermark} order by valid_from desc limit 1`;
}
