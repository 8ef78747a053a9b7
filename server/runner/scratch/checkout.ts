import { existsSync } from "node:fs";
import { lutimes, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { DEPENDENCY_FOLDERS } from "@/server/runner/conventions";
import { GitError, splitList } from "@/server/runner/git";
import { LOCAL_FOLDER } from "@/server/sources/goal-files";
import type { Scratch } from "./clone";
import { updateSubmodules } from "./submodules";

/** `commit` is what tests that ask git are told. */
export type Tree = { id: string; commit: string };

/** Makes the clone's files those of the tree, whatever the run before did to them. */
export async function checkOut(scratch: Scratch, tree: Tree): Promise<void> {
  const differing = await listDifferences(scratch, tree);
  await scratch.git(["read-tree", "--reset", "-u", tree.id]);
  await writeFile(scratch.gitPath("HEAD"), `${tree.commit}\n`);
  const written = differing.filter(({ isGone }) => !isGone).map(({ path }) => path);
  await stamp(scratch, written);

  // Git can exit with 0 when it could not fetch a file of a partial clone.
  const [missing] = splitList(await scratch.git(["ls-files", "-z", "--deleted"]));
  if (missing) throw new GitError(`git could not read ${missing}. Run \`git fetch\`, and try again.`);
  // What was built from a file that is gone would never be built again, and would go on running.
  await removeLeftovers(scratch, { ignoredToo: written.length < differing.length });
  await updateSubmodules(scratch, await scratch.listTree(tree.id));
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

async function listDifferences(scratch: Scratch, { id }: Tree): Promise<{ path: string; isGone: boolean }[]> {
  if (!existsSync(scratch.gitPath("index"))) return [];
  const fields = splitList(
    await scratch.git(["diff-index", "-z", "--name-status", "--ignore-submodules", id]),
  );
  return fields.flatMap((path, at) => (at % 2 === 1 ? { path, isGone: fields[at - 1] === "A" } : []));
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
  await Promise.allSettled(paths.map(stampOne));
  await scratch.git(["update-index", "-q", "--ignore-submodules", "--refresh"]);
}
