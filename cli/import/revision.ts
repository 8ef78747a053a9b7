import { currentBranch, hasUncommittedChanges, knownDefaultBranch } from "@/cli/agent/checkout";
import { readEvent, type TriggeringRun, type Variables } from "@/cli/ci/event";
import { warn } from "@/cli/output";
import { readCommit, resolveCommit } from "@/server/integrations/git/git";
import { formatTime, SECOND } from "@/server/lib/time";

/** What was tested or scanned, as far as anything here can tell. */
export type Revision = {
  commit?: string;
  branch?: string;
  parent?: string;
  commitTime?: string;
  changedFiles?: string[];
  defaultBranch?: string;
  /** It says nothing of the branch as it stands. */
  pinned?: true;
};

// GitHub, GitLab, Buildkite, CircleCI, Bitbucket, Azure and Jenkins. A pull request's own values come first.
const COMMIT = [
  "GITHUB_SHA",
  "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA",
  "CI_COMMIT_SHA",
  "BUILDKITE_COMMIT",
  "CIRCLE_SHA1",
  "BITBUCKET_COMMIT",
  "BUILD_SOURCEVERSION",
  "GIT_COMMIT",
];
const PULL_SOURCE = [
  "GITHUB_HEAD_REF",
  "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
  "SYSTEM_PULLREQUEST_SOURCEBRANCH",
  "CHANGE_BRANCH",
];
const PULL_TARGET = [
  "GITHUB_BASE_REF",
  "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
  "SYSTEM_PULLREQUEST_TARGETBRANCH",
  "CHANGE_TARGET",
];
const BRANCH = [
  "GITHUB_REF_NAME",
  "GITHUB_REF",
  "CI_COMMIT_REF_NAME",
  "BUILDKITE_BRANCH",
  "CIRCLE_BRANCH",
  "BITBUCKET_BRANCH",
  "BUILD_SOURCEBRANCH",
  "BRANCH_NAME",
  "GIT_BRANCH",
];
const DEFAULT_BRANCH = ["CI_DEFAULT_BRANCH", "BUILDKITE_PIPELINE_DEFAULT_BRANCH"];

/** From the options, then the CI's variables, then the repository around the working directory. */
export async function findRevision(
  given: { commit?: string; branch?: string },
  { cwd, env }: { cwd: string; env: Variables } = { cwd: process.cwd(), env: process.env },
): Promise<Revision> {
  const event = readEvent(env);
  const named = findNamedCommit(given.commit, env);
  const known = await resolveCommit(cwd, named ?? "HEAD");
  const isHead = known !== null && (!named || known === (await resolveCommit(cwd, "HEAD")));
  if (given.commit && !known && (await resolveCommit(cwd, "HEAD")))
    warn(`warning: this repository has no commit ${given.commit}. It is recorded as given.`);
  const defaultBranch =
    event.repository?.default_branch ?? findFirstSet(env, [...DEFAULT_BRANCH, ...PULL_TARGET]);
  const inCi = event.workflow_run ? branchOfRun(event.workflow_run, defaultBranch) : ciBranch(env);
  const branches = {
    branch: given.branch ?? inCi ?? (isHead ? await currentBranch(cwd) : null) ?? undefined,
    defaultBranch: defaultBranch ?? (known && (await knownDefaultBranch(cwd))) ?? undefined,
  };

  // An uncommitted fix must not pass for the broken commit under it.
  if (!named && isHead && (await hasUncommittedChanges(cwd))) {
    warn(
      "warning: there are uncommitted changes, so this is of no commit. If it is of the last, give --commit HEAD.",
    );
    return { ...branches, pinned: true };
  }
  return { ...branches, commit: known ?? named, ...(known && (await commitFacts(cwd, known))) };
}

/**
 * For a pull request, GITHUB_SHA is a merge commit that nobody made and that no attempt can own.
 * After another workflow, it is the default branch's tip, whatever that workflow tested.
 */
export function findNamedCommit(given: string | undefined, env: Variables = process.env): string | undefined {
  const { pull_request: pull, workflow_run: run } = readEvent(env);
  return given ?? pull?.head?.sha ?? run?.head_sha ?? findFirstSet(env, COMMIT);
}

function ciBranch(env: Variables): string | undefined {
  const source = findFirstSet(env, PULL_SOURCE);
  // A pull request from a fork's main branch must not pass for a run of ours.
  if (source) return source === findFirstSet(env, PULL_TARGET) ? `fork/${source}` : source;
  return findFirstSet(env, BRANCH);
}

function branchOfRun(run: TriggeringRun, defaultBranch: string | undefined): string {
  const { head_branch: branch, head_repository: source, repository } = run;
  const isFork = source?.id !== repository?.id;
  return branch && !(isFork && branch === defaultBranch) ? branch : `fork/${branch ?? "unknown"}`;
}

async function commitFacts(cwd: string, commit: string): Promise<Revision> {
  const { parent, seconds, changedFiles } = await readCommit(cwd, commit);
  return {
    parent,
    commitTime: formatTime(seconds * SECOND),
    changedFiles: parent ? changedFiles : undefined,
  };
}

function findFirstSet(env: Variables, names: string[]): string | undefined {
  const value = names.map((name) => env[name]?.trim()).find(Boolean);
  return value?.replace(/^refs\/heads\/|^origin\//, "");
}
