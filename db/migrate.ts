import { type MigrationMeta, readMigrationFiles } from "drizzle-orm/migrator";
import { PgDialect, type PgSession } from "drizzle-orm/pg-core";
import { drizzle } from "drizzle-orm/postgres-js";
import type { Sql } from "postgres";
import { Problem } from "@/server/contract/problem";
import type { Queries } from "./database";
import { packagePath } from "./package";

export const MIGRATIONS = { migrationsFolder: packagePath("drizzle") };

/** The client must have one connection, since the lock belongs to a session. */
export async function applyMigrations(client: Sql): Promise<void> {
  await client`select pg_advisory_lock(hashtext('evidence-workbench'), hashtext('migrations'))`;
  await refuseUnknownMigrations(client);
  await migrateTo(drizzle(client), readMigrationFiles(MIGRATIONS));
  await client`select pg_advisory_unlock_all()`;
}

/** Applies those of the list that the database lacks, in one transaction. */
export function migrateTo(db: Queries, migrations: MigrationMeta[]): Promise<void> {
  return new PgDialect().migrate(migrations, db._.session as PgSession, MIGRATIONS);
}

async function refuseUnknownMigrations(client: Sql): Promise<void> {
  const [table] = await client`select to_regclass('drizzle.__drizzle_migrations') as name`;
  if (!table?.name) return;
  const known = new Set(readMigrationFiles(MIGRATIONS).map(({ folderMillis }) => folderMillis));
  const applied = await client`select created_at from drizzle.__drizzle_migrations`;
  if (applied.every((row) => known.has(Number(row.created_at)))) return;
  throw new Problem(
    "database_unavailable",
    "The database was set up by a newer version of the workbench, or by another program. Upgrade, or use an empty database.",
  );
}
