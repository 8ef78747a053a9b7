import { existsSync, lstatSync } from "node:fs";
import { lutimes, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { LOCAL_FOLDER } from "@/server/integrations/formats/goal-files";
import { GitError, splitList } from "@/server/integrations/git/git";
import { DEPENDENCY_FOLDERS } from "@/server/runner/conventions";
import type { Scratch } from "./clone";
import { updateSubmodules } from "./submodules";

/** `commit` is what tests that ask git are told. */
export type Tree = { id: string; commit: string };

const FEW_FILES = 50;

/** Makes the clone's files those of the tree, whatever the run before did to them. */
export async function checkOut(scratch: Scratch, tree: Tree): Promise<void> {
  const files = await scratch.listTree(tree.id);
  const isFirst = !existsSync(scratch.gitPath("index"));
  const differing = isFirst ? [] : await listDifferences(scratch, tree);
  const written = differing.filter((path) => files.has(path));
  if (isFirst || written.length > FEW_FILES || written.length < differing.length) {
    await scratch.git(["read-tree", "--reset", "-u", tree.id]);
  } else if (written.length > 0) {
    // The same, without looking at every other file again.
    await scratch.git(["restore", `--source=${tree.id}`, "--staged", "--worktree", "--", ...written]);
  }
  await writeFile(scratch.gitPath("HEAD"), `${tree.commit}\n`);

  // Git can exit with 0 when it could not fetch a file of a partial clone.
  const isMissing = (path: string): boolean =>
    !lstatSync(join(scratch.workTree, path), { throwIfNoEntry: false });
  const missing = (isFirst ? [...files.keys()] : written).find(isMissing);
  if (missing) throw new GitError(`git could not read ${missing}. Run \`git fetch\`, and try again.`);
  await Promise.all([
    stamp(scratch, written),
    // What was built from a file that is gone would never be built again, and would go on running.
    removeLeftovers(scratch, { ignoredToo: written.length < differing.length }),
  ]);
  await updateSubmodules(scratch, files);
}

/** The paths that are in no tree. A folder with nothing tracked in it stands for all that it holds. */
export async function listLeftovers(
  scratch: Scratch,
  { ignoredToo }: { ignoredToo: boolean },
): Promise<string[]> {
  const args = ["ls-files", "-z", "--others", "--directory", ...(ignoredToo ? [] : ["--exclude-standard"])];
  return splitList(await scratch.git(args)).map((path) => path.replace(/\/$/, ""));
}

/** Spares installed dependencies, what a setup made, and caches that say that they are one. */
export async function removeLeftovers(scratch: Scratch, which: { ignoredToo: boolean }): Promise<void> {
  const { setups, copied } = scratch.state;
  const made = Object.values(setups).flatMap((setup) => setup.made);
  const spared = new Set([LOCAL_FOLDER, ".evidence", ...made, ...Object.keys(copied)]);
  for (const path of await listLeftovers(scratch, which)) {
    const place = join(scratch.workTree, path);
    const isSpared = spared.has(path) || DEPENDENCY_FOLDERS.includes(basename(path));
    if (!isSpared && !existsSync(join(place, "CACHEDIR.TAG")))
      await rm(place, { recursive: true, force: true });
  }
}

async function listDifferences(scratch: Scratch, { id }: Tree): Promise<string[]> {
  return splitList(await scratch.git(["diff-index", "-z", "--name-only", "--ignore-submodules=dirty", id]));
}

/**
 * Python's bytecode cache and some build tools go by whole seconds, and two trees can be put here within
 * one. So each time the files that were written get a later second than anything before.
 */
async function stamp(scratch: Scratch, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const second = Math.max(Math.floor(Date.now() / 1000), scratch.state.stamp) + 1;
  scratch.state.stamp = second;
  await scratch.saveState();
  const stampOne = (path: string): Promise<void> => lutimes(join(scratch.workTree, path), second, second);
  await Promise.all(paths.map(stampOne));
  await scratch.git(["add", "--refresh", "--", ...(paths.length > FEW_FILES ? ["."] : paths)]);
}
