// What the observations of several detectors have in common.

import type { Cause, MissionRow } from "@/db/schema/missions";
import type { GoalDefinition } from "@/db/schema/proofs";
import type { Cohort } from "@/db/schema/reliability";
import type { Context, Observation } from "@/db/schema/sentinel";
import { distinct } from "@/server/lib/collections";
import { DAY, type Micros } from "@/server/lib/time";

const CAUSES_SHOWN = 5;
// Work that has lain this long was abandoned, and Attention must be able to empty.
const ABANDONED_AFTER = 30 * DAY;

export function cohortContext({ id, dimensions: { resource, capability, agent, model } }: Cohort): Context {
  return { cohortId: id, resource, capability, agent, model };
}

export function aboutGoal({
  version,
  resource,
  capability,
  mission,
}: GoalDefinition): Pick<Observation, "causes" | "context" | "covers"> {
  return { causes: [`version ${version}`], context: { resource, capability, mission }, covers: null };
}

/** One finding a mission, with each of its causes. */
export function aboutMission(
  { key, resource }: MissionRow,
  causes: Cause[],
): Omit<Observation, "severity" | "title" | "reason"> {
  const shown = causes.slice(0, CAUSES_SHOWN);
  const more = causes.length - shown.length;
  return {
    detail: `${shown.map(({ text }) => text.replace(/\.$/, "")).join("; ")}${more > 0 ? `; and ${more} more` : ""}.`,
    causes: distinct(causes.map((cause) => cause.key)),
    evidence: distinct(shown.map(({ entry }) => entry)),
    context: { mission: key, resource },
    covers: null,
  };
}

export function isOverdue(since: Micros, patience: Micros, now: Micros): boolean {
  return now - since > patience && now - since <= ABANDONED_AFTER;
}
