import { and, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { goals } from "@/db/schema/proofs";
import { cohorts } from "@/db/schema/reliability";
import { distinct } from "@/server/evidence/collections";
import type { Filters } from "@/server/evidence/query";
import { micros } from "@/server/evidence/time";
import { textArray } from "@/server/ledger/sql";
import { subjectsAt } from "@/server/ledger/state";
import type { Slice } from "./list";
import type { Facets } from "./replies/common";
import type { Snapshot } from "./snapshot";

/** A list that grows with history. An index on the partition and the order must serve it. */
export type Keyset = {
  table: PgTable;
  partition: [column: SQLWrapper, values: string[]];
  /** Column names. The list runs from the greatest down. */
  order: string[];
  where: (SQL | undefined)[];
};

/** One index range for each partition, then a merge, so that the cost follows the page and not the table. */
export function keysetQuery({ table, partition: [column, values], order, where }: Keyset, slice: Slice): SQL {
  const { reversed, after, limit } = slice;
  const orderBy = sql.raw(order.map((name) => `${name} ${reversed ? "asc" : "desc"}`).join());
  const beyond = after
    ? sql`(${sql.raw(order.join())}) ${sql.raw(reversed ? ">" : "<")} ${[...after]}`
    : undefined;
  return sql`select page.* from unnest(${textArray(values)}) part(name), lateral (
      select * from ${table} where ${and(sql`${column} = part.name`, beyond, ...where)}
      order by ${orderBy} limit ${limit + 1}) page
    order by ${orderBy} limit ${limit + 1}`;
}

export function equals(expression: SQLWrapper, value: string | undefined): SQL | undefined {
  return value === undefined ? undefined : sql`${expression} = ${value}`;
}

export function between(column: SQLWrapper, { since, until }: Filters): SQL | undefined {
  return and(
    since ? sql`${column} >= ${micros(since)}` : undefined,
    until ? sql`${column} <= ${micros(until)}` : undefined,
  );
}

/** A user's `%` and `_` stay text. */
export function contains(expression: SQLWrapper, text: string): SQL {
  return sql`strpos(lower(${expression}), lower(${text})) > 0`;
}

/** Filters on a JSON object that holds a cohort's dimensions. */
export function onDimensions(json: SQL, filters: Filters): SQL | undefined {
  const names = ["resource", "capability", "agent", "model"] as const;
  return and(...names.map((name) => equals(sql`${json}->>${name}::text`, filters[name])));
}

/** What a long list can be filtered by, without counts, which would scan it. */
export async function choicesOf(
  snapshot: Snapshot,
  fixed: Record<string, readonly string[]>,
): Promise<Facets> {
  const rows = await snapshot.tx.execute<{ name: string; value: string }>(sql`
    select pair.key as name, pair.value from ${subjectsAt(snapshot, cohorts, snapshot.projects)}, jsonb_each_text(dimensions) pair
      where pair.value is not null and pair.key in ('resource', 'capability', 'agent', 'model')
    union select 'resource', definition->>'resource' from ${subjectsAt(snapshot, goals, snapshot.projects)}
      where definition->>'resource' is not null
    order by 1, 2`);
  const found = distinct(rows.map(({ name }) => name)).map((name): [string, string[]] => [
    name,
    rows.filter((row) => row.name === name).map(({ value }) => value),
  ]);
  return Object.fromEntries(
    [...found, ...Object.entries(fixed)].map(([name, values]) => [
      name,
      values.map((value) => ({ value, count: null })),
    ]),
  );
}
