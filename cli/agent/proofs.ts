import { isAsRegistered, proveGoals, type Subject, subjectIn } from "@/cli/goals/prove";
import { warn } from "@/cli/output";
import type { Client } from "@/client";
import type { Checked } from "@/server/runner/verification";
import { type Baseline, type Changes, leftUncommitted } from "./changes";
import { defaultBranch } from "./checkout";

/** The agent's last commit, if the work tree is just that. */
export async function committedWork(
  root: string,
  baseline: Baseline,
  { commits }: Changes,
): Promise<Subject | null> {
  if (commits.length === 0 || (await leftUncommitted(root, baseline))) return null;
  const subject = await subjectIn(root, await defaultBranch(root));
  return subject.commit === commits.at(-1) ? subject : null;
}

/** Otherwise a goal would stand as passing on a branch that was just seen broken, and the next agent would be blamed. */
export async function recordProofs(
  client: Client,
  project: string,
  checked: Checked[],
  subject: Subject,
  root: string,
): Promise<void> {
  try {
    const goals = [];
    for (const { goal } of checked)
      if (await isAsRegistered(client, project, goal, subject.branch)) goals.push(goal);
    const made = new Map(checked.map(({ goal, run }) => [goal, run]));
    await proveGoals(client, project, goals, subject, root, made);
  } catch (error) {
    warn(`warning: ${(error as Error).message} \`ewb prove\` records what these runs say of the goals.`);
  }
}
