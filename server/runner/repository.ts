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

/**
 * The commit halfway along the first-parent line between two others. Null when there is none, or when
 * commit times do not rise along that line: a proof of it would then be put in the wrong place.
 */
export async function commitBetween(folder: string, from: string, to: string): Promise<string | null> {
  const [start, end] = [await resolveHash(folder, from), await resolveHash(folder, to)];
  if (!start || !end) return null;
  const listed = await git(folder, "rev-list", "--first-parent", "--timestamp", end, "--not", `${start}^@`);
  const line = listed.split("\n").map((row) => row.split(" "));
  const rising = line.every(([seconds], at) => at === 0 || Number(seconds) < Number(line[at - 1]?.[0]));
  return rising && line.length > 2 && line.at(-1)?.[1] === start
    ? (line[line.length >> 1]?.[1] ?? null)
    : null;
}
