import { randomUUID } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import { interruptible } from "@/cli/interrupt";
import { knownGoal } from "@/cli/known";
import { warn } from "@/cli/output";
import type { Client } from "@/client";
import type { GoalFile } from "@/server/evidence/jobs";
import { type GoalRun, runGoal } from "@/server/runner/prove";
import { goalsOnDisk } from "@/server/runner/repository";
import { type Checked, goalsFor } from "@/server/runner/verification";

const LINES_SHOWN = 20;

type Unchecked = Omit<Checked, "run">;

/** Read before the agent starts, so that it cannot rewrite what it is judged by. */
export async function goalsToCheck(
  client: Client,
  project: string,
  root: string,
  capability: string,
  failingHere: string[],
): Promise<Unchecked[]> {
  const goals = [];
  for (const goal of goalsFor(capability, await goalsOnDisk(root))) {
    const known = await knownGoal(client, project, goal.key);
    if (!known || known.status === "enabled")
      goals.push({ goal, alreadyFailing: Boolean(known?.firstFailing) || failingHere.includes(goal.key) });
  }
  return goals;
}

export function runGoals(goals: Unchecked[], cwd: string): Promise<Checked[]> {
  return interruptible(async (signal) => {
    const checked = [];
    for (const each of goals) checked.push({ ...each, run: await runHere(each.goal, cwd, signal) });
    return checked;
  });
}

export async function runHere(goal: GoalFile, cwd: string, signal: AbortSignal): Promise<GoalRun> {
  warn(`Running ${goal.key}: ${goal.command.join(" ")}`);
  const run = await runGoal(goal, { cwd, run: randomUUID(), signal });
  if (run.result !== "passed" && run.payload) {
    const lines = stripVTControlCharacters(run.payload).trimEnd().split(/\r?\n/);
    warn(...lines.slice(-LINES_SHOWN).map((line) => `  ${line.slice(0, 300)}`));
  }
  return run;
}
