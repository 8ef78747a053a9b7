import { uptime } from "node:os";
import { sql } from "drizzle-orm";
import type { Database, Queries } from "@/db/database";
import { processWide } from "@/db/process-wide";
import type { Micros } from "@/server/lib/time";
import { SECOND } from "@/server/lib/time";
import type { Belief } from "./leaps";
import { weigh } from "./leaps";
import { PLANNER_SETTINGS, PLANNING } from "./sql";
import type { View } from "./state";

export const WRITE_LOCK = sql.raw("7301");

export const READ_ONLY = { isolationLevel: "repeatable read", accessMode: "read only" } as const;

export const SERVER_CLOCK = sql`(extract(epoch from clock_timestamp()) * 1000000)::bigint`;

// The worker and the web app must be of one mind.
const beliefs = processWide("clock", () => new WeakMap<Queries, Belief>());

/** `shown` is what the database's clock says, and `believed` the same unless it has just leapt. */
export type Clock = { shown: Micros; believed: Micros };

/** Takes a value of `SERVER_CLOCK` that has just been read. */
export function readClock(db: Database, value: unknown): Clock {
  if (db.clock) return { shown: db.clock(), believed: db.clock() };
  const reading = {
    clock: Number(value),
    ownClock: Date.now() * 1000,
    uptime: Math.round(uptime() * SECOND),
  };
  const belief = weigh(beliefs.get(db.queries), reading);
  beliefs.set(db.queries, belief);
  return { shown: reading.clock, believed: belief.offset + reading.uptime };
}

/** The last commit's position and the believed time, read together and without the write lock. */
export async function readHead(
  db: Database,
  tx: Queries = db.queries,
): Promise<{ position: Micros; believed: Micros }> {
  const [row] = await tx.execute(sql`select position, ${SERVER_CLOCK} as clock from head`);
  return { position: Number(row?.position), believed: readClock(db, row?.clock).believed };
}

/** The database's time. It never reads earlier than the last commit, even when the clock steps back. */
export async function presentTime(db: Database, tx: Queries = db.queries): Promise<Micros> {
  const { position, believed } = await readHead(db, tx);
  return Math.max(position, believed);
}

/** Reads the state as it stands now, in one snapshot and without the write lock. */
export function readLive<Result>(db: Database, read: (view: View) => Promise<Result>): Promise<Result> {
  return db.queries.transaction(async (tx) => {
    await tx.execute(sql`select ${PLANNING}`);
    return read(await liveView(db, tx));
  }, READ_ONLY);
}

/** For a long read. On the embedded database it is no one snapshot, since others must get their turn. */
export function readInSteps<Result>(db: Database, read: (tx: Queries) => Promise<Result>): Promise<Result> {
  const steps = db.stepwise?.(`set transaction read only; select ${PLANNER_SETTINGS}`);
  return steps ? read(steps) : readLive(db, ({ tx }) => read(tx));
}

/** The state as it stands now. */
export async function liveView(db: Database, tx: Queries = db.queries): Promise<View> {
  return { tx, watermark: await presentTime(db, tx) };
}
