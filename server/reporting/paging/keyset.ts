import { and, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import type { Row } from "@/db/columns";
import type { Filters } from "@/server/contract/requests/query";
import { among, inIndexOrder, type Stored, textArray } from "@/server/ledger/sql";
import { closedSince, decodeState, type StateTable, stillCurrent, validAt } from "@/server/ledger/state";
import { micros } from "@/server/lib/time";
import type { Snapshot } from "@/server/reporting/snapshot";
import type { Slice } from "./list";
import { fewMatching } from "./text-search";

/** One range of an index for each value of a column. */
export type Partition = { column: SQLWrapper; values: string[]; where?: SQL };

/** A list that grows with history. An index on each partition's column and the order must serve it. */
export type Keyset = {
  /** No row may be in two of them. */
  partitions: Partition[];
  /** Column names. The list runs from the greatest down. */
  order: string[];
  where: (SQL | undefined)[];
  /** The condition for the `q` filter. A trigram index must serve it. */
  search(q: string): SQL;
};

/** A page and one row more, at a cost that follows the page and not the table. */
export async function keysetRows(
  snapshot: Snapshot,
  table: PgTable,
  keyset: Keyset,
  slice: Slice,
): Promise<Stored[]> {
  const { ordered, unordered } = await planQueries(snapshot, table, keyset, slice);
  return loadFirstRows(snapshot, ordered ? buildRanges(table, ordered, slice) : [unordered()], keyset, slice);
}

/** The same for versioned rows. The ordered indexes hold the current ones, and those closed since are few. */
export async function keysetState<Table extends StateTable>(
  snapshot: Snapshot,
  table: Table,
  keyset: Keyset,
  slice: Slice,
): Promise<Row<Table>[]> {
  const { ordered, unordered } = await planQueries(snapshot, table, keyset, slice);
  const parts = ordered
    ? [
        ...buildRanges(table, { ...ordered, where: [stillCurrent(snapshot), ...ordered.where] }, slice),
        unordered(closedSince(table, snapshot)),
      ]
    : [unordered(validAt(table, snapshot))];
  return decodeState(table, await loadFirstRows(snapshot, parts, keyset, slice));
}

/** `ordered` is null where a search has left so few rows that they are fetched by id. */
async function planQueries(
  snapshot: Snapshot,
  table: PgTable,
  keyset: Keyset,
  slice: Slice,
): Promise<{ ordered: Keyset | null; unordered(condition?: SQL): SQL }> {
  const { q } = slice.filters;
  const match = q ? keyset.search(q) : undefined;
  const few = q && match ? await fewMatching(snapshot, table, q, match) : undefined;
  const where = [...keyset.where, match];
  const rest = and(isWithin(keyset.partitions), beyond(keyset, slice), ...where);
  return {
    ordered: few ? null : { ...keyset, where },
    // The offset stops the planner from using the other conditions' indexes to find the rows.
    unordered: (condition) => sql`select * from (
      select * from ${table} where ${and(few && among(sql`id`, few), condition)} offset 0) ${table} where ${rest}`,
  };
}

export function isWithin(partitions: Partition[]): SQL | undefined {
  return or(...partitions.map(({ column, values, where }) => and(among(column, values), where)));
}

function buildRanges(table: PgTable, keyset: Keyset, slice: Slice): SQL[] {
  const rows = slice.limit + 1;
  const order = orderBy(keyset, slice);
  return keyset.partitions.map(({ column, values, where }) => {
    const range = sql`select * from ${table}
      where ${and(sql`${column} = part.name`, where, beyond(keyset, slice), ...keyset.where)} ${order}`;
    const all = sql`unnest(${textArray(values)})`;
    // Only a range whose first row is on the page can have other rows on it.
    const leading = sql`(select part.name from ${all} part(name), lateral (${range} limit 1) head ${order} limit ${rows})`;
    return sql`select page.* from ${values.length > 2 * rows ? leading : all} part(name), lateral (${range} limit ${rows}) page`;
  });
}

function loadFirstRows({ tx }: Snapshot, parts: SQL[], keyset: Keyset, slice: Slice): Promise<Stored[]> {
  const all = sql.join(parts, sql` union all `);
  return inIndexOrder(
    tx,
    sql`select * from (${all}) found ${orderBy(keyset, slice)} limit ${slice.limit + 1}`,
  );
}

function orderBy({ order }: Keyset, { reversed }: Slice): SQL {
  return sql.raw(`order by ${order.map((name) => `${name} ${reversed ? "asc" : "desc"}`).join()}`);
}

function beyond({ order }: Keyset, { after, reversed }: Slice): SQL | undefined {
  return after ? sql`(${sql.raw(order.join())}) ${sql.raw(reversed ? ">" : "<")} ${[...after]}` : undefined;
}

export function equals(expression: SQLWrapper, value: string | undefined): SQL | undefined {
  return value === undefined ? undefined : sql`${expression} = ${value}`;
}

/** Each expression against the filter of its name. */
export function equalsEach(
  expressions: { [Name in keyof Filters]?: SQL },
  filters: Filters,
): SQL | undefined {
  return and(...Object.entries(expressions).map(([name, each]) => equals(each, filters[name as "agent"])));
}

export function between(column: SQLWrapper, { since, until }: Filters): SQL | undefined {
  return and(
    since ? sql`${column} >= ${micros(since)}` : undefined,
    until ? sql`${column} <= ${micros(until)}` : undefined,
  );
}
