import { getTableColumns, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import type { Queries } from "@/db/database";
import { chunked } from "@/server/lib/collections";

export type Stored = Record<string, unknown>;
type Field = { name: string; stored: string; column: PgColumn };

// On the embedded database every request waits for a statement, and on either the thread waits for its parsing.
export const STATEMENT_ROWS = 250;
const STATEMENT_BYTES = 200_000;

/** For the rest of a transaction. */
export const PLANNER_SETTINGS = Object.entries({
  // The best plan depends on the projects and the position asked for.
  plan_cache_mode: "force_custom_plan",
  // Every query has an index made for it. After an import the statistics lag, and the planner would scan instead.
  enable_seqscan: "off",
  // A wrong estimate of a query's cost starts the compiler or more processes, which takes longer than any query here.
  jit: "off",
  max_parallel_workers_per_gather: "0",
})
  .map(([name, value]) => `set_config('${name}', '${value}', true) as ${name}`)
  .join();

export const PLANNING = sql.raw(PLANNER_SETTINGS);

/** Reads for a long list of keys, in short statements. The next is sent while the database works on the last. */
export async function inParts<Key, Found>(
  keys: readonly Key[],
  read: (some: Key[]) => PromiseLike<readonly Found[]>,
  size = STATEMENT_ROWS,
): Promise<Found[]> {
  const parts: Promise<readonly Found[]>[] = [];
  for (const some of chunked(keys, size)) {
    const next = Promise.resolve(read(some));
    // If the one before fails, that is the error to tell.
    next.catch(() => undefined);
    await parts.at(-1);
    parts.push(next);
  }
  return (await Promise.all(parts)).flat();
}

/** One array parameter, however long the list. */
export function textArray(values: readonly string[]): SQL {
  return sql`${sql.param(values)}::text[]`;
}

export function among(column: SQLWrapper, values: readonly string[]): SQL {
  return sql`${column} = any(${textArray(values)})`;
}

/** Runs a query that gives a table's columns, in a shape that Drizzle's builder cannot spell. */
export async function selectRows<Table extends PgTable>(
  tx: Queries,
  table: Table,
  query: SQL,
): Promise<Table["$inferSelect"][]> {
  return decodeRows(table, await tx.execute(query));
}

export function decodeRows<Table extends PgTable>(
  table: Table,
  found: readonly Stored[],
  without: string[] = [],
): Table["$inferSelect"][] {
  const fields = listFields(table).filter(({ name }) => !without.includes(name));
  return found.map((raw) => {
    const row: Stored = {};
    for (const { name, stored, column } of fields) {
      const value = raw[stored];
      // The driver has parsed JSON already, and Drizzle would parse a JSON string a second time.
      row[name] = value === null || column.dataType === "json" ? value : column.mapFromDriverValue(value);
    }
    return row;
  });
}

/**
 * Runs a query that wants the first few rows of an index. Where statistics lag behind an import, the planner
 * takes the range for a short one, and would fetch and sort all of it.
 */
export function inIndexOrder<Result extends Stored>(tx: Queries, query: SQL): Promise<Result[]> {
  return withoutPlan("sort", tx, query);
}

export async function withoutPlan<Result extends Stored>(
  step: "sort" | "indexscan",
  tx: Queries,
  query: SQL,
): Promise<Result[]> {
  const [, found] = await Promise.all([
    tx.execute(sql.raw(`set local enable_${step} = off`)),
    tx.execute<Result>(query),
    tx.execute(sql.raw(`set local enable_${step} to default`)),
  ]);
  return [...found] as Result[];
}

/** Inserts any number of rows, each statement's from one JSON parameter, at three times the rate of a list of values. */
export function* insertRows(table: PgTable, rows: Iterable<object>, ending: SQL = sql``): Generator<SQL> {
  const fields = listFields(table);
  const packed = fields.filter(({ column }) => column.getSQLType() === "bytea");
  const encode = (row: Stored): Stored => {
    const encoded = packed.map(({ name, column }) => [name, column.mapToDriverValue(row[name])]);
    return encoded.length > 0 ? { ...row, ...Object.fromEntries(encoded) } : row;
  };
  const stored = sql.raw(fields.map((field) => `"${field.stored}"`).join());
  const given = sql.raw(fields.map(({ name, column }) => `"${name}" ${column.getSQLType()}`).join());
  let [part, bytes] = [[] as string[], 0];
  const take = (): SQL => {
    const json = `[${part.join()}]`;
    [part, bytes] = [[], 0];
    return sql`insert into ${table} (${stored}) select * from jsonb_to_recordset(${json}::jsonb) as given(${given}) ${ending}`;
  };
  for (const row of rows) {
    const json = JSON.stringify(encode(row as Stored));
    bytes += json.length;
    if (part.push(json) >= STATEMENT_ROWS || bytes >= STATEMENT_BYTES) yield take();
  }
  if (part.length > 0) yield take();
}

const knownFields = new WeakMap<PgTable, Field[]>();

function listFields(table: PgTable): Field[] {
  const fields =
    knownFields.get(table) ??
    Object.entries(getTableColumns(table)).map(([name, column]) => ({
      name,
      stored: toSnakeCase(name),
      column,
    }));
  knownFields.set(table, fields);
  return fields;
}
