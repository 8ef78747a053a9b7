import type { GoalDefinition } from "@/db/schema/proofs";
import type { Observation } from "@/db/schema/sentinel";

/** What the findings about a goal have in common. */
export function aboutGoal({
  version,
  resource,
  capability,
  mission,
}: GoalDefinition): Pick<Observation, "causes" | "context" | "covers"> {
  return { causes: [`version ${version}`], context: { resource, capability, mission }, covers: null };
}
