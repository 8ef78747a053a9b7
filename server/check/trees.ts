import { existsSync, lstatSync } from "node:fs";
import { copyFile, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "@/server/contract/problem";
import { git, splitList } from "@/server/integrations/git/git";
import { type GitPlace, readObjectId, type Scratch, type TreeFiles } from "@/server/runner/scratch/clone";
import { findVirtualEnvironments } from "@/server/runner/scratch/dependencies";

/** A path with its new entry, or with none if it is gone. */
type Change = [path: string, entry: string | undefined];

// Left by installing and testing. A repository that does not ignore them did not change by them.
const NEVER_A_CHANGE = ["node_modules", "__pycache__", ".pytest_cache"];

/** Writes the work tree as it stands into a tree, by way of a copy of its index. Only a kept one outlasts this use of the clone. */
export async function snapshotWorkTree(scratch: Scratch, { isKept = false } = {}): Promise<string> {
  const { root } = scratch.options;
  const objects = isKept ? await scratch.keptObjects() : undefined;
  const on = { workTree: root, index: await freshIndex(scratch, "work"), objects };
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
  const listings = await Promise.all([
    scratch.git(["diff-files", "-z", "--name-only", "--ignore-submodules=dirty"], on),
    scratch.git(
      ["ls-files", "-z", "--others", "--exclude-standard", ...excluded.map((each) => `--exclude=${each}`)],
      on,
    ),
  ]);
  // A path that ends in a slash is another repository, such as an agent's work tree.
  const changed = listings.flatMap(splitList).filter((path) => !path.endsWith("/"));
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
  const on = { index: await freshIndex(scratch, tree) };
  await scratch.git(["read-tree", tree], on);
  const entries = paths.map((path) => `${from.get(path) ?? `0 ${"0".repeat(tree.length)}`}\t${path}\0`);
  await scratch.git(["update-index", "-z", "--index-info"], { ...on, input: entries.join("") });
  const mixed = await writeTree(scratch, on);
  await rm(on.index);
  scratch.trees.set(
    mixed,
    withEntries(
      await scratch.listTree(tree),
      paths.map((path) => [path, from.get(path)]),
    ),
  );
  return mixed;
}

/** Lists one tree, and has the other from what differs, which is much quicker than listing both. */
export async function compareTrees(scratch: Scratch, before: string, after: string): Promise<string[]> {
  const [files, listed] = await Promise.all([
    scratch.listTree(before),
    scratch.git(["diff-tree", "-r", "-z", before, after]),
  ]);
  const changes = [...listed.toString().matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)\0/g)].map(
    ([, mode, object, status, path = ""]): Change => [path, status === "D" ? undefined : `${mode} ${object}`],
  );
  scratch.trees.set(after, withEntries(files, changes));
  return changes.map(([path]) => path).sort();
}

function withEntries(files: TreeFiles, changes: Change[]): TreeFiles {
  const changed = new Map(files);
  for (const [path, entry] of changes) {
    if (entry) changed.set(path, entry);
    else changed.delete(path);
  }
  return changed;
}

export async function differsInNoLine(scratch: Scratch, before: string, after: string): Promise<boolean> {
  const counts = splitList(await scratch.git(["diff-tree", "-r", "-z", "--numstat", before, after]));
  return counts.every((line) => line.startsWith("0\t0\t"));
}

export function readBlob(scratch: Scratch, files: TreeFiles, path: string): Promise<Buffer> {
  return scratch.git(["cat-file", "blob", readObjectId(files.get(path))]);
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

async function freshIndex(scratch: Scratch, name: string): Promise<string> {
  const index = scratch.gitPath(`index-${name}`);
  for (const path of [index, `${index}.lock`]) await rm(path, { force: true });
  return index;
}

async function writeTree(scratch: Scratch, on: GitPlace): Promise<string> {
  // A partial clone need not fetch the files to name them.
  return (await scratch.git(["write-tree", "--missing-ok"], on)).toString().trim();
}
