import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { sql } from "drizzle-orm";
import { type MigrationMeta, readMigrationFiles } from "drizzle-orm/migrator";
import { listTables, migrationsApplied, type TableInfo } from "@/db/catalog";
import { type Database, isUnreachable, type Queries, rootMessage } from "@/db/database";
import { MIGRATIONS, migrateTo } from "@/db/migrate";
import { Problem } from "@/server/contract/problem";
import { WRITE_LOCK } from "@/server/ledger/clock";
import { distinct } from "@/server/lib/collections";
import { BACKUP_FORMAT, BACKUP_VERSION, type BackupHeader } from "./backup";

const BATCH_CHARACTERS = 2_000_000;

export type Restored = { release: string; watermark: string; rows: Record<string, number> };

/** The target has data of its own. */
export class NotEmpty extends Error {}

/**
 * Gives an empty database the tables that the backup had, fills them in one transaction, and then
 * upgrades them as a start would. So a backup of any earlier release needs no code of its own.
 */
export async function restore(
  { queries }: Database,
  lines: AsyncIterable<string>,
  migrations: MigrationMeta[] = readMigrationFiles(MIGRATIONS),
): Promise<Restored> {
  const rest = lines[Symbol.asyncIterator]();
  const { value: first = "" } = await rest.next();
  const header = parseHeader(first, migrations.length);
  await refuseUsed(queries, await listTables(queries));
  if ((await migrationsApplied(queries)) > header.migrations)
    throw new NotEmpty("The database already has newer tables than the backup, so nothing was restored.");
  await migrateTo(queries, migrations.slice(0, header.migrations));

  const rows = await queries.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(${WRITE_LOCK})`);
    const tables = await listTables(tx);
    // Again, since a workbench may have started meanwhile.
    await refuseUsed(tx, tables);
    refuseOtherTables(header, tables);
    await tx.execute(sql`delete from head`);
    return load(tx, tables, first, { [Symbol.asyncIterator]: () => rest });
  });
  await migrateTo(queries, migrations);
  for (const { name } of await listTables(queries))
    await queries.execute(sql`analyze ${sql.identifier(name)}`);
  return { release: header.release, watermark: header.watermark, rows };
}

async function refuseUsed(tx: Queries, tables: TableInfo[]): Promise<void> {
  for (const { name } of tables.filter((table) => table.name !== "head")) {
    const [row] = await tx.execute(sql`select 1 from ${sql.identifier(name)} limit 1`);
    if (row) throw new NotEmpty(`The database is not empty (it has ${name}), so nothing was restored.`);
  }
}

async function load(
  tx: Queries,
  tables: TableInfo[],
  header: string,
  lines: AsyncIterable<string>,
): Promise<Restored["rows"]> {
  const hash = createHash("sha256").update(`${header}\n`);
  const rows: Restored["rows"] = {};
  let ended = false;
  let batch = { table: "", rows: [] as string[], characters: 0 };
  const flush = async (next: string): Promise<void> => {
    if (batch.rows.length > 0) await insert(tx, tables, batch.table, batch.rows);
    batch = { table: next, rows: [], characters: 0 };
  };

  for await (const line of lines) {
    const [, table, row] = /^\["(\w+)",(.*)\]$/s.exec(line) ?? [];
    if (ended) throw damaged("it goes on after its end");
    if (table && row) {
      if (table !== batch.table || batch.characters > BATCH_CHARACTERS) await flush(table);
      batch.rows.push(row);
      batch.characters += row.length;
      rows[table] = (rows[table] ?? 0) + 1;
    } else if (line === JSON.stringify({ digest: hash.copy().digest("hex") })) ended = true;
    else throw damaged("it does not match its digest");
    hash.update(`${line}\n`);
  }
  if (!ended) throw damaged("it is cut off");
  await flush("");
  return rows;
}

async function insert(tx: Queries, tables: TableInfo[], name: string, rows: string[]): Promise<void> {
  const columns = tables.find((table) => table.name === name)?.columns;
  if (!columns) throw damaged(`it has rows of an unknown table, ${name}`);
  const [table, names] = [sql.identifier(name), sql.join(columns.map(sql.identifier), sql`, `)];
  await tx
    .execute(sql`insert into ${table} (${names})
      select ${names} from jsonb_populate_recordset(null::${table}, ${`[${rows.join()}]`}::jsonb)`)
    .catch((error) => {
      if (isUnreachable(error)) throw error;
      throw new Problem(
        "invalid_input",
        `The database refused the backup's ${name} (${rootMessage(error)}). Nothing was restored.`,
      );
    });
}

function parseHeader(line: string, migrationsKnown: number): BackupHeader {
  let header: BackupHeader | undefined;
  try {
    header = JSON.parse(line);
  } catch {
    // Refused just below.
  }
  if (header?.format !== BACKUP_FORMAT)
    throw new Problem("invalid_input", "This is not a backup. `ewb backup` makes one.");
  if (header.schemaVersion > BACKUP_VERSION || header.migrations > migrationsKnown)
    throw new Problem(
      "invalid_input",
      `The backup is from a newer release, ${header.release}. Upgrade the workbench, then restore it.`,
    );
  if (!(header.migrations >= 1)) throw damaged("its header does not say which tables it has");
  return header;
}

function refuseOtherTables({ tables: theirs = {}, release }: BackupHeader, tables: TableInfo[]): void {
  const ours = Object.fromEntries(tables.map(({ name, columns }) => [name, columns]));
  const differs = distinct([...Object.keys(theirs), ...Object.keys(ours)]).find(
    (name) => !isDeepStrictEqual(theirs[name], ours[name]),
  );
  if (differs)
    throw new Problem(
      "invalid_input",
      `The backup's table ${differs} is not as the migrations of release ${release} make it. Nothing was restored. Use the build that made the backup.`,
    );
}

function damaged(how: string): Problem {
  return new Problem("invalid_input", `The backup is damaged: ${how}. Nothing was restored.`);
}
