// Tells an agent's own work from whatever else happened in a work tree: a pull, a rebase, a person, another agent.

import type { Range } from "@/server/check/check";
import { git, gitOrNull, isAncestor, readCommit, resolveCommit } from "@/server/integrations/git/git";
import { distinct, groupBy } from "@/server/lib/collections";
import {
  type Baseline,
  type Carried,
  fitsInTree,
  listUncommitted,
  readReflog,
  type Stamps,
  writeUncommitted,
} from "./baseline";
import type { Changes } from "./changes";
import { listDifferences, writeEntries } from "./trees";

/** A commit that was made in the work tree. `age` counts the moves of HEAD since. */
export type Made = { hash: string; age: number; message: string; parent?: string; files: string[] };

/** Which of the commits and uncommitted files that are new are the agent's. */
export type Claim = { commit: (made: Made) => boolean; file: (path: string, stamp?: string) => boolean };

export type Work = Changes & {
  root: string;
  /** From the tree without the agent's work to the tree with it. Null before the first commit. */
  range: Required<Range> | null;
  /** What of it is not committed. */
  left: Carried;
  /** Its files that are in neither tree. */
  unseen: string[];
};

type Move = { hash: string; age: number; how: string };

const EVERYTHING: Claim = { commit: () => true, file: () => true };
/** A pull, a merge or a checkout moves HEAD too, but to what others made. */
const MADE_HERE = /^(?:commit(?! \(merge\))|cherry-pick|revert|am)\b/;
const REPLAYED = /^[^:]*\((pick|reword|edit|squash|fixup|continue)\):/;

/** Null if it has changed nothing since the baseline. */
export async function findWork(root: string, before: Baseline, claim = EVERYTHING): Promise<Work | null> {
  const [moves, stamps] = await Promise.all([listMoves(root, before), listUncommitted(root)]);
  const [then, now] = [new Map(before.files), new Map(stamps)];
  const edited = distinct([...then.keys(), ...now.keys()]).filter(
    (path) => then.get(path) !== now.get(path) && claim.file(path, now.get(path)),
  );
  const made = await listOwnCommits(root, moves, claim);
  const commits = await withoutDropped(root, made);
  if (commits.length === 0 && edited.length === 0) return null;

  const { head, tree } = await findEnd(root, commits.at(-1), stamps, edited);
  const differing = await listDifferences(root, before.tree, tree);
  const unseen = edited.filter((path) => !fitsInTree(now.get(path) ?? "deleted"));
  const changed = edited.filter((path) => differing.has(path));
  if (commits.length + changed.length + unseen.length === 0) return null;

  const isOwnMove = ({ hash }: Move): boolean =>
    hash === before.head || made.some((each) => each.hash === hash);
  const hasMoved = !moves.every(isOwnMove);
  const carried = new Set(before.carried?.files.map(([path]) => path));
  const findOrigin = (path: string): string => {
    if (before.carried && carried.has(path)) return before.carried.tree;
    if (!hasMoved || then.has(path)) return before.tree;
    return commits.find(({ files }) => files.includes(path))?.parent ?? head ?? before.tree;
  };
  const own = new Set([...changed, ...carried, ...commits.flatMap(({ files }) => files)]);
  const baseTree = await undo(root, tree, groupBy(own, findOrigin));
  const base = hasMoved ? (commits[0]?.parent ?? head) : before.head;
  const isDirty = tree !== (await gitOrNull(root, "rev-parse", `${head}^{tree}`));
  return {
    root,
    commits: commits.map(({ hash }) => hash),
    files: [...own, ...unseen].sort(),
    range: base && head ? { base, baseTree, head, tree, isDirty } : null,
    left: { tree: baseTree, files: stamps.filter(([path]) => own.has(path)) },
    unseen,
  };
}

/** Oldest first. */
async function listMoves(root: string, { reflog: mark }: Baseline): Promise<Move[]> {
  const reflog = await readReflog(root);
  const found = reflog.findIndex((_, at) => mark.every((entry, next) => entry === reflog[at + next]));
  const entries = mark.length === 0 ? reflog : reflog.slice(0, Math.max(found, 0));
  return entries
    .map((entry, age) => {
      const [hash = "", , how = ""] = entry.split("\t");
      return { hash, age, how };
    })
    .reverse();
}

/** A rebase makes everybody's commits anew. A copy is the agent's if the original was, which its author's line tells. */
async function listOwnCommits(root: string, moves: Move[], claim: Claim): Promise<Made[]> {
  const own: (Made & { authored: string })[] = [];
  for (const { hash, age, how } of moves) {
    const replay = REPLAYED.exec(how)?.[1];
    if (replay ? own.length === 0 : !MADE_HERE.test(how)) continue;
    const [{ parent, changedFiles: files = [] }, shown] = await Promise.all([
      readCommit(root, hash),
      git(root, "log", "-1", "--no-show-signature", "--format=%at %ae%x00%B", hash, "--"),
    ]);
    const [authored = "", message = ""] = shown.split("\0");
    const made = { hash, age, message, parent, files, authored };
    const keepsWords = replay === "pick" || replay === "continue";
    const isOriginal = (each: (typeof own)[number]): boolean =>
      each.authored === authored && (!keepsWords || each.message.split("\n")[0] === message.split("\n")[0]);
    if ((replay ? own.some(isOriginal) : claim.commit(made)) && !own.some((each) => each.hash === hash))
      own.push(made);
  }
  return own;
}

/** Those that were amended, rebased or reset away are no part of what it left. */
async function withoutDropped(root: string, commits: Made[]): Promise<Made[]> {
  if (commits.length === 0) return [];
  const kept = ["--not", "HEAD", "--branches", "--remotes", "--tags", "--"];
  const dropped = await git(root, "rev-list", ...commits.map(({ hash }) => hash), ...kept);
  return commits.filter(({ hash }) => !dropped.includes(hash));
}

/** The work tree as it stands, unless the agent committed on a branch and then left it. */
async function findEnd(
  root: string,
  last: Made | undefined,
  stamps: Stamps,
  edited: string[],
): Promise<{ head: string | null; tree: string }> {
  if (last && edited.length === 0 && !(await isAncestor(root, last.hash, "HEAD")))
    return { head: last.hash, tree: await writeUncommitted(root, last.hash, []) };
  const head = await resolveCommit(root, "HEAD");
  return { head, tree: await writeUncommitted(root, head, stamps) };
}

/** The tree, with each group of paths as another tree has them. */
async function undo(root: string, tree: string, byOrigin: Map<string, string[]>): Promise<string> {
  const entries = new Map<string, string>();
  for (const [origin, paths] of byOrigin) {
    const differences = await listDifferences(root, tree, origin);
    for (const path of paths) {
      const entry = differences.get(path);
      if (entry) entries.set(path, entry);
    }
  }
  return writeEntries(root, tree, entries);
}
