import { aboutKind } from "@/server/rules/entry";
import type { Step } from "@/server/rules/step";
import { deriveAttempt } from "./attempt";
import { yieldToFirstHand } from "./first-hand";
import { decideGoalChecks } from "./goal-checks";

export async function attempts(step: Step): Promise<void> {
  await step.derive("attempts", aboutKind(step.entries, "att"), deriveAttempt);
  await step.derive("attempts", await step.decide(() => yieldToFirstHand(step)), deriveAttempt);
  await step.derive("attempts", await step.decide(() => decideGoalChecks(step)), deriveAttempt);
}
