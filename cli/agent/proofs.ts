import { randomUUID } from "node:crypto";
import { inFolder } from "@/cli/goals/check";
import { isAsRegistered, proveGoals, type Subject, subjectIn } from "@/cli/goals/prove";
import { knownGoal, unlessUnseen } from "@/cli/known";
import { warn } from "@/cli/output";
import { isOnThisMachine } from "@/cli/settings";
import type { Client } from "@/client";
import type { GoalFile } from "@/server/contract/jobs";
import { resolveCommit } from "@/server/integrations/git/git";
import { defaultBranch } from "./checkout";
import type { Verified } from "./verify";
import type { Work } from "./work";

/** The agent's last commit. It is `whole` if the work tree is just that, so that a run there proves it. */
export type Committed = { root: string; subject: Subject; whole: boolean };

export async function committedWork({ root, commits, left }: Work): Promise<Committed | null> {
  if (commits.length === 0) return null;
  const subject = await subjectIn(root, await defaultBranch(root));
  return { root, subject, whole: subject.commit === commits.at(-1) && left.files.length === 0 };
}

/** Otherwise a goal would stand as passing on a branch that was just seen broken, and the next agent would be blamed. */
export async function recordProofs(
  client: Client,
  project: string,
  goals: GoalFile[],
  { runs, failing }: Pick<Verified, "runs" | "failing">,
  { root, subject, whole }: Committed,
): Promise<void> {
  if (!(await speaksForBranch(client.url, root, subject))) return;
  try {
    const own = [];
    for (const goal of goals) if (await isAsRegistered(client, project, goal, subject.branch)) own.push(goal);
    if (whole) await proveGoals(client, project, own, subject, inFolder(root), runs);
    for (const goal of own.filter((each) => failing.includes(each))) {
      if (whole) continue;
      const next = (await askRunner(client, project, goal))
        ? "The runner is asked for one."
        : "Commit or remove the rest, then run `ewb prove`.";
      warn(
        `warning: the work tree is not just the last commit, so this is no proof that ${goal.key} fails on ${subject.branch}. ${next}`,
      );
    }
  } catch (error) {
    warn(`warning: ${(error as Error).message} \`ewb prove\` records what these runs say of the goals.`);
  }
}

/** One developer's unpushed commit must neither fail a team's goal nor pass it. */
export async function speaksForBranch(
  url: string,
  root: string,
  { branch, commit }: Subject,
): Promise<boolean> {
  return isOnThisMachine(url) || commit === (await resolveCommit(root, `refs/remotes/origin/${branch}`));
}

/** False where the runner lacks the goal, or the caller is no operator. */
async function askRunner(client: Client, project: string, { key }: GoalFile): Promise<boolean> {
  const goal = await knownGoal(client, project, key);
  if (!goal || goal.schedule.state === "external") return false;
  const request = { requestId: randomUUID(), subject: goal.id, expectedRevision: goal.revision };
  const reason = "It failed after an agent's commit";
  return (
    (await unlessUnseen(client.act({ ...request, action: "proof.request", reason })))?.state === "confirmed"
  );
}
