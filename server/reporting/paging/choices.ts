import type { SQL } from "drizzle-orm";
import { sql } from "drizzle-orm";
import { type Cohort, cohorts } from "@/db/schema/reliability";
import type { Facets } from "@/server/contract/replies/common";
import type { Filters } from "@/server/contract/requests/query";
import { nameAgent } from "@/server/contract/spellings";
import { distinct } from "@/server/lib/collections";
import { allGoals } from "@/server/reporting/proofs/item";
import { once, type Snapshot } from "@/server/reporting/snapshot";
import { loadSubjects } from "./subject-cache";

export const FILTERED_DIMENSIONS = ["resource", "capability", "agent", "model"] as const;

/** The cohorts that existed at the snapshot. Their present rows will do, since dimensions never change. */
const knownCohorts = once(async (snapshot): Promise<Cohort[]> => {
  const present = await loadSubjects({ ...snapshot, watermark: snapshot.now }, cohorts, snapshot.projects);
  return present.filter(({ knownAt }) => knownAt <= snapshot.watermark);
});

export async function cohortsFitting(snapshot: Snapshot, filters: Filters): Promise<Cohort[]> {
  return (await knownCohorts(snapshot)).filter(({ dimensions, models }) =>
    FILTERED_DIMENSIONS.every(
      (name) =>
        filters[name] === undefined ||
        dimensions[name] === filters[name] ||
        (name === "agent" && dimensions.agent === nameAgent(filters.agent ?? "")) ||
        (name === "model" && models.includes(filters.model ?? "")),
    ),
  );
}

/** For an attempt: its own model, or its cohort's bucket. */
export function ranOn(model: string | undefined): SQL | undefined {
  return model ? sql`${model} in (report->>'model', report->'cohort'->>'model')` : undefined;
}

/** What a long list can be filtered by, without counts, which would scan it. */
export async function loadChoices(
  snapshot: Snapshot,
  fixed: Record<string, readonly string[]>,
): Promise<Facets> {
  const known = await knownCohorts(snapshot);
  const goals = (await allGoals(snapshot)).filter(({ project }) => snapshot.projects.includes(project));
  const found = FILTERED_DIMENSIONS.map((name): [string, string[]] => [
    name,
    distinct([
      ...known.map(({ dimensions }) => dimensions[name]),
      ...(name === "model" ? known.flatMap(({ models }) => models) : []),
      ...(name === "resource" ? goals.map(({ definition }) => definition?.resource) : []),
    ]).sort(),
  ]);
  return Object.fromEntries(
    [...found.filter(([, values]) => values.length > 0), ...Object.entries(fixed)].map(([name, values]) => [
      name,
      values.map((value) => ({ value, count: null })),
    ]),
  );
}
