import { type SQL, sql } from "drizzle-orm";
import { type TableInfo, tablesOf } from "@/db/catalog";
import type { Queries } from "@/db/database";
import { replay } from "@/server/intake/settle";
import { linkFault, NO_ENTRIES, type Tip, versionFault } from "@/server/ledger/chain";
import type { Entry } from "@/server/ledger/entry";
import { ledgerOf } from "@/server/ledger/history";
import type { Scope } from "@/server/ledger/state";

/** A watermark past every commit. */
export const EVERYTHING = Number.MAX_SAFE_INTEGER;

/** The table that readers see, and the one that a fresh fold fills. */
export type Shadowed = TableInfo & { stored: SQL; fresh: SQL };

/** Until the transaction ends, each state table's name means an empty temporary one, so the folds run unchanged. */
export async function shadowState(tx: Queries): Promise<Shadowed[]> {
  const tables = (await tablesOf(tx))
    .filter(({ state }) => state)
    .map((table) => {
      const name = sql.identifier(table.name);
      return { ...table, stored: sql`public.${name}`, fresh: sql`pg_temp.${name}` };
    });
  for (const { stored, fresh } of tables)
    await tx.execute(sql`create table ${fresh} (like ${stored} including all) on commit drop`);
  await tx.execute(sql`set local search_path = pg_temp, public`);
  return tables;
}

/** Folds a project's entries after the tip, commit by commit. It refuses an entry that it cannot trust or read. */
export async function refold(scope: Scope, from: Tip = NO_ENTRIES): Promise<Tip> {
  let tip = from;
  let commit: Entry[] = [];
  const flush = async (): Promise<void> => {
    if (commit.length > 0) await replay({ ...scope, watermark: tip.position }, commit);
    commit = [];
  };
  for await (const entry of ledgerOf(scope, from)) {
    const fault = versionFault(entry) ?? linkFault(tip, entry);
    if (fault) throw new Error(fault);
    if (entry.position !== tip.position) await flush();
    commit.push(entry);
    tip = entry;
  }
  await flush();
  return tip;
}
