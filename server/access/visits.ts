import { and, eq, isNull, lt, or, sql } from "drizzle-orm";
import type { Database, Queries } from "@/db/database";
import { users } from "@/db/schema/access";
import { presentTime } from "@/server/ledger/clock";
import { MINUTE, type Micros } from "@/server/lib/time";
import type { Caller } from "./caller";

// A longer pause between two pages ends a visit.
const PAUSE = 30 * MINUTE;
// So that most pages write nothing.
const PRECISION = MINUTE;

export async function noteVisit(db: Database, caller: Caller): Promise<void> {
  const now = await presentTime(db);
  const lastVisitAt = sql`case when ${users.seenAt} < ${now - PAUSE} then ${users.seenAt} else ${users.lastVisitAt} end`;
  await db.queries
    .update(users)
    .set({ seenAt: now, lastVisitAt })
    .where(and(eq(users.id, caller.id), or(isNull(users.seenAt), lt(users.seenAt, now - PRECISION))));
}

/** When the visit before this one ended. Null on a first visit, and for a token. */
export async function loadLastVisit(tx: Queries, caller: Caller): Promise<Micros | null> {
  const [user] = await tx.select().from(users).where(eq(users.id, caller.id));
  return user?.lastVisitAt ?? null;
}
