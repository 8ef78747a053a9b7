import { isDeepStrictEqual } from "node:util";
import type { ProjectPolicy } from "@/db/schema/autonomy";
import type { Policy } from "@/server/contract/policy";
import type { Dimensions } from "@/server/contract/records/attempt";
import { nameModel, withUsualNames } from "@/server/contract/spellings";
import type { Entry } from "@/server/rules/entry";
import type { Store } from "@/server/rules/store";
import { UNRECORDED_POLICY } from "@/server/rules/versions";

type PolicyEntry = Entry<"rules.adopted" | "policy.updated" | "autonomy.capped" | "autonomy.uncapped">;

/** Of a project whose ledger names no rules and no policy. */
export function defaultPolicy(project: string): ProjectPolicy {
  return { id: project, project, version: 1, rules: 1, policy: UNRECORDED_POLICY, caps: [], entry: null };
}

export async function loadPolicy(store: Store): Promise<ProjectPolicy> {
  return (await store.get("policies", [store.project])).get(store.project) ?? defaultPolicy(store.project);
}

export function evolvePolicy(current: ProjectPolicy, entry: PolicyEntry): ProjectPolicy {
  if (entry.type === "rules.adopted")
    return { ...current, rules: entry.body.version, policy: entry.body.policy };
  if (entry.type === "policy.updated") {
    return { ...current, version: current.version + 1, policy: entry.body.policy, entry: entry.id };
  }
  const others = current.caps.filter(({ match }) => !isDeepStrictEqual(match, entry.body.match));
  if (entry.type === "autonomy.uncapped") return { ...current, caps: others };
  return { ...current, caps: [...others, { ...entry.body, entry: entry.id, by: entry.sender.name }] };
}

export function findBucket({ modelBuckets }: Policy, model: string | null): string | null {
  if (model === null) return null;
  const bucket =
    modelBuckets.find(({ models }) => models.includes(model)) ??
    modelBuckets.find(({ models }) => models.map(nameModel).includes(nameModel(model)));
  return bucket?.name ?? null;
}

/** The cohort that these dimensions have if their spelling has one already, and the one that they have otherwise. */
export function placeCohort(
  policy: Policy,
  dimensions: Dimensions,
): { asSpelled: Dimensions; usual: Dimensions } {
  const bucket = findBucket(policy, dimensions.model);
  const inBucket = (each: Dimensions): Dimensions => ({ ...each, model: bucket ?? each.model });
  return { asSpelled: inBucket(dimensions), usual: inBucket(withUsualNames(dimensions)) };
}
