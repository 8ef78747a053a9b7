import { type SQL, sql } from "drizzle-orm";
import type { Database, Queries } from "@/db/database";
import type { Micros } from "@/server/lib/time";
import { PLANNING } from "./sql";
import type { View } from "./state";

export const WRITE_LOCK = sql.raw("7301");

export const READ_ONLY = { isolationLevel: "repeatable read", accessMode: "read only" } as const;

export const SERVER_CLOCK = sql`(extract(epoch from clock_timestamp()) * 1000000)::bigint`;

export function clockExpression(db: Database): SQL {
  return db.clock ? sql`${db.clock()}::bigint` : SERVER_CLOCK;
}

/** The database's time. It never reads earlier than the last commit, even when the clock steps back. */
export async function presentTime(db: Database, tx: Queries = db.queries): Promise<Micros> {
  const [row] = await tx.execute(sql`select greatest(position, ${clockExpression(db)}) as now from head`);
  return Number(row?.now);
}

/** Reads the state as it stands now, in one snapshot and without the write lock. */
export function readLive<Result>(db: Database, read: (view: View) => Promise<Result>): Promise<Result> {
  return db.queries.transaction(async (tx) => {
    await tx.execute(sql`select ${PLANNING}`);
    return read(await liveView(db, tx));
  }, READ_ONLY);
}

/** The state as it stands now. */
export async function liveView(db: Database, tx: Queries = db.queries): Promise<View> {
  return { tx, watermark: await presentTime(db, tx) };
}
