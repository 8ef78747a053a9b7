import { Cron } from "croner";
import type { Goal, Schedule } from "@/db/schema/proofs";
import { MINUTE, type Micros } from "@/server/lib/time";
import type { Entry } from "@/server/rules/entry";

// Counting takes a step for each occurrence, and a cadence can be as short as a second.
const MISSED_COUNTED_MAX = 1_000;
// A worker looks every second, so this much delay means that none is running, or that a run is stuck.
const OVERDUE_AFTER = MINUTE;

export type Due = { occurrence: Micros; missed: number };

export function evolveSchedule(schedule: Schedule | null, entry: Entry): Schedule | null {
  if (entry.type === "runner.assigned") {
    return entry.body.assigned ? { since: entry.position, last: null, missed: 0 } : null;
  }
  if (!schedule) return null;
  if (entry.type === "schedule.fired") {
    const { occurrence, missed } = entry.body;
    return { since: occurrence, last: { occurrence, missed }, missed: schedule.missed + missed };
  }
  // Nothing is missed while a goal is disabled, or before its version has this cadence.
  return entry.type === "goal" || entry.type === "goal.status"
    ? { ...schedule, since: entry.position }
    : schedule;
}

export function scheduleState(
  goal: Goal,
  now: Micros,
): "on_schedule" | "overdue" | "paused" | "on_request" | "external" {
  if (!goal.schedule) return "external";
  if (goal.status !== "enabled") return "paused";
  const next = nextOccurrence(goal);
  if (next === null) return "on_request";
  return now - next > OVERDUE_AFTER ? "overdue" : "on_schedule";
}

/** Null when the runner does not run this goal on a schedule. In the past when the schedule is behind. */
function nextOccurrence({ definition, status, schedule }: Goal): Micros | null {
  return definition?.cadence && schedule && status === "enabled"
    ? after(parseCadence(definition.cadence), schedule.since)
    : null;
}

/** The latest occurrence that is due, and how many went by before it. */
export function dueOccurrence(goal: Goal, now: Micros): Due | null {
  let occurrence = nextOccurrence(goal);
  if (occurrence === null || occurrence > now) return null;
  const cron = parseCadence(goal.definition?.cadence ?? "");
  for (let missed = 0; missed < MISSED_COUNTED_MAX; missed++) {
    const next = after(cron, occurrence);
    if (next === null || next > now) return { occurrence, missed };
    occurrence = next;
  }
  return { occurrence: now, missed: MISSED_COUNTED_MAX };
}

function parseCadence(cadence: string): Cron {
  return new Cron(cadence, { utcOffset: 0 });
}

function after(cron: Cron, time: Micros): Micros | null {
  const next = cron.nextRun(new Date(Math.floor(time / 1000)));
  return next && next.getTime() * 1000;
}
