import { Cron } from "croner";
import type { GoalDefinition, Proof } from "@/db/schema/proofs";
import type { GoalRecord } from "@/server/contract/records/proof";
import { sortBy } from "@/server/lib/collections";
import { DAY, type Micros, parseDuration } from "@/server/lib/time";
import { type Entry, ofType, unretracted } from "@/server/rules/entry";

const FRESH_FOR_DEFAULT = 7 * DAY;
// Enough occurrences of a working-hours cadence to span a weekend.
const OCCURRENCES_SAMPLED = 200;

/** A goal's versions, lowest first. */
export function listDefinitions(history: Entry[]): GoalDefinition[] {
  return sortBy(ofType(unretracted(history), "goal"), ({ body }) => [body.version]).map(({ id, body }) => ({
    entry: id,
    ...pickContent(body),
    freshFor: computeFreshFor(body),
  }));
}

/** What must not differ between two records of one version. */
export function pickContent(goal: Omit<GoalRecord, "payload">): Omit<GoalDefinition, "entry" | "freshFor"> {
  return {
    version: goal.version,
    title: goal.title ?? goal.key,
    severity: goal.severity,
    resource: goal.resource ?? null,
    branch: goal.branch ?? null,
    capability: goal.capability ?? null,
    mission: goal.mission ?? null,
    cadence: goal.cadence ?? null,
    protect: goal.protect ?? [],
  };
}

function computeFreshFor({ freshFor, cadence }: Pick<GoalRecord, "freshFor" | "cadence">): Micros {
  return parseDuration(freshFor ?? "") ?? (cadence ? 2 * longestWait(cadence) : FRESH_FOR_DEFAULT);
}

// Working one out takes tens of milliseconds, and each proof of an attempt's commit asks for it under the write lock.
const periods = new Map<string, Micros>();

/** The longest wait between two occurrences, from a fixed day, so that every replay agrees. */
function longestWait(cadence: string): Micros {
  const known = periods.get(cadence);
  if (known) return known;
  const runs = new Cron(cadence, { utcOffset: 0 }).nextRuns(
    OCCURRENCES_SAMPLED,
    new Date("2024-01-05T00:00:00Z"),
  );
  const waits = runs.slice(1).map((run, index) => (run.getTime() - Number(runs[index])) * 1000);
  const period = Math.max(0, ...waits) || DAY;
  periods.set(cadence, period);
  return period;
}

/** Proofs of other versions and branches, and pinned ones, are history. */
export function isOnLine(proof: Proof, { version, branch }: GoalDefinition): boolean {
  if (proof.retracted || proof.pinned || proof.goalVersion !== version) return false;
  return branch === null || proof.branch === null || proof.branch === branch;
}
