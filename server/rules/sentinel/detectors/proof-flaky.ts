import type { Observation } from "@/db/schema/sentinel";
import { goalName, shortCommit } from "@/server/contract/wording";
import type { Detector } from "@/server/rules/sentinel/detector";
import { aboutGoal } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const proofFlaky: Detector<Subjects["goal"]> = {
  name: "proof_flaky",
  section: "regression",
  detect({ definition, status, standing: { flaky } }): Observation | null {
    if (!definition || status !== "enabled" || !flaky) return null;
    return {
      ...aboutGoal(definition),
      severity: "medium",
      title: `${goalName(definition.title)} is flaky`,
      reason: "proof_flaky",
      detail: `It both passed and failed on ${shortCommit(flaky.commit)}`,
      evidence: flaky.evidence,
    };
  },
};
