import { Cron } from "croner";
import type { Micros } from "@/server/evidence/time";

// Counting is a step per occurrence, and a cadence can be as short as a second.
export const MISSED_COUNTED_MAX = 1_000;

export type Due = { occurrence: Micros; missed: number };

/** The latest occurrence after `since` that is due, and how many went by before it. */
export function dueOccurrence(cadence: string, since: Micros, now: Micros): Due | null {
  const cron = new Cron(cadence, { timezone: "UTC" });
  const after = (time: Micros): Micros => (cron.nextRun(new Date(Math.floor(time / 1000)))?.getTime() ?? Infinity) * 1000;
  let occurrence = after(since);
  if (occurrence > now) return null;
  for (let missed = 0; missed < MISSED_COUNTED_MAX; missed++) {
    const next = after(occurrence);
    if (next > now) return { occurrence, missed };
    occurrence = next;
  }
  return { occurrence: now, missed: MISSED_COUNTED_MAX };
}
