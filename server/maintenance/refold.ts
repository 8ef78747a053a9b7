import { type SQL, sql } from "drizzle-orm";
import { listTables, type TableInfo } from "@/db/catalog";
import type { Database, Queries } from "@/db/database";
import { linkFault, NO_ENTRIES, type Tip, versionFault } from "@/server/ledger/chain";
import { streamLedger } from "@/server/ledger/history";
import { PostgresStore } from "@/server/ledger/postgres-store";
import type { Scope } from "@/server/ledger/state";
import { giveWay } from "@/server/lib/pace";
import type { Micros } from "@/server/lib/time";
import type { Entry } from "@/server/rules/entry";
import { replay } from "@/server/rules/stages";

/** A watermark past every commit. */
export const EVERYTHING = Number.MAX_SAFE_INTEGER;

/** Where the ledger ends now. Every commit up to here is complete. */
export async function headPosition(tx: Queries): Promise<Micros> {
  const [head] = await tx.execute(sql`select position from head`);
  return Number(head?.position);
}

/** The table that readers see, and the one that a fresh fold fills. */
export type Shadowed = TableInfo & { stored: SQL; fresh: SQL };

export type Shadow = {
  tables: Shadowed[];
  /** Here each state table's name means its fresh one, so the folds run unchanged. */
  tx: Queries;
  /** The same, as one transaction. */
  atOnce<Result>(part: (tx: Queries) => Promise<Result>): Promise<Result>;
};

/** Is told how many entries have been folded. */
export type OnProgress = (entries: number) => void;

const SHADOWED = "set local search_path = pg_temp, public";

// The upgrade in the command ends before the web app starts, so the two never wait in different queues.
let lastLoan: Promise<unknown> | undefined;

/**
 * Lends empty temporary tables for the state. On a server, all steps are one transaction. On the embedded
 * database that would make every request wait, so it goes step by step.
 */
export function withShadow<Result>(db: Database, work: (shadow: Shadow) => Promise<Result>): Promise<Result> {
  const { stepwise } = db;
  if (!stepwise) {
    return db.queries.transaction(async (tx) => {
      const tables = await createFresh(tx, sql`on commit drop`);
      await tx.execute(sql.raw(SHADOWED));
      return work({ tables, tx, atOnce: (part) => part(tx) });
    });
  }
  // Its one session has room for one set of these tables.
  const result = Promise.allSettled([lastLoan]).then(() => withSessionShadow(db.queries, stepwise, work));
  lastLoan = result;
  return result;
}

async function withSessionShadow<Result>(
  queries: Queries,
  stepwise: (setUp: string) => Queries,
  work: (shadow: Shadow) => Promise<Result>,
): Promise<Result> {
  const fresh = (await listTables(queries))
    .flatMap(({ name, state }) => (state ? `pg_temp."${name}"` : []))
    .join();
  // This fails if the database has restarted, where the names would mean the real tables again.
  const setUp = `lock table ${fresh} in access share mode; ${SHADOWED}`;
  const atOnce: Shadow["atOnce"] = (part) =>
    queries.transaction((tx) => tx.execute(sql.raw(setUp)).then(() => part(tx)));
  try {
    return await work({ tables: await createFresh(queries, sql``), tx: stepwise(setUp), atOnce });
  } finally {
    await queries.execute(sql.raw(`drop table if exists ${fresh}`));
  }
}

async function createFresh(tx: Queries, ending: SQL): Promise<Shadowed[]> {
  const tables = (await listTables(tx))
    .filter(({ state }) => state)
    .map((table) => {
      const name = sql.identifier(table.name);
      return { ...table, stored: sql`public.${name}`, fresh: sql`pg_temp.${name}` };
    });
  for (const { stored, fresh } of tables)
    await tx.execute(sql`create table ${fresh} (like ${stored} including all) ${ending}`);
  return tables;
}

/** Folds a project's entries after the tip, commit by commit. It refuses an entry that it cannot trust or read. */
export async function refold(
  scope: Scope,
  { from = NO_ENTRIES, onProgress }: { from?: Tip; onProgress?: OnProgress } = {},
): Promise<Tip> {
  let tip = from;
  let commit: Entry[] = [];
  const flush = async (): Promise<void> => {
    if (commit.length > 0)
      await replay(new PostgresStore({ ...scope, watermark: tip.position }, scope.project), commit);
    onProgress?.(tip.seq);
    commit = [];
  };
  for await (const entry of streamLedger(scope, from)) {
    await giveWay();
    const fault = versionFault(entry) ?? linkFault(tip, entry);
    if (fault) throw new Error(fault);
    if (entry.position !== tip.position) await flush();
    commit.push(entry);
    tip = entry;
  }
  await flush();
  return tip;
}
