// Trees are written as `git stash create` writes them: no ref, index or file changes, and git prunes them in time.

import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runGit } from "@/server/integrations/git/git";

/** By path, the mode and the object, as `git update-index --index-info` takes them. */
export type Entries = Map<string, string>;

const CONFIG = [
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.safecrlf=false",
  "core.hooksPath=/dev/null",
];

/** A commit's tree, with these paths as the work tree has them. */
export function writeWorkTree(root: string, commit: string | null, paths: string[]): Promise<string> {
  return writeTree(root, commit, ["--add", "--remove", "--replace", "-z", "--stdin"], paths);
}

export function writeEntries(root: string, tree: string, entries: Entries): Promise<string> {
  const lines = [...entries].map(([path, entry]) => `${entry}\t${path}`);
  return writeTree(root, tree, ["-z", "--index-info"], lines);
}

/** The entries that turn one tree into the other. */
export async function listDifferences(root: string, from: string, to: string): Promise<Entries> {
  const listed = await runGit(root, ["diff-tree", "-r", "-z", "--no-renames", from, to]);
  const changes = listed.toString().matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g);
  return new Map([...changes].map(([, mode, object, path = ""]) => [path, `${mode} ${object}`]));
}

async function writeTree(
  root: string,
  from: string | null,
  update: string[],
  lines: string[],
): Promise<string> {
  const index = join(tmpdir(), `ewb-index-${crypto.randomUUID()}`);
  const run = async (args: string[], input?: string): Promise<string> =>
    (await runGit(root, args, { env: { GIT_INDEX_FILE: index }, config: CONFIG, input })).toString().trim();
  if (from && lines.length === 0) return run(["rev-parse", `${from}^{tree}`]);
  try {
    await run(["read-tree", from ?? "--empty"]);
    await run(["update-index", ...update], lines.map((line) => `${line}\0`).join(""));
    return await run(["write-tree", "--missing-ok"]);
  } finally {
    rmSync(index, { force: true });
  }
}
