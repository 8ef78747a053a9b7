import { setTimeout } from "node:timers/promises";
import type { Database, Queries } from "@/db/database";
import type { Sender } from "@/server/contract/access";
import { afterPlans, isPlanning } from "@/server/ledger/bounded";
import { type Commit, commit } from "@/server/ledger/commit";
import { borrowing, isLending } from "@/server/ledger/loan";
import type { View } from "@/server/ledger/state";
import type { Micros } from "@/server/lib/time";
import type { Admission } from "@/server/rules/autonomy/authority";
import type { Draft } from "@/server/rules/entry";

// How long an answer waits to be recorded first. An enforcing hook gives up after two seconds.
const PATIENCE_MS = { behindOwnBulk: 20, otherwise: 500 };

/** `record` is null for an answer that needs none, or has one already. */
export type Decided = { admission: Admission; record: Draft | null; now: Micros };

// One at a time, or records that wait for the lock would take every connection.
const lines = new WeakMap<Queries, Promise<unknown>>();

/**
 * The question is asked again under the lock, so that the recorded answer is true at its own position. If the lock
 * is not to be had soon, the answer goes first, and its record follows with the time at which it was given.
 */
export async function answerOnRecord(
  db: Database,
  project: string,
  sender: Sender,
  ask: (view?: View) => Promise<Decided>,
  first: Decided,
): Promise<Decided> {
  let given: Decided | undefined;
  let hasLock = false;
  const recorded = inLine(db, project, async (open) => {
    hasLock = true;
    given ??= await ask(open);
    const { record, now } = given;
    const isNew = record?.id && (await open.store(project).findEntryIds([record.id])).size === 0;
    if (isNew) await open.append(project, sender, [{ ...record, occurredAt: Math.min(now, open.watermark) }]);
    return given;
  });
  const wasLending = isLending(db);
  const isBulk = wasLending || isPlanning(db);
  const waited = setTimeout(PATIENCE_MS[isBulk ? "behindOwnBulk" : "otherwise"], undefined, { ref: false });
  await Promise.race([recorded, waited]);
  if (hasLock) return recorded;
  // While one commit holds the only connection, nothing can have changed the answer.
  const latest = db.embedded && wasLending && isLending(db) ? first : await borrowing(db, ask);
  if (hasLock) return recorded;
  given = latest;
  recorded.catch((error) => console.error(error));
  return latest;
}

async function inLine<Result>(
  db: Database,
  project: string,
  work: (open: Commit) => Promise<Result>,
): Promise<Result> {
  await afterPlans(db, [project]);
  const result = Promise.allSettled([lines.get(db.queries)]).then(() => commit(db, work));
  lines.set(db.queries, result);
  return result;
}
