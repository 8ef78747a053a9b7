import { setTimeout } from "node:timers/promises";
import type { Database } from "@/db/database";
import { sweepDue } from "./sweep";

const SWEEP_POLL_MS = 5_000;

export type Worker = { stop(): Promise<void> };

export function startWorker(db: Database): Worker {
  const stopping = new AbortController();
  const loops = [repeat(() => sweepDue(db), SWEEP_POLL_MS, stopping.signal)];
  return {
    async stop(): Promise<void> {
      stopping.abort();
      await Promise.all(loops);
    },
  };
}

/** A step that fails, as when the database is away, is tried again on the next round. */
async function repeat(step: () => Promise<void>, pauseMs: number, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await step().catch((error) => console.error(error));
    await setTimeout(pauseMs, undefined, { signal }).catch(() => undefined);
  }
}
