import type { Range } from "@/server/check/check";
import { type ChangedFiles, fitChangedFiles } from "@/server/contract/changed-files";
import { LIST_LENGTH_MAX, TEXT_BYTES_MAX } from "@/server/contract/limits";
import { plural } from "@/server/contract/wording";
import { gitOrNull, runGit } from "@/server/integrations/git/git";
import { identifyPatches, listPatchIds, PATCH_DIFF } from "@/server/integrations/git/patches";
import { distinct } from "@/server/lib/collections";

/** The commits are oldest first. */
export type Changes = { commits: string[]; files: string[]; range?: Required<Range> | null };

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
    patches: distinct([...(await listPatchIds(root, commits)), await findUncommittedPatch(root, changes)]),
    ...fitChangedFiles(files),
  };
}

/** Never from the agent's command or prompt: a title is exported, and those are not. */
async function describeWork(
  root: string,
  { commits: [commit], files: [file, ...more] }: Changes,
): Promise<string> {
  const subject =
    commit && (await gitOrNull(root, "log", "-1", "--no-show-signature", "--format=%s", commit, "--"));
  if (subject && Buffer.byteLength(subject) <= TEXT_BYTES_MAX) return subject;
  if (!file) return "No change";
  return `Changed ${file}${more.length > 0 ? ` and ${plural(more.length, "more file")}` : ""}`;
}

/** By this, the work is known again when a person commits it. */
async function findUncommittedPatch(root: string, { range }: Changes): Promise<string | undefined> {
  if (!range?.isDirty) return undefined;
  const patch = await runGit(root, [...PATCH_DIFF, range.baseTree, range.tree]);
  return (await identifyPatches(root, patch))[0]?.[0];
}
