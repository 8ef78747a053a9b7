import { createHash } from "node:crypto";
import { type SQL, sql } from "drizzle-orm";
import { listTables, migrationsApplied, type TableInfo } from "@/db/catalog";
import type { Database, Queries } from "@/db/database";
import { auditAccess } from "@/server/access/audit";
import { type Caller, requireAdmin } from "@/server/access/caller";
import { RELEASE } from "@/server/contract/release";
import { READ_ONLY } from "@/server/ledger/clock";
import { commit } from "@/server/ledger/commit";
import { formatTime, type Micros } from "@/server/lib/time";
import { download, formatStamp, toStream } from "@/server/reporting/exports/download";
import { INSTANCE } from "@/server/rules/entry";
import { headPosition } from "./refold";

export const BACKUP_FORMAT = "evidence-workbench-backup";
/** Of the file's layout. A change to the tables is a migration, and leaves this as it is. */
export const BACKUP_VERSION = 1;

export type BackupHeader = {
  format: string;
  schemaVersion: number;
  release: string;
  /** How many migrations had made its tables. A restore applies as many before the rows, and the rest after. */
  migrations: number;
  watermark: string;
  tables: Record<string, string[]>;
};

/** How to read a large table a batch at a time, and still get it as it stood at the watermark. */
type Paging = { key: string[]; rows: number; where: SQL; row: SQL };

const WHOLE_ROW = sql`to_jsonb(own)`;

/**
 * Gzipped NDJSON: a header, then `[table, row]` on each line, then a digest. An open transaction would
 * hold up every other use of the embedded database, so only the small tables are read in one.
 */
export async function backUp(db: Database, caller: Caller): Promise<Response> {
  requireAdmin(caller);
  await commit(db, (open) => auditAccess(open, caller, [INSTANCE], INSTANCE, "Backup requested"));
  const start = await db.queries.transaction(readSmallTables, READ_ONLY);
  return download(toStream(digested(streamLines(db, start))).pipeThrough(new CompressionStream("gzip")), {
    name: `workbench-${formatStamp(formatTime(start.watermark))}.ndjson.gz`,
    type: "application/gzip",
  });
}

type Start = { watermark: Micros; tables: TableInfo[]; small: Map<string, string>; rebuilt: unknown };

async function readSmallTables(tx: Queries): Promise<Start> {
  const watermark = await headPosition(tx);
  const tables = await listTables(tx);
  const small = new Map<string, string>();
  for (const { name } of tables.filter((table) => !choosePaging(table, watermark))) {
    const rows = await tx.execute<{ json: string }>(
      sql`select ${WHOLE_ROW}::text as json from ${sql.identifier(name)} own`,
    );
    small.set(name, joinLines(name, rows));
  }
  return { watermark, tables, small, rebuilt: await lastRebuild(tx) };
}

function choosePaging({ name, state }: TableInfo, watermark: Micros): Paging | null {
  if (state) {
    const reopened = sql`case when valid_to > ${watermark} then '{"valid_to": null}' else '{}' end::jsonb`;
    return {
      key: ["id", "valid_from"],
      rows: 500,
      where: sql`valid_from <= ${watermark}`,
      row: sql`(${WHOLE_ROW} || ${reopened})`,
    };
  }
  if (name === "entries")
    return {
      key: ["project", "position", "seq"],
      rows: 500,
      where: sql`position <= ${watermark}`,
      row: WHOLE_ROW,
    };
  // As they are now: what has been redacted since must not be copied.
  return name === "payloads"
    ? { key: ["project", "digest"], rows: 25, where: sql`true`, row: WHOLE_ROW }
    : null;
}

async function* streamLines(
  db: Database,
  { watermark, tables, small, rebuilt }: Start,
): AsyncGenerator<string> {
  const header: BackupHeader = {
    format: BACKUP_FORMAT,
    schemaVersion: BACKUP_VERSION,
    release: RELEASE,
    migrations: await migrationsApplied(db.queries),
    watermark: formatTime(watermark),
    tables: Object.fromEntries(tables.map(({ name, columns }) => [name, columns])),
  };
  yield `${JSON.stringify(header)}\n`;
  for (const table of tables) {
    const paging = choosePaging(table, watermark);
    if (paging) yield* streamBatches(db.queries, table.name, paging);
    else yield small.get(table.name) ?? "";
  }
  if ((await lastRebuild(db.queries)) !== rebuilt)
    throw new Error("A rebuild ran during the backup. Take it again.");
}

async function* streamBatches(
  tx: Queries,
  name: string,
  { key, rows, where, row }: Paging,
): AsyncGenerator<string> {
  const order = sql.raw(key.join());
  for (let beyond = sql`true`; ; ) {
    const batch = await tx.execute<{ json: string; [column: string]: unknown }>(sql`
      select ${order}, ${row}::text as json from ${sql.identifier(name)} own
      where ${where} and ${beyond} order by ${order} limit ${rows}`);
    const last = batch.at(-1);
    if (!last) return;
    yield joinLines(name, batch);
    beyond = sql`(${order}) > ${key.map((column) => last[column])}`;
  }
}

function joinLines(table: string, rows: { json: string }[]): string {
  // Some readers of lines take these two for line ends.
  const escaped = (json: string): string =>
    json.replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
  return rows.map(({ json }) => `["${table}",${escaped(json)}]\n`).join("");
}

async function* digested(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  const hash = createHash("sha256");
  for await (const piece of pieces) {
    hash.update(piece);
    if (piece) yield piece;
  }
  yield `${JSON.stringify({ digest: hash.digest("hex") })}\n`;
}

async function lastRebuild(tx: Queries): Promise<unknown> {
  const [row] = await tx.execute(sql`select max(rebuilt_at) as at from projects`);
  return row?.at;
}
