import type { Observation } from "@/db/schema/sentinel";
import { NOT_SET_UP } from "@/server/contract/records/proof";
import { goalName } from "@/server/contract/wording";
import { STATE_REASONS } from "@/server/rules/proofs/summary";
import type { Detector } from "@/server/rules/sentinel/detector";
import { aboutGoal } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const runnerFailure: Detector<Subjects["goal"]> = {
  name: "runner_failure",
  section: "blocked",
  detect({ definition, status, standing: { current } }): Observation | null {
    if (!definition || status !== "enabled") return null;
    if (current?.result !== "runner_failure" && current?.result !== "blocked") return null;
    return {
      ...aboutGoal(definition),
      severity: "medium",
      title: `${goalName(definition.title)} ${current.detail?.startsWith(NOT_SET_UP) ? "is not set up" : "could not be run"}`,
      reason: STATE_REASONS[current.result],
      detail: current.detail,
      evidence: current.evidence,
    };
  },
};
