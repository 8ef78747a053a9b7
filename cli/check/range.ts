// Which two ends a check compares.

import { currentBranch, defaultBranch } from "@/cli/agent/checkout";
import { badUsage } from "@/cli/failure";
import { distinct } from "@/server/evidence/collections";
import { git, gitOrNull, resolveCommit } from "@/server/runner/git";

export type RangeOptions = { base?: string; head?: string };

/** The head's commit, and the base for a clean work tree and for one with changes. */
export type Candidates = { head: string; headTree: string; baseFor: (isDirty: boolean) => Promise<string> };

export async function findRange(root: string, options: RangeOptions): Promise<Candidates> {
  const head = await requireCommit(root, options.head ?? "HEAD");
  if (!options.head) await refuseMerge(root);
  const headTree = await git(root, "rev-parse", `${head}^{tree}`);
  const target = process.env.GITHUB_BASE_REF || process.env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  if (options.base) {
    const base = await requireMergeBase(root, head, [await requireCommit(root, options.base)], options.base);
    return { head, headTree, baseFor: async () => base };
  }

  const branch = target || (await defaultBranch(root));
  const remotes = (await git(root, "remote"))
    .split("\n")
    .filter((name) => /^(?:origin|upstream)$/.test(name));
  const names = [`refs/heads/${branch}`, ...remotes.map((remote) => `refs/remotes/${remote}/${branch}`)];
  const tips = distinct(await Promise.all(names.map((name) => resolveCommit(root, name))));
  if (tips.length === 0) {
    const deepen = (await isShallow(root)) ? " --unshallow" : "";
    throw badUsage(
      `This clone has no branch ${branch} to compare with. Fetch it with \`git fetch${deepen} origin ${branch}:refs/remotes/origin/${branch}\`, or name a base with --base.`,
    );
  }
  const base = await requireMergeBase(root, head, tips, branch);
  // A branch that has no commit of its own yet has changed nothing. A commit of the default branch has.
  const isOnBranch =
    base === head && (Boolean(options.head) || [null, branch].includes(await currentBranch(root)));
  return {
    head,
    headTree,
    baseFor: async (isDirty) => (isOnBranch && !isDirty ? findParent(root, head) : base),
  };
}

async function requireCommit(root: string, name: string): Promise<string> {
  const commit = await resolveCommit(root, name);
  if (commit) return commit;
  if (!(await resolveCommit(root, "HEAD")))
    throw badUsage(
      "There is no commit yet, so there is nothing to compare with. Make the first commit, then check the next change.",
    );
  const advice = (await isShallow(root))
    ? "This clone is shallow: fetch the rest with `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`."
    : "Check its spelling, or fetch it with `git fetch`.";
  throw badUsage(`There is no commit or branch ${name} here. ${advice}`);
}

/** Given several tips, git finds the latest commit that head shares with any of them. */
async function requireMergeBase(root: string, head: string, tips: string[], name: string): Promise<string> {
  const base = await gitOrNull(root, "merge-base", head, ...tips);
  if (base) return base;
  throw badUsage(
    (await isShallow(root))
      ? `This clone is shallow, and does not reach back to where the change left ${name}. Fetch the rest with \`git fetch --unshallow\`.`
      : `The change has no history in common with ${name}. Name another base with --base.`,
  );
}

/** A repository's very first commit is compared with itself. */
async function findParent(root: string, commit: string): Promise<string> {
  const parent = await resolveCommit(root, `${commit}^`);
  if (parent || !(await isShallow(root))) return parent ?? commit;
  throw badUsage(
    "This clone is shallow, and lacks the commit before this one. Fetch it with `git fetch --deepen=1`.",
  );
}

async function refuseMerge(root: string): Promise<void> {
  const [merging, conflicts] = await Promise.all([
    resolveCommit(root, "MERGE_HEAD"),
    gitOrNull(root, "ls-files", "--unmerged"),
  ]);
  if (merging)
    throw badUsage(
      "A merge is in progress. Commit it, or undo it with `git merge --abort`, then check again.",
    );
  if (conflicts)
    throw badUsage("Some files have conflicts. Resolve them and `git add` them, then check again.");
}

async function isShallow(root: string): Promise<boolean> {
  return (await git(root, "rev-parse", "--is-shallow-repository")) === "true";
}
