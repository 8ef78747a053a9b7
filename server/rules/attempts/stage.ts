import { about } from "@/server/rules/entry";
import type { Step } from "@/server/rules/step";
import { attemptOf } from "./attempt";
import { decideGoalChecks } from "./goal-checks";

export async function attempts(step: Step): Promise<void> {
  await step.derive("attempts", about(step.entries, "att"), attemptOf);
  await step.derive("attempts", await step.decide(() => decideGoalChecks(step)), attemptOf);
}
