import { basename, dirname, join, relative } from "node:path";
import { warn } from "@/cli/output";
import { gitOrNull, resolveCommit, runGit } from "@/server/integrations/git/git";
import { parseRemote } from "@/server/integrations/git/remote";

/** A git work tree, with what `ewb init` noted in its repository's configuration. */
export type Checkout = {
  root: string;
  /** Inside the repository's own git folder, so that it is never committed. */
  stateFolder: string;
  project: string | null;
  resource: string;
};

const NO_WORK_TREE = /not a git repository|must be run in a work tree|cannot change to|git is not installed/;
const refusals = new Set<string>();

/** For a command that can do without one. If git refuses the repository, the person is told why, once. */
export function findCheckout(folder: string): Promise<Checkout | null> {
  return openCheckout(folder).catch(({ message }: Error) => {
    if (!refusals.has(message)) warn(...`warning: ${message}`.split("\n"));
    refusals.add(message);
    return null;
  });
}

/** Null outside a work tree. Throws git's reason if there is one that it will not open, such as another user's. */
export async function openCheckout(folder: string): Promise<Checkout | null> {
  const asked = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"];
  const [paths, listed] = await Promise.all([
    // Its words are read, so they must not be translated. An absolute path would be taken out of its advice.
    runGit(relative(".", folder) || ".", asked, { env: { LC_ALL: "C" } }).then(String, (error: Error) => {
      if (NO_WORK_TREE.test(error.message)) return null;
      throw error;
    }),
    gitOrNull(folder, "config", "--null", "--get-regexp", "^(ewb\\.|remote\\.origin\\.url$)"),
  ]);
  const [root, gitFolder] = paths?.split("\n") ?? [];
  if (!root || !gitFolder) return null;
  const setting = (key: string): string | null =>
    listed
      ?.split("\0")
      .findLast((entry) => entry.startsWith(`${key}\n`))
      ?.slice(key.length + 1) || null;
  const name = basename(basename(gitFolder) === ".git" ? dirname(gitFolder) : root);
  return {
    root,
    stateFolder: join(gitFolder, "ewb"),
    project: setting("ewb.project"),
    resource: setting("ewb.resource") ?? parseRemote(setting("remote.origin.url")).name ?? name,
  };
}

/** Null on a detached head. */
export function currentBranch(root: string): Promise<string | null> {
  return gitOrNull(root, "symbolic-ref", "--quiet", "--short", "HEAD");
}

export async function defaultBranch(root: string): Promise<string> {
  return (await knownDefaultBranch(root)) ?? (await currentBranch(root)) ?? "main";
}

/** The one that `ewb init` noted; else the remote's; else `main` or `master`, where it is here. */
export async function knownDefaultBranch(root: string): Promise<string | null> {
  const noted = await gitOrNull(root, "config", "ewb.branch");
  if (noted) return noted;
  const remote = await gitOrNull(root, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD");
  if (remote) return remote.replace(/^origin\//, "");
  for (const name of ["main", "master"]) if (await findBranchTip(root, name)) return name;
  return null;
}

export async function findBranchTip(root: string, branch: string): Promise<string | null> {
  return (
    (await resolveCommit(root, `refs/heads/${branch}`)) ??
    resolveCommit(root, `refs/remotes/origin/${branch}`)
  );
}

/** Goal files and an agent's settings are not part of what a goal tests. */
export async function hasUncommittedChanges(folder: string): Promise<boolean> {
  const tested = ["--", ":/", ":/!.evidence", ":/!.claude", ":/!.codex", ":/!.gemini"];
  return (await gitOrNull(folder, "status", "--porcelain", "--untracked-files=no", ...tested)) !== null;
}
