import { setTimeout } from "node:timers/promises";
import { type Database, rootMessage } from "@/db/database";
import { narrowBreaks } from "@/server/jobs/goals/bisect";
import { queueLandings } from "@/server/jobs/goals/landings";
import { probeRoom } from "@/server/ledger/room";
import { type FolderReader, readDueFolders } from "./folders";
import { failAbandoned, runNext } from "./goals/runner";
import { queueProofs, queueVerifications } from "./goals/schedule";
import { syncRepositories } from "./goals/sync";
import {
  deliverNext,
  doubtAbandoned,
  listWaiting,
  queueNotifications,
  TIMEOUT_MS,
} from "./notifications/notify";
import { queueReports } from "./notifications/weekly";
import { forgetDone } from "./queue";
import { sweepDue } from "./sweep";

const SWEEP_POLL_MS = 5_000;
const QUEUE_POLL_MS = 1_000;

export type Worker = { stop(): Promise<void> };

export function startWorker(db: Database, readFolder: FolderReader): Worker {
  const stopping = new AbortController();
  const { signal } = stopping;
  // Apart, so that a long run or a slow receiver holds up nothing else.
  const loops = [
    repeat(() => sweepDue(db), SWEEP_POLL_MS, signal),
    repeat(() => tidyJobs(db), SWEEP_POLL_MS, signal),
    repeat(() => probeRoom(db), SWEEP_POLL_MS, signal),
    repeat(() => readRepositories(db), QUEUE_POLL_MS, signal),
    repeat(() => readDueFolders(db, readFolder), QUEUE_POLL_MS, signal),
    repeat(() => queueProofs(db), QUEUE_POLL_MS, signal),
    repeat(() => queueNotifications(db), QUEUE_POLL_MS, signal),
    repeat(() => queueReports(db), QUEUE_POLL_MS, signal),
    repeat(() => drain(() => runNext(db, signal), signal), QUEUE_POLL_MS, signal),
    deliverApart(db, signal),
  ];
  return {
    async stop(): Promise<void> {
      stopping.abort();
      await Promise.all(loops);
    },
  };
}

export async function readRepositories(db: Database): Promise<void> {
  for (const repository of await syncRepositories(db)) {
    await queueVerifications(db, repository);
    if (repository.problem) continue;
    // One repository's fault must not keep the others from being read.
    await Promise.all([narrowBreaks(db, repository), queueLandings(db, repository)]).catch((error) =>
      console.error(error),
    );
  }
}

export async function tidyJobs(db: Database): Promise<void> {
  await failAbandoned(db);
  await doubtAbandoned(db);
  await forgetDone(db);
}

/** Each webhook gets one message at a time, and none waits for another's receiver. */
export async function deliverApart(db: Database, signal: AbortSignal): Promise<void> {
  const sending = new Map<string, Promise<unknown>>();
  const begin = async (): Promise<void> => {
    for (const webhook of await listWaiting(db)) {
      if (sending.has(webhook)) continue;
      const done = drain(() => deliverNext(db, TIMEOUT_MS, webhook), signal).catch((error) =>
        console.error(error),
      );
      sending.set(
        webhook,
        done.finally(() => sending.delete(webhook)),
      );
    }
  };
  await repeat(begin, QUEUE_POLL_MS, signal);
  await Promise.all(sending.values());
}

export async function drain(next: () => Promise<boolean>, signal?: AbortSignal): Promise<void> {
  while (!signal?.aborted && (await next()));
}

/** A step that fails, as when the database is away, is tried again on the next round, and logged once. */
async function repeat(step: () => Promise<void>, pauseMs: number, signal: AbortSignal): Promise<void> {
  let lastFault: string | undefined;
  while (!signal.aborted) {
    try {
      await step();
      lastFault = undefined;
    } catch (error) {
      if (rootMessage(error) !== lastFault) console.error(error);
      lastFault = rootMessage(error);
    }
    await setTimeout(pauseMs, undefined, { signal }).catch(() => undefined);
  }
}
