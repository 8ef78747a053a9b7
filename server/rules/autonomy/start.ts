import type { Earned, Level } from "@/db/schema/autonomy";
import type { Cohort } from "@/db/schema/reliability";
import type { Dimensions } from "@/server/contract/records/attempt";
import { byId } from "@/server/lib/collections";
import { type ProjectState, vouches } from "./authority";
import { PROBATION_LEVEL, startingLevel } from "./decide";

/**
 * Where a new cohort begins, given the levels of its agent's other cohorts.
 * It is on probation if it differs only in model, harness or config from a trusted one.
 */
export async function chooseStart(
  projectState: ProjectState,
  levels: Level[],
  loadCohorts: (ids: string[]) => Promise<Cohort[]>,
): Promise<(dimensions: Dimensions) => Earned> {
  const high = byId(levels.filter(({ decision }) => decision.level >= PROBATION_LEVEL));
  const trusted = new Set<string>();
  for (const cohort of await loadCohorts([...high.keys()])) {
    const earned = high.get(cohort.id)?.decision;
    if (earned && vouches(cohort, earned, projectState)) trusted.add(familyKey(cohort.dimensions));
  }
  return (dimensions) => startingLevel(projectState.policy, trusted.has(familyKey(dimensions)));
}

function familyKey({ resource, capability, agent }: Dimensions): string {
  return JSON.stringify([resource, capability, agent]);
}
