import { execFile } from "node:child_process";
import { isAbsolute } from "node:path";
import { promisify } from "node:util";

const OUTPUT_BYTES_MAX = 500 * 1024 * 1024;
const TIMEOUT_MS = 10 * 60 * 1000;

export class GitError extends Error {}

/** Inside a git hook these name that hook's repository, whatever folder a command runs in. */
export const GIT_LOCATION = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;

export type GitOptions = { env?: Record<string, string>; config?: string[]; input?: string | Buffer };

export async function runGit(folder: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const inherited = Object.entries(process.env).filter(([name]) => !GIT_LOCATION.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    ...options.env,
  };
  const config = (options.config ?? []).flatMap((setting) => ["-c", setting]);
  try {
    const running = promisify(execFile)("git", ["-C", folder, ...config, ...args], {
      env: env as unknown as NodeJS.ProcessEnv,
      encoding: "buffer",
      maxBuffer: OUTPUT_BYTES_MAX,
      timeout: TIMEOUT_MS,
    });
    // If git stops reading, its exit code says why.
    running.child.stdin?.on("error", () => {}).end(options.input);
    const { stdout } = await running;
    return stdout;
  } catch (error) {
    const { stderr, message, code } = error as NodeJS.ErrnoException & { stderr?: Buffer };
    if (code === "ENOENT")
      throw new GitError("git is not installed, or is not on the PATH. Install it, then try again.");
    // The message may go into the ledger, where the server's own paths do not belong.
    const said = stderr?.toString().trim() || message;
    throw new GitError(
      `git ${args[0]}: ${isAbsolute(folder) ? said.replaceAll(folder, "<repository>") : said}`,
    );
  }
}

export async function git(folder: string, ...args: string[]): Promise<string> {
  return (await runGit(folder, args)).toString().trimEnd();
}

/** For a question whose answer may be "there is none". */
export function gitOrNull(folder: string, ...args: string[]): Promise<string | null> {
  return git(folder, ...args).then(
    (answer) => answer || null,
    () => null,
  );
}

/** For a command that was given `-z`. */
export async function gitList(folder: string, ...args: string[]): Promise<string[]> {
  return splitList(await runGit(folder, args));
}

export function splitList(output: Buffer | string): string[] {
  return output.toString().split("\0").filter(Boolean);
}

/** The work trees of one repository share it. */
export function findGitFolder(folder: string): Promise<string> {
  return git(folder, "rev-parse", "--path-format=absolute", "--git-common-dir");
}

export function resolveCommit(folder: string, name: string): Promise<string | null> {
  return gitOrNull(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`);
}

/** The files are those that differ from the first parent. They are not known if a shallow clone lacks it. */
export type CommitDetails = { parent?: string; seconds: number; changedFiles?: string[] };

/** From the raw object, since at the edge of a shallow clone `git log` hides the parent and shows every file as new. */
export async function readCommit(folder: string, commit: string): Promise<CommitDetails> {
  const [header = ""] = (await git(folder, "cat-file", "commit", commit)).split("\n\n");
  const parent = /^parent (\w+)$/m.exec(header)?.[1];
  const seconds = Number(/^committer .* (\d+) [+-]\d+$/m.exec(header)?.[1] ?? 0);
  if (parent && !(await resolveCommit(folder, parent))) return { parent, seconds };
  const options = ["-r", "--no-commit-id", "--name-only", "--no-renames", "-z"];
  return {
    parent,
    seconds,
    changedFiles: await gitList(folder, "diff-tree", ...options, parent ?? "--root", commit),
  };
}

/** For a name that came from outside, which must be a hash and not any of git's other spellings. */
export async function resolveHash(folder: string, hash: string): Promise<string | null> {
  return /^[0-9a-f]{7,64}$/.test(hash) ? resolveCommit(folder, hash) : null;
}

export async function isAncestor(folder: string, hash: string, of: string): Promise<boolean> {
  const commit = await resolveHash(folder, hash);
  return commit !== null && (await gitOrNull(folder, "merge-base", commit, of)) === commit;
}

/** The clone has the commit, and no branch or tag leads to it any more, as after a reset. */
export async function isDropped(folder: string, commit: string): Promise<boolean> {
  const hash = await resolveHash(folder, commit);
  return hash !== null && !(await git(folder, "for-each-ref", "--count=1", "--contains", hash)).trim();
}
