// A patch's id is the same after a squash or a rebase, as long as the changed lines and their neighbours are.

import { distinct } from "@/server/lib/collections";
import { resolveCommit, runGit } from "./git";

const PATCHES_MAX = 50;

export const PATCH_DIFF = [
  "diff-tree",
  "-r",
  "-p",
  "--full-index",
  "--no-renames",
  "--no-ext-diff",
  "--no-textconv",
];

export async function identifyPatches(
  folder: string,
  patches: Buffer,
): Promise<[patch: string, commit: string][]> {
  const listed = await runGit(folder, ["patch-id", "--stable"], { input: patches });
  return [...listed.toString().matchAll(/^(\w+) (\w+)$/gm)].map(([, patch = "", commit = ""]) => [
    patch,
    commit,
  ]);
}

/** By head, the id of its difference from its base. One that changes nothing has none. */
export async function findPatchIds(
  folder: string,
  ranges: { base: string; head: string }[],
): Promise<Map<string, string>> {
  if (ranges.length === 0) return new Map();
  const input = ranges.map(({ base, head }) => `${head} ${base}\n`).join("");
  // A patch is a further clue. Without it, as in a partial clone that is offline, commits go by their hashes.
  const patches = await runGit(folder, [...PATCH_DIFF, "--stdin"], { input }).catch(() => Buffer.alloc(0));
  return new Map((await identifyPatches(folder, patches)).map(([patch, commit]) => [commit, patch]));
}

/** The ids of each of these commits, oldest first, and of all of them together. */
export async function listPatchIds(folder: string, commits: string[]): Promise<string[]> {
  const each = await Promise.all(
    commits
      .slice(-PATCHES_MAX)
      .map(async (head) => ({ head, base: (await resolveCommit(folder, `${head}^`)) ?? head })),
  );
  const whole = commits.length > 1 ? [{ base: each[0]?.base ?? "", head: each.at(-1)?.head ?? "" }] : [];
  return distinct([
    ...(await findPatchIds(folder, each)).values(),
    ...(await findPatchIds(folder, whole)).values(),
  ]);
}
