import { getTableColumns, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { PgTable } from "drizzle-orm/pg-core";
import type { Queries } from "@/db/database";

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
  const columns = Object.entries(getTableColumns(table)).map(([name, column]) => ({
    name,
    stored: toSnakeCase(name),
    column,
  }));
  const found = await tx.execute(query);
  return found.map((raw) => {
    const row: Record<string, unknown> = {};
    for (const { name, stored, column } of columns) {
      const value = raw[stored];
      // The driver has parsed JSON already, and Drizzle would parse a JSON string a second time.
      row[name] = value === null || column.dataType === "json" ? value : column.mapFromDriverValue(value);
    }
    return row;
  });
}

/** Inserts any number of rows from one JSON parameter, at three times the rate of a list of values. */
export function insertRows(table: PgTable, rows: object[]): SQL {
  const columns = Object.entries(getTableColumns(table));
  const stored = columns.map(([name]) => `"${toSnakeCase(name)}"`);
  const given = columns.map(([name, column]) => `"${name}" ${column.getSQLType()}`);
  return sql`insert into ${table} (${sql.raw(stored.join())})
    select * from jsonb_to_recordset(${JSON.stringify(rows)}::jsonb) as given(${sql.raw(given.join())})`;
}
