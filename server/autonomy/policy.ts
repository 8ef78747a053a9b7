import type { ProjectPolicy } from "@/db/schema/autonomy";
import type { Dimensions } from "@/server/evidence/attempt";
import { DEFAULT_POLICY, type Policy } from "@/server/evidence/policy";

export function defaultPolicy(project: string): ProjectPolicy {
  return { id: project, project, version: 1, policy: DEFAULT_POLICY, caps: [], entry: null };
}

export function bucketOf({ modelBuckets }: Policy, model: string | null): string | null {
  return modelBuckets.find(({ models }) => model !== null && models.includes(model))?.name ?? null;
}

/** The cohort that these dimensions fall in under this policy. */
export function bucketed(policy: Policy, dimensions: Dimensions): Dimensions {
  return { ...dimensions, model: bucketOf(policy, dimensions.model) ?? dimensions.model };
}
