// Which two ends a check compares.

import { currentBranch, knownDefaultBranch } from "@/cli/agent/checkout";
import { badUsage } from "@/cli/failure";
import type { Problem } from "@/server/contract/problem";
import { git, gitOrNull, resolveCommit } from "@/server/integrations/git/git";
import { distinct } from "@/server/lib/collections";

export type RangeOptions = { base?: string; head?: string };

/** The head's commit, and the base for a clean work tree and for one with changes. */
export type Candidates = {
  head: string;
  headTree: string;
  baseFor: (isClean: () => Promise<boolean>) => Promise<string>;
};

export async function findRange(root: string, options: RangeOptions): Promise<Candidates> {
  const [head, headTree, against] = await Promise.all([
    requireCommit(root, options.head ?? "HEAD"),
    gitOrNull(root, "rev-parse", "--verify", "--end-of-options", `${options.head ?? "HEAD"}^{tree}`),
    options.base
      ? requireCommit(root, options.base).then((tip) => ({ name: options.base, tips: [tip] }))
      : findTarget(root),
    options.head || refuseMerge(root),
  ]);
  if (against.tips.length === 0) throw await missingTarget(root, against.name);
  const [base, current] = await Promise.all([
    requireMergeBase(root, head, against.tips, against.name ?? ""),
    currentBranch(root),
  ]);
  // A branch that has no commit of its own yet has changed nothing. A commit of the default branch has.
  const isOnBranch =
    !options.base && base === head && (Boolean(options.head) || [null, against.name].includes(current));
  return {
    head,
    headTree: headTree ?? "",
    baseFor: async (isClean) => (isOnBranch && (await isClean()) ? findParent(root, head) : base),
  };
}

/** The branch that the change is meant for, with its tips here and on the remotes. */
async function findTarget(root: string): Promise<{ name: string | undefined; tips: string[] }> {
  const target = process.env.GITHUB_BASE_REF || process.env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  const [known, remotes] = await Promise.all([target || knownDefaultBranch(root), gitOrNull(root, "remote")]);
  // In a clone of one branch, that branch may be any. Without a remote it is all that there is.
  const name = known ?? (remotes ? undefined : ((await currentBranch(root)) ?? "HEAD"));
  if (!name) return { name, tips: [] };
  const [local, ...remote] = await Promise.all(
    [
      known ? `refs/heads/${name}` : "HEAD",
      `refs/remotes/origin/${name}`,
      `refs/remotes/upstream/${name}`,
    ].map((ref) => resolveCommit(root, ref)),
  );
  // A pull request's own branch may have the name of its target.
  return { name, tips: distinct(target && remote.some(Boolean) ? remote : [local, ...remote]) };
}

async function missingTarget(root: string, branch: string | undefined): Promise<Problem> {
  const fetch = `git fetch${(await isShallow(root)) ? " --unshallow" : ""} origin`;
  return badUsage(
    branch
      ? `This clone has no branch ${branch} to compare with. Fetch it with \`${fetch} ${branch}:refs/remotes/origin/${branch}\`, or name a base with --base.`
      : `This clone does not know its default branch. Fetch it with \`${fetch} '+refs/heads/*:refs/remotes/origin/*' && git remote set-head origin --auto\`, or name a base with --base.`,
  );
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

export async function isShallow(root: string): Promise<boolean> {
  return (await git(root, "rev-parse", "--is-shallow-repository")) === "true";
}
