import type { Observation } from "@/db/schema/sentinel";
import { goalName } from "@/server/contract/wording";
import { isStale } from "@/server/rules/proofs/summary";
import type { Detector } from "@/server/rules/sentinel/detector";
import { aboutGoal } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const proofStale: Detector<Subjects["goal"]> = {
  name: "proof_stale",
  section: "stale",
  detect(goal, now): Observation | null {
    const { definition, status, standing } = goal;
    if (!definition || status !== "enabled" || !isStale(goal, now)) return null;
    return {
      ...aboutGoal(definition),
      severity: "medium",
      title: `${goalName(definition.title)} has no fresh proof`,
      reason: "proof_stale",
      detail: null,
      evidence: standing.current?.evidence ?? [],
    };
  },
};
