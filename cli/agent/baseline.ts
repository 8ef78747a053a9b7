import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { gitList, gitOrNull, resolveCommit } from "@/server/integrations/git/git";
import { countMoves } from "./reflog";
import { orNull } from "./state";
import { writeWorkTree } from "./trees";

/** Uncommitted files, each with its size and time. */
export type Stamps = [path: string, stamp: string][];

/** Uncommitted work of the agent's from before, and the tree that it was made on. */
export type Carried = { tree: string; files: Stamps };

/** A work tree at one moment. `reflog` has its newest entries, and `tree` names its files as they were. */
export type Baseline = {
  head: string | null;
  reflog: string[];
  files: Stamps;
  tree: string;
  carried?: Carried;
};

/** When work began, and by each work tree that there was, how often its HEAD had moved. */
export type Outset = { atMs: number; moves: Record<string, number | null> };

// Two entries, since two moves of HEAD within a second can read the same.
const MARK_ENTRIES = 2;
// A larger file would be read whole at every prompt.
const FILE_BYTES_MAX = 50 * 1024 * 1024;
// Left by installing and testing, in a repository that does not ignore them. A last slash marks another repository.
const NEVER_WORK = /(?:^|\/)(?:node_modules|__pycache__|\.pytest_cache)(?:\/|$)|\/$/;

/** Of what is `carried`, only the files that nobody has touched since stay the agent's. */
export async function takeBaseline(root: string, carried?: Carried): Promise<Baseline> {
  const [head, reflog, files] = await Promise.all([
    resolveCommit(root, "HEAD"),
    readReflog(root, MARK_ENTRIES),
    listUncommitted(root),
  ]);
  const stamps = new Map(files);
  const kept = carried?.files.filter(([path, stamp]) => stamps.get(path) === stamp) ?? [];
  return {
    head,
    reflog,
    files,
    tree: head && files.length === 0 ? head : await writeUncommitted(root, head, files),
    ...(carried && kept.length > 0 && { carried: { ...carried, files: kept } }),
  };
}

export async function noteOutset(root: string): Promise<Outset> {
  const atMs = Date.now();
  return {
    atMs,
    moves: Object.fromEntries((await listWorkTrees(root)).map((each) => [each, countMoves(each)])),
  };
}

/** For a work tree that the agent went to midway: what it must have been at the outset. */
export async function inferBaseline(root: string, { atMs, moves }: Outset): Promise<Baseline> {
  const [reflog, uncommitted] = await Promise.all([readReflog(root), listUncommitted(root)]);
  const isNew = !Object.hasOwn(moves, root);
  const earlier = isNew ? [] : reflog.slice(Math.max(0, (countMoves(root) ?? 0) - (moves[root] ?? 0)));
  const head = (earlier[0] ?? reflog.at(-1))?.split("\t")[0] ?? (await resolveCommit(root, "HEAD"));
  const files = isNew ? [] : uncommitted.filter(([, stamp]) => !(readStampTime(stamp) >= atMs));
  return {
    head,
    reflog: earlier.slice(0, MARK_ENTRIES),
    files,
    tree: await writeUncommitted(root, head, files),
  };
}

export async function listWorkTrees(root: string): Promise<string[]> {
  const listed = (await gitOrNull(root, "worktree", "list", "--porcelain")) ?? "";
  const paths = [...listed.matchAll(/^worktree (.*)$/gm)].map(([, path = ""]) => path);
  return paths.filter((path) => existsSync(join(path, ".git")));
}

/** Newest first. Each entry has the commit, the time and the move, between tabs. */
export async function readReflog(root: string, count = -1): Promise<string[]> {
  const options = ["--no-show-signature", "--date=unix", "--format=%H%x09%gd%x09%gs", `--max-count=${count}`];
  return (await gitOrNull(root, "log", "--walk-reflogs", ...options, "HEAD", "--"))?.split("\n") ?? [];
}

export async function listUncommitted(root: string): Promise<Stamps> {
  const lines = await gitList(root, "status", "--porcelain", "--untracked-files=all", "--no-renames", "-z");
  return lines.flatMap((line): Stamps => {
    const path = line.slice(3);
    const isInstalled = (): boolean => existsSync(join(root, path.split("/")[0] ?? "", "pyvenv.cfg"));
    if (line.startsWith("??") && (NEVER_WORK.test(path) || isInstalled())) return [];
    const file = orNull(() => lstatSync(join(root, path)));
    const isSubmodule = file?.isDirectory() && existsSync(join(root, path, ".git"));
    return [[path, file ? `${isSubmodule ? "submodule" : file.size}@${file.mtimeMs}` : "deleted"]];
  });
}

export function writeUncommitted(root: string, head: string | null, files: Stamps): Promise<string> {
  return writeWorkTree(
    root,
    head,
    files.flatMap(([path, stamp]) => (fitsInTree(stamp) ? path : [])),
  );
}

/** No tree can hold the edits inside a submodule. */
export function fitsInTree(stamp: string): boolean {
  return stamp === "deleted" || Number.parseInt(stamp, 10) <= FILE_BYTES_MAX;
}

/** Not a number for a file that is gone. */
export function readStampTime(stamp: string | undefined): number {
  return Number(stamp?.split("@")[1]);
}
