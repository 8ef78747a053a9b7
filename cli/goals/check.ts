import { randomUUID } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import { interruptible } from "@/cli/interrupt";
import { hasEverRun, knownGoal } from "@/cli/known";
import { warn } from "@/cli/output";
import type { Client } from "@/client";
import type { GoalFile } from "@/server/contract/jobs";
import { type GoalRun, runGoal } from "@/server/runner/prove";
import type { Checked } from "@/server/runner/verification";

const LINES_SHOWN = 20;

export type Unchecked = Omit<Checked, "run"> & { hasRunBefore: boolean };

/** Runs a goal in some place. */
export type Execute = (goal: GoalFile, signal: AbortSignal, hasRunBefore: boolean) => Promise<GoalRun>;

export function inFolder(cwd: string): Execute {
  return (goal, signal, hasRunBefore) => runGoal(goal, { cwd, run: randomUUID(), signal }, hasRunBefore);
}

/** Those that are not disabled. */
export async function goalsToCheck(client: Client, project: string, files: GoalFile[]): Promise<Unchecked[]> {
  const goals = [];
  for (const goal of files) {
    const known = await knownGoal(client, project, goal.key);
    if (known && known.status !== "enabled") continue;
    goals.push({
      goal,
      alreadyFailing: Boolean(known?.firstFailing),
      // Only an earlier run can show that the tests did not start before the agent came, either.
      hasRunBefore: !known?.current || (await hasEverRun(client, project, goal.key)),
    });
  }
  return goals;
}

export function runGoals(goals: Unchecked[], cwd: string): Promise<Checked[]> {
  return interruptible(async (signal) => {
    const checked = [];
    for (const { hasRunBefore, ...each } of goals)
      checked.push({ ...each, run: await runAndShow(each.goal, inFolder(cwd), signal, hasRunBefore) });
    return checked;
  });
}

export async function runAndShow(
  goal: GoalFile,
  execute: Execute,
  signal: AbortSignal,
  hasRunBefore: boolean,
): Promise<GoalRun> {
  warn(`Running ${goal.key}: ${goal.command.join(" ")}`);
  const run = await execute(goal, signal, hasRunBefore);
  if (run.result !== "passed" && run.payload) {
    const lines = stripVTControlCharacters(run.payload).trimEnd().split(/\r?\n/);
    warn(...lines.slice(-LINES_SHOWN).map((line) => `  ${line.slice(0, 300)}`));
  }
  return run;
}
