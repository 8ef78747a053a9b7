import { setTimeout } from "node:timers/promises";
import { type SQL, sql } from "drizzle-orm";
import type { Database, Queries } from "@/db/database";
import { isUnwritable } from "@/db/database";
import { processWide } from "@/db/process-wide";
import { entries } from "@/db/schema/ledger";
import type { Sender } from "@/server/contract/access";
import type { Micros } from "@/server/lib/time";
import type { Draft, Entry } from "@/server/rules/entry";
import type { Store } from "@/server/rules/store";
import { linker, type Tip } from "./chain";
import type { Clock } from "./clock";
import { readClock, SERVER_CLOCK, WRITE_LOCK } from "./clock";
import { loadTip } from "./history";
import { PostgresStore } from "./postgres-store";
import { noteRefusal } from "./room";
import { insertRows, PLANNING } from "./sql";
import type { View } from "./state";
import { runAll, type Writes } from "./writes";

/**
 * One transaction that holds the write lock, or the plan of one. Its watermark is its own position.
 * Work that may be planned writes only through these methods, and reads what it has written only from a store.
 */
export type Commit = View & {
  clock: Clock;
  store(project: string): Store;
  /** The sender is that of each draft that names none. With `behind`, it returns before they are written. */
  append(project: string, sender: Sender, drafts: Draft[], behind?: Writes): Promise<Entry[]>;
  /** For the tables that no stage fills. */
  write(statements: Iterable<SQL>): Promise<void>;
  /** Is told how many rows are about to be read or written, and throws if the lock may not be held for that long. */
  charge(rows: number): void;
};

type Options = {
  /** The position to take, if it is still free. */
  at?: Micros;
  charge?: Commit["charge"];
};

// A process that freezes or drops off the network in the middle of a commit must not keep the lock from the others.
const SILENCE_MAX = "1min";

export async function commit<Result>(
  db: Database,
  work: (commit: Commit) => Promise<Result>,
  options: Options = {},
): Promise<Result> {
  try {
    return await db.queries.transaction(async (tx) => work(await begin(db, tx, options)));
  } catch (error) {
    if (isUnwritable(error)) await noteRefusal(db);
    throw error;
  }
}

async function begin(db: Database, tx: Queries, { at, charge = () => {} }: Options): Promise<Commit> {
  const [locked] = await tx.execute(sql`select pg_advisory_xact_lock(${WRITE_LOCK}), ${PLANNING},
    set_config('idle_in_transaction_session_timeout', ${db.embedded ? "0" : SILENCE_MAX}, true), ${SERVER_CLOCK} as clock`);
  const clock = readClock(db, locked?.clock);
  // A sequence hands out numbers before commit, so a reader could see 8 and later find 7.
  const [head] = await tx.execute(
    sql`update head set position = greatest(position + 1, ${at ?? clock.believed}::bigint) returning position`,
  );
  const watermark = Number(head?.position);
  const tips = new Map<string, Tip>();
  const open: Commit = {
    tx,
    watermark,
    clock,
    charge,
    store: (project) => new PostgresStore(open, project),
    write: (statements) => runAll(tx, statements),
    async append(project, sender, drafts, behind): Promise<Entry[]> {
      if (drafts.length === 0) return [];
      charge(drafts.length);
      const link = linker(tips.get(project) ?? (await loadTip(tx, project)), {
        project,
        sender,
        position: watermark,
      });
      const appended: Entry[] = [];
      // Each part is hashed while the database stores the one before.
      function* linked(): Generator<Entry> {
        for (const draft of drafts) yield appended[appended.push(link(draft)) - 1] as Entry;
      }
      const statements = insertRows(entries, linked());
      await (behind ? behind.add(statements, entries) : runAll(tx, statements));
      tips.set(project, appended.at(-1) as Entry);
      return appended;
    },
  };
  return open;
}

// On one connection, a revoke's token is checked as one bulk commit ends. It must get its turn before the next.
const BREATHER_MS = 10;

// The worker and the web app wait in one queue.
const bulkQueues = processWide("bulk", () => new WeakMap<Queries, Promise<unknown>>());

/** Lets one piece of bulk work at a time wait for the lock, so that an import cannot delay a revoke. */
export function inTurn<Result>(db: Database, work: () => Promise<Result>): Promise<Result> {
  const result = (bulkQueues.get(db.queries) ?? Promise.resolve()).then(work);
  bulkQueues.set(
    db.queries,
    Promise.allSettled([result]).then(() => (db.embedded ? setTimeout(BREATHER_MS) : undefined)),
  );
  return result;
}
