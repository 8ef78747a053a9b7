import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import type { Database, Queries } from "@/db/database";
import { isUnwritable } from "@/db/database";
import { processWide } from "@/db/process-wide";
import { entries } from "@/db/schema/ledger";
import type { Sender } from "@/server/contract/access";
import type { Micros } from "@/server/lib/time";
import type { Draft, Entry } from "@/server/rules/entry";
import { linkEntries, type Tip } from "./chain";
import type { Clock } from "./clock";
import { readClock, SERVER_CLOCK, WRITE_LOCK } from "./clock";
import { loadTip } from "./history";
import { noteRefusal } from "./room";
import { insertRows, PLANNING } from "./sql";
import type { View } from "./state";

/** One transaction that holds the write lock. Its watermark is its own position. */
export type Commit = View & {
  clock: Clock;
  /** The sender is that of each draft that names none. */
  append(project: string, sender: Sender, drafts: Draft[]): Promise<Entry[]>;
};

// A process that freezes or drops off the network in the middle of a commit must not keep the lock from the others.
const SILENCE_MAX = "1min";

export async function commit<Result>(
  db: Database,
  work: (commit: Commit) => Promise<Result>,
): Promise<Result> {
  try {
    return await db.queries.transaction(async (tx) => work(await begin(db, tx)));
  } catch (error) {
    if (isUnwritable(error)) await noteRefusal(db);
    throw error;
  }
}

async function begin(db: Database, tx: Queries): Promise<Commit> {
  const [locked] = await tx.execute(sql`select pg_advisory_xact_lock(${WRITE_LOCK}), ${PLANNING},
    set_config('idle_in_transaction_session_timeout', ${db.embedded ? "0" : SILENCE_MAX}, true), ${SERVER_CLOCK} as clock`);
  const clock = readClock(db, locked?.clock);
  // A sequence hands out numbers before commit, so a reader could see 8 and later find 7.
  const [head] = await tx.execute(
    sql`update head set position = greatest(position + 1, ${clock.believed}::bigint) returning position`,
  );
  const position = Number(head?.position);
  return { tx, watermark: position, clock, append: appender(tx, position) };
}

// On one connection, a revoke's token is checked as one bulk commit ends. It must get its turn before the next.
const BREATHER_MS = 10;

// The worker and the web app wait in one queue.
const bulkQueues = processWide("bulk", () => new WeakMap<Queries, Promise<unknown>>());

/** Lets one bulk commit at a time wait for the lock, so that an import cannot delay a revoke. */
export function commitInTurn<Result>(
  db: Database,
  work: (commit: Commit) => Promise<Result>,
): Promise<Result> {
  const result = (bulkQueues.get(db.queries) ?? Promise.resolve()).then(() => commit(db, work));
  bulkQueues.set(
    db.queries,
    Promise.allSettled([result]).then(() => (db.embedded ? setTimeout(BREATHER_MS) : undefined)),
  );
  return result;
}

function appender(tx: Queries, position: Micros): Commit["append"] {
  const tips = new Map<string, Tip>();
  return async (project, sender, drafts) => {
    if (drafts.length === 0) return [];
    const tip = tips.get(project) ?? (await loadTip(tx, project));
    const appended = linkEntries(tip, drafts, { project, sender, position });
    await tx.execute(insertRows(entries, appended));
    tips.set(project, appended.at(-1) ?? tip);
    return appended;
  };
}
