import { lstatSync } from "node:fs";
import { join } from "node:path";
import { type ChangedFiles, fitChangedFiles } from "@/server/contract/changed-files";
import { LIST_LENGTH_MAX, TEXT_BYTES_MAX } from "@/server/contract/limits";
import { plural } from "@/server/contract/wording";
import { gitList, gitOrNull, readCommit } from "@/server/integrations/git/git";
import { listPatchIds } from "@/server/integrations/git/patches";
import { distinct } from "@/server/lib/collections";
import { orNull } from "./state";

/** A work tree at one moment: the head of its reflog, and each uncommitted file with its size and time. */
export type Baseline = { reflog: string[]; files: [path: string, stamp: string][] };

/** The commits are oldest first. */
export type Changes = { commits: string[]; files: string[] };

// Two entries, since two moves of HEAD within a second can read the same.
const MARK_ENTRIES = 2;
/** A pull or a checkout moves HEAD too, but to commits that others made. */
const MADE_HERE =
  /^(?:commit|cherry-pick|revert|am)\b|^[^:]*\((?:pick|reword|edit|squash|fixup|continue)\):|^[^:]*: Merge made/;

export async function takeBaseline(root: string): Promise<Baseline> {
  const [reflog, files] = await Promise.all([readReflog(root, MARK_ENTRIES), uncommitted(root)]);
  return { reflog, files };
}

export async function changesSince(root: string, before: Baseline): Promise<Changes> {
  const reflog = await readReflog(root);
  const mark = reflog.findIndex(
    (_, at) => before.reflog.length > 0 && before.reflog.every((entry, next) => entry === reflog[at + next]),
  );
  const moves = (mark < 0 && before.reflog.length === 0 ? reflog : reflog.slice(0, Math.max(mark, 0))).map(
    (entry) => entry.split("\t"),
  );
  const commits = distinct(
    moves.reverse().map(([commit, , move = ""]) => (MADE_HERE.test(move) ? commit : null)),
  );

  const [then, now] = [new Map(before.files), new Map(await uncommitted(root))];
  const files = [...then.keys(), ...now.keys()].filter((path) => then.get(path) !== now.get(path));
  for (const commit of commits)
    for (const file of (await readCommit(root, commit)).changedFiles ?? []) files.push(file);
  return { commits, files: distinct(files).sort() };
}

/** Whether the work since the baseline left anything uncommitted, such as a new file. */
export async function leftUncommitted(root: string, before: Baseline): Promise<boolean> {
  const then = new Map(before.files);
  return (await uncommitted(root)).some(([path, stamp]) => then.get(path) !== stamp);
}

/** As an attempt record has them. */
export async function changeFields(
  root: string,
  changes: Changes,
): Promise<{ title: string; commit?: string; commits: string[]; patches: string[] } & ChangedFiles> {
  const { commits, files } = changes;
  const earlier = commits.slice(0, -1);
  const unlisted = earlier.length - LIST_LENGTH_MAX;
  return {
    title:
      unlisted > 0
        ? `${plural(commits.length, "commit")}, without the first ${unlisted}, which are too many to list`
        : await describeWork(root, changes),
    commit: commits.at(-1),
    commits: earlier.slice(-LIST_LENGTH_MAX),
    patches: await listPatchIds(root, commits),
    ...fitChangedFiles(files),
  };
}

/** Never from the agent's command or prompt: a title is exported, and those are not. */
export async function describeWork(
  root: string,
  { commits: [commit], files: [file, ...more] }: Changes,
): Promise<string> {
  const subject =
    commit && (await gitOrNull(root, "log", "-1", "--no-show-signature", "--format=%s", commit, "--"));
  if (subject && Buffer.byteLength(subject) <= TEXT_BYTES_MAX) return subject;
  if (!file) return "No change";
  return `Changed ${file}${more.length > 0 ? ` and ${plural(more.length, "more file")}` : ""}`;
}

async function readReflog(root: string, count = -1): Promise<string[]> {
  const options = ["--no-show-signature", "--date=unix", "--format=%H%x09%gd%x09%gs", `--max-count=${count}`];
  return (await gitOrNull(root, "log", "--walk-reflogs", ...options, "HEAD", "--"))?.split("\n") ?? [];
}

async function uncommitted(root: string): Promise<Baseline["files"]> {
  const lines = await gitList(root, "status", "--porcelain", "--untracked-files=all", "--no-renames", "-z");
  return lines.map((line) => {
    const path = line.slice(3);
    const file = orNull(() => lstatSync(join(root, path)));
    return [path, file ? `${file.size}@${file.mtimeMs}` : "deleted"];
  });
}
