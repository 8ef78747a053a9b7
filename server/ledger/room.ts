// A full disk refuses only the writes that need a new page, so a refusal is noted until there is room again.

import { sql, TransactionRollbackError } from "drizzle-orm";
import type { Database } from "@/db/database";
import { isUnwritable } from "@/db/database";
import { entries, head } from "@/db/schema/ledger";
import type { Draft } from "@/server/rules/entry";
import { WORKBENCH } from "@/server/rules/entry";
import { linker, NO_ENTRIES } from "./chain";
import { randomSecret } from "./secrets";
import { insertRows } from "./sql";
import { runAll } from "./writes";

const PROBE_ENTRIES = 500;

/** For a query of `head`. */
export const CANNOT_RECORD = sql<boolean>`(refused or current_setting('default_transaction_read_only')::boolean or pg_is_in_recovery())`;

/** The row has room on its page, so every process hears of it even when the disk is full. */
export async function noteRefusal(db: Database): Promise<void> {
  // If this fails too, the database is read-only or away, and both are seen without it.
  await db.queries.execute(sql`update head set refused = true`).catch(() => undefined);
}

export async function canRecord(db: Database): Promise<boolean> {
  return (await db.queries.$count(head, CANNOT_RECORD)) === 0;
}

/** After a refusal, writes some entries and takes them back, to learn whether the ledger can grow again. */
export async function probeRoom(db: Database): Promise<void> {
  if (await canRecord(db)) return;
  const drafts = Array.from(
    { length: PROBE_ENTRIES },
    (): Draft => ({
      type: "access.changed",
      subject: "probe",
      body: { summary: randomSecret().repeat(20) },
    }),
  );
  const filler = drafts.map(linker(NO_ENTRIES, { project: randomSecret(), sender: WORKBENCH, position: 0 }));
  try {
    await db.queries.transaction(async (tx) => {
      await runAll(tx, insertRows(entries, filler));
      tx.rollback();
    });
  } catch (error) {
    if (error instanceof TransactionRollbackError) await db.queries.update(head).set({ refused: false });
    else if (!isUnwritable(error)) throw error;
  }
}
