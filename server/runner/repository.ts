import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { glob } from "tinyglobby";
import { type ChangedFiles, fitChangedFiles } from "@/server/contract/changed-files";
import type { GoalFile } from "@/server/contract/jobs";
import { GOALS_FOLDER, isGoalFile, readGoalFiles } from "@/server/integrations/formats/goal-files";
import { git, gitList, readCommit, resolveHash, runGit } from "@/server/integrations/git/git";
import { formatTime, SECOND } from "@/server/lib/time";

export type CommitFacts = {
  commit: string;
  parent: string | null;
  commitTime: string;
} & ChangedFiles;

export async function commitFacts(folder: string, commit: string): Promise<CommitFacts> {
  const { parent = null, seconds, changedFiles } = await readCommit(folder, commit);
  // Git takes any date, and a record does not.
  const time = Math.min(Math.max(0, seconds * SECOND), Date.now() * 1000);
  return {
    commit,
    parent,
    commitTime: formatTime(time),
    ...fitChangedFiles(changedFiles),
  };
}

export async function goalsAt(folder: string, commit: string): Promise<GoalFile[]> {
  const paths = await gitList(
    folder,
    "ls-tree",
    "--full-tree",
    "--name-only",
    "-z",
    commit,
    `${GOALS_FOLDER}/`,
  );
  const files = [];
  for (const path of paths.filter(isGoalFile)) {
    files.push({ path, bytes: await runGit(folder, ["cat-file", "blob", `${commit}:${path}`]) });
  }
  return readGoalFiles(files);
}

export async function goalsOnDisk(root: string): Promise<GoalFile[]> {
  const paths = await glob(`${GOALS_FOLDER}/*.[jJ][sS][oO][nN]`, { cwd: root });
  const files = paths.sort().map(async (path) => ({ path, bytes: await readFile(join(root, path)) }));
  return readGoalFiles(await Promise.all(files));
}

/** The commits after one and before another on the first-parent line, oldest first. None if it does not lead back. */
export async function commitsBetween(folder: string, from: string, to: string): Promise<string[]> {
  const [start, end] = [await resolveHash(folder, from), await resolveHash(folder, to)];
  if (!start || !end) return [];
  const line = (
    await git(folder, "rev-list", "--first-parent", "--reverse", end, "--not", `${start}^@`)
  ).split("\n");
  return line[0] === start ? line.slice(1, -1) : [];
}
