import { existsSync, lstatSync } from "node:fs";
import { copyFile, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "@/server/evidence/problem";
import { git, splitList } from "@/server/runner/git";
import type { Scratch, TreeFiles } from "@/server/runner/scratch/clone";
import { findVirtualEnvironments } from "@/server/runner/scratch/dependencies";

// Left by installing and testing. A repository that does not ignore them did not change by them.
const NEVER_A_CHANGE = ["node_modules", "__pycache__", ".pytest_cache"];

/** Writes the work tree as it stands into a tree, by way of a copy of its index. */
export async function snapshotWorkTree(scratch: Scratch): Promise<string> {
  const { root } = scratch.options;
  const on = { workTree: root, index: await freshIndex(scratch) };
  const original = await git(root, "rev-parse", "--path-format=absolute", "--git-path", "index");
  if (existsSync(original)) {
    const { atime, mtimeMs } = await stat(original);
    await copyFile(original, on.index);
    // Git compares the content of any file that is no older than its index, so the copy must not look newer.
    await utimes(on.index, atime, Math.floor(mtimeMs / 1000));
  }
  const update = async (options: string[], paths: string[]): Promise<void> => {
    if (paths.length > 0)
      await scratch.git(["update-index", ...options, "-z", "--stdin"], { ...on, input: paths.join("\0") });
  };

  // Git looks away from a file with one of these marks. Only in a sparse checkout is a missing one no change.
  const marked = splitList(await scratch.git(["ls-files", "-z", "-v"], on)).filter((line) =>
    /^[a-zS]/.test(line),
  );
  const hidden = marked.filter(
    (line) => /^[^sS]/.test(line) || lstatSync(join(root, line.slice(2)), { throwIfNoEntry: false }),
  );
  for (const option of ["--no-assume-unchanged", "--no-skip-worktree"])
    await update(
      [option],
      hidden.map((line) => line.slice(2)),
    );

  const excluded = [...NEVER_A_CHANGE, ...findVirtualEnvironments(root).map((folder) => `/${folder}`)];
  const listing = [
    "ls-files",
    "-z",
    "--modified",
    "--others",
    "--exclude-standard",
    ...excluded.map((each) => `--exclude=${each}`),
  ];
  // A path that ends in a slash is another repository, such as an agent's work tree.
  const changed = splitList(await scratch.git(listing, on)).filter((path) => !path.endsWith("/"));
  await update(["--add", "--remove", "--replace"], changed);
  if (existsSync(join(root, ".gitmodules"))) await refuseEditedSubmodules(root);
  return writeTree(scratch, on);
}

/** A tree with the given paths as another tree has them. */
export async function mixTrees(
  scratch: Scratch,
  tree: string,
  paths: string[],
  from: TreeFiles,
): Promise<string> {
  const on = { index: await freshIndex(scratch) };
  await scratch.git(["read-tree", tree], on);
  const gone = { mode: "0", id: "0".repeat(tree.length) };
  const entries = paths.map((path) => {
    const { mode, id } = from.get(path) ?? gone;
    return `${mode} ${id}\t${path}\0`;
  });
  await scratch.git(["update-index", "-z", "--index-info"], { ...on, input: entries.join("") });
  return writeTree(scratch, on);
}

export function listChangedPaths(before: TreeFiles, after: TreeFiles): string[] {
  const differs = (path: string): boolean =>
    before.get(path)?.id !== after.get(path)?.id || before.get(path)?.mode !== after.get(path)?.mode;
  return [...new Set([...before.keys(), ...after.keys()])].filter(differs).sort();
}

export function readBlob(scratch: Scratch, files: TreeFiles, path: string): Promise<Buffer> {
  return scratch.git(["cat-file", "blob", files.get(path)?.id ?? ""]);
}

async function refuseEditedSubmodules(root: string): Promise<void> {
  const status = await git(
    root,
    "status",
    "--porcelain=v2",
    "--untracked-files=no",
    "--ignore-submodules=untracked",
  );
  const path = /^1 \S+ S.M.(?: \S+){5} (.*)$/m.exec(status)?.[1];
  if (path)
    throw new Problem(
      "invalid_input",
      `The submodule ${path} has uncommitted changes. Commit or stash them there, then check again.`,
    );
}

async function freshIndex(scratch: Scratch): Promise<string> {
  const index = scratch.gitPath("draft-index");
  for (const path of [index, `${index}.lock`]) await rm(path, { force: true });
  return index;
}

async function writeTree(scratch: Scratch, on: { index: string }): Promise<string> {
  // A partial clone need not fetch the files to name them.
  return (await scratch.git(["write-tree", "--missing-ok"], on)).toString().trim();
}
