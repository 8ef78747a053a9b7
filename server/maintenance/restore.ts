import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { sql } from "drizzle-orm";
import { type TableInfo, tablesOf } from "@/db/catalog";
import { type Database, isUnreachable, type Queries, rootMessage } from "@/db/database";
import { distinct } from "@/server/evidence/collections";
import { Problem } from "@/server/evidence/problem";
import { WRITE_LOCK } from "@/server/ledger/clock";
import { BACKUP_FORMAT, BACKUP_VERSION, type BackupHeader } from "./backup";

const BATCH_CHARACTERS = 2_000_000;

export type Restored = { watermark: string; rows: Record<string, number> };

/** The target has data of its own. */
export class NotEmpty extends Error {}

/** Fills an empty database from a backup's lines, in one transaction: all of it or nothing. */
export async function restore(db: Database, lines: AsyncIterable<string>): Promise<Restored> {
  const restored = await db.queries.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(${WRITE_LOCK})`);
    const tables = await tablesOf(tx);
    await refuseUsed(tx, tables);
    await tx.execute(sql`delete from head`);
    return load(tx, tables, lines);
  });
  for (const name of Object.keys(restored.rows))
    await db.queries.execute(sql`analyze ${sql.identifier(name)}`);
  return restored;
}

async function refuseUsed(tx: Queries, tables: TableInfo[]): Promise<void> {
  for (const { name } of tables.filter((table) => table.name !== "head")) {
    const [row] = await tx.execute(sql`select 1 from ${sql.identifier(name)} limit 1`);
    if (row) throw new NotEmpty(`The database is not empty (it has ${name}), so nothing was restored.`);
  }
}

async function load(tx: Queries, tables: TableInfo[], lines: AsyncIterable<string>): Promise<Restored> {
  const hash = createHash("sha256");
  const rows: Restored["rows"] = {};
  let header: BackupHeader | undefined;
  let ended = false;
  let batch = { table: "", rows: [] as string[], characters: 0 };
  const flush = async (next: string): Promise<void> => {
    if (batch.rows.length > 0) await insert(tx, tables, batch.table, batch.rows);
    batch = { table: next, rows: [], characters: 0 };
  };

  for await (const line of lines) {
    const [, table, row] = /^\["(\w+)",(.*)\]$/s.exec(line) ?? [];
    if (ended) throw damaged("it goes on after its end");
    if (!header) header = headerOf(line, tables);
    else if (table && row) {
      if (table !== batch.table || batch.characters > BATCH_CHARACTERS) await flush(table);
      batch.rows.push(row);
      batch.characters += row.length;
      rows[table] = (rows[table] ?? 0) + 1;
    } else if (line === JSON.stringify({ digest: hash.copy().digest("hex") })) ended = true;
    else throw damaged("it does not match its digest");
    hash.update(`${line}\n`);
  }
  if (!header || !ended) throw damaged("it is cut off");
  await flush("");
  return { watermark: header.watermark, rows };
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

function headerOf(line: string, tables: TableInfo[]): BackupHeader {
  let header: BackupHeader | undefined;
  try {
    header = JSON.parse(line);
  } catch {
    // Refused just below.
  }
  if (header?.format !== BACKUP_FORMAT)
    throw new Problem("invalid_input", "This is not a backup. `ewb backup` makes one.");
  const theirs = header.tables ?? {};
  const ours = Object.fromEntries(tables.map(({ name, columns }) => [name, columns]));
  const differs = distinct([...Object.keys(theirs), ...Object.keys(ours)]).find(
    (name) => !isDeepStrictEqual(theirs[name], ours[name]),
  );
  if (header.schemaVersion === BACKUP_VERSION && !differs) return header;
  throw new Problem(
    "invalid_input",
    `The backup is from another release${differs ? ` (its table ${differs} differs)` : ""}. Restore it with the release that made it, then upgrade.`,
  );
}

export function damaged(how: string): Problem {
  return new Problem("invalid_input", `The backup is damaged: ${how}. Nothing was restored.`);
}
