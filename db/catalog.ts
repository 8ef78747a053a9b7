import { sql } from "drizzle-orm";
import type { Queries } from "./database";

/** `state` marks a table of versioned rows, which a fold of the ledger gives again. */
export type TableInfo = { name: string; columns: string[]; state: boolean };

/** Every table, as the database has it. One that others refer to comes first. */
export async function listTables(tx: Queries): Promise<TableInfo[]> {
  const found = await tx.execute<{ name: string; columns: string[]; needs: string[] }>(sql`
    select relname as name,
      (select jsonb_agg(attname order by attname) from pg_attribute
        where attrelid = own.oid and attnum > 0 and not attisdropped and attgenerated = '') as columns,
      (select coalesce(jsonb_agg(other.relname), '[]') from pg_constraint join pg_class other on other.oid = confrelid
        where conrelid = own.oid and confrelid <> own.oid) as needs
    from pg_class own where relnamespace = 'public'::regnamespace and relkind = 'r' order by relname`);
  const depth = (name: string): number =>
    Math.max(0, ...(found.find((table) => table.name === name)?.needs ?? []).map((each) => 1 + depth(each)));
  return found
    .map(({ name, columns }) => ({ name, columns, state: columns.includes("valid_from") }))
    .sort((a, b) => depth(a.name) - depth(b.name));
}

/** How many migrations the database has had. */
export async function migrationsApplied(db: Queries): Promise<number> {
  const [table] = await db.execute(sql`select to_regclass('drizzle.__drizzle_migrations') as name`);
  return table?.name ? db.$count(sql`drizzle.__drizzle_migrations`) : 0;
}
