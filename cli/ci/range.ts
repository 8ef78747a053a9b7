// Which two ends a check compares in GitHub Actions and GitLab CI, which say what the change is meant for.

import { badUsage } from "@/cli/failure";
import { type Range, rangeBetween } from "@/server/check/check";
import { differsInNoLine, snapshotWorkTree } from "@/server/check/trees";
import { git, resolveCommit, resolveHash } from "@/server/integrations/git/git";
import { distinct } from "@/server/lib/collections";
import type { Scratch } from "@/server/runner/scratch/clone";
import { readEvent } from "./event";
import { fetchHistory, findMergeBase } from "./fetch";

type Job = {
  /** The commit that the CI checks out by itself. */
  commit?: string;
  /** The head of its pull request. */
  proposed?: string;
  /** The commit that the change is meant to go on top of, or else the branch. With neither, it is one commit. */
  target?: string;
  branch?: string;
};

/** Null where the CI says nothing of this repository's change. */
export async function findCiRange(scratch: Scratch, named: string | undefined): Promise<Range | null> {
  const { root } = scratch.options;
  const [job, at] = [readJob(), await resolveCommit(root, named ?? "HEAD")];
  if (!job || !at || !(await isAbout(root, job))) return null;
  const committed = await git(root, "rev-parse", `${at}^{tree}`);
  const tree = named ? committed : await snapshotWorkTree(scratch);
  // The shell makes the empty file of `> result.json` before this command starts.
  const isClean = tree === committed || (await differsInNoLine(scratch, committed, tree));
  const [parent, merged] = await readParents(root, at);
  // The forge's trial merge is nobody's work. Attempts, approvals and annotations are all of the head.
  const isTrial = merged !== undefined && merged === job.proposed;
  const head = isTrial && isClean ? merged : at;

  const base = isTrial
    ? await findBase(root, head, { target: parent })
    : await findBaseOfJob(root, head, parent, job);
  if (!base && isTrial && parent && (await resolveHash(root, parent))) return rangeBetween(root, parent, at);
  if (!base)
    throw badUsage(
      "This clone does not reach back to the change's base, and could not fetch it. Check out with `fetch-depth: 0` on GitHub, or `GIT_DEPTH: 0` on GitLab, or name a base with --base.",
    );
  if (job.proposed && base === head && head !== job.proposed && isClean)
    throw badUsage(
      "The checkout is of the target branch, and not of the pull request. Run the check on the event `pull_request`.",
    );
  return isClean ? rangeBetween(root, base, head) : { base, head, tree, isDirty: true };
}

function readJob(): Job | null {
  const { env } = process;
  if (env.CI_MERGE_REQUEST_DIFF_BASE_SHA) {
    const proposed = env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || env.CI_COMMIT_SHA;
    return { commit: env.CI_COMMIT_SHA, proposed, target: env.CI_MERGE_REQUEST_DIFF_BASE_SHA };
  }
  const { pull_request: pull, merge_group: group, before, ref, repository } = readEvent();
  const commit = env.GITHUB_SHA;
  if (pull?.base?.sha) return { commit, proposed: pull.head?.sha, target: pull.base.sha };
  if (group) return { commit, target: group.base_sha };
  if (!before) return null;
  // On a branch of its own, a later push must not hide what an earlier one did.
  const branch = repository?.default_branch;
  if (branch && ref && ref !== `refs/heads/${branch}`) return { commit, branch };
  return { commit, target: /^0+$/.test(before) ? undefined : before };
}

/** A job may check out other repositories too. */
async function isAbout(root: string, { commit, proposed }: Job): Promise<boolean> {
  const own = distinct([commit, proposed]);
  return own.length === 0 || (await Promise.all(own.map((hash) => resolveHash(root, hash)))).some(Boolean);
}

async function findBaseOfJob(
  root: string,
  head: string,
  parent: string | undefined,
  job: Job,
): Promise<string | null> {
  const base = await findBase(root, head, job);
  if (base || job.proposed || job.branch) return base;
  // A push may be a branch's first, or have replaced commits that are gone. A first commit is compared with itself.
  return parent ? findBase(root, head, { target: parent }) : head;
}

async function findBase(root: string, head: string, { target, branch }: Job): Promise<string | null> {
  const tip = branch ? `refs/remotes/origin/${branch}` : target;
  if (!tip) return null;
  const known = await findMergeBase(root, head, tip);
  if (known) return known;
  await fetchHistory(root, [head, branch ? `+refs/heads/${branch}:${tip}` : tip]);
  return findMergeBase(root, head, tip);
}

/** From the raw object, since a shallow clone hides them. */
async function readParents(root: string, commit: string): Promise<string[]> {
  const [header = ""] = (await git(root, "cat-file", "commit", commit)).split("\n\n");
  return [...header.matchAll(/^parent (\w+)$/gm)].map(([, parent = ""]) => parent);
}
