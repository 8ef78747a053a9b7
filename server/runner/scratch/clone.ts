import { closeSync, existsSync, openSync } from "node:fs";
import { copyFile, mkdir, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryLock } from "fs-native-extensions";
import { glob } from "tinyglobby";
import { type GitOptions, git, runGit, splitList } from "@/server/integrations/git/git";
import { killRun } from "@/server/integrations/process/process";

export type ScratchOptions = {
  /** The repository, which is only read. */
  root: string;
  /** What the clone's own folder is called, since some builds take their name from it. Default: as the root's. */
  name?: string;
  /** Where the clone is kept. */
  folder: string;
  /** Marks the processes that run there. */
  run: string;
  signal?: AbortSignal;
  /** Called once, if another process has the folder. */
  onWait?: () => void;
};

/** By path: the mode and the id of its object, with a space between. */
export type TreeFiles = Map<string, string>;

export type GitPlace = { workTree?: string; index?: string; objects?: string };

/** What the folder holds from earlier runs. */
type State = {
  /** The whole second that the files last written were dated with. */
  stamp: number;
  /** By the digest of a setup command: what it ran on, and the paths that it made. */
  setups: Record<string, { inputs: string | null; made: string[] }>;
  /** By path: the fingerprint of the installed dependencies that were copied there. */
  copied: Record<string, string>;
  carried: string[];
};

const LOCK_POLL_MS = 100;
const KEPT_MS = 14 * 24 * 60 * 60 * 1000;
// These settings of the repository are about its own work tree, or would write to it.
const CONFIG = [
  "core.bare=false",
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.untrackedCache=false",
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "core.ignoreStat=false",
  "core.safecrlf=false",
  "index.sparse=false",
  "submodule.recurse=false",
  "maintenance.auto=false",
  "gc.auto=0",
  "checkout.workers=0",
];

/**
 * A clone in which trees are put and goals are run. Git fills it through the repository's own git folder,
 * so its filters (LFS), ignore rules and promisor remote apply, and the index and new objects stay here.
 */
export class Scratch {
  readonly workTree: string;
  state: State = { stamp: 0, setups: {}, copied: {}, carried: [] };
  /** Every work tree of the repository, the longest path first. */
  origins: string[] = [];
  private gitFolder = "";
  private readonly keptFolder: string;
  /** The trees whose files are known, by id. */
  readonly trees = new Map<string, TreeFiles>();

  private constructor(readonly options: ScratchOptions) {
    this.workTree = join(options.folder, "tree", options.name ?? basename(options.root));
    this.keptFolder = join(options.folder, "kept");
  }

  /** Holds the folder's lock for as long as it is used. The system drops the lock if this process dies. */
  static async use<Result>(
    options: ScratchOptions,
    use: (scratch: Scratch) => Promise<Result>,
  ): Promise<Result> {
    await mkdir(options.folder, { recursive: true, mode: 0o700 });
    const lock = openSync(join(options.folder, "lock"), "a");
    try {
      for (let tries = 0; !tryLock(lock); tries++) {
        if (tries === 0) options.onWait?.();
        await sleep(LOCK_POLL_MS, null, { signal: options.signal });
      }
      // In case the cache folder lies inside a repository, as it may in CI.
      await writeFile(join(options.folder, ".gitignore"), "*\n");
      const scratch = new Scratch({ ...options, folder: await realpath(options.folder) });
      await Promise.all([killRun(options.run), scratch.borrowRepository(), scratch.loadState()]);
      return await use(scratch);
    } finally {
      closeSync(lock);
    }
  }

  /** Runs git on this clone's files and index, or on those that are named. */
  git(args: string[], on: GitPlace & Pick<GitOptions, "input"> = {}): Promise<Buffer> {
    const { input, workTree = this.workTree, index = this.gitPath("index") } = on;
    const env = {
      GIT_DIR: this.gitFolder,
      GIT_WORK_TREE: workTree,
      GIT_INDEX_FILE: index,
      GIT_OBJECT_DIRECTORY: on.objects ?? this.gitPath("objects"),
      GIT_LITERAL_PATHSPECS: "1",
    };
    return runGit(workTree, args, { env, input, config: CONFIG });
  }

  gitPath(...parts: string[]): string {
    return join(this.workTree, ".git", ...parts);
  }

  async listTree(tree: string): Promise<TreeFiles> {
    const known = this.trees.get(tree);
    if (known) return known;
    const files: TreeFiles = new Map();
    for (const line of splitList(await this.git(["ls-tree", "-r", "-z", tree]))) {
      const tab = line.indexOf("\t");
      files.set(line.slice(tab + 1), `${line.slice(0, 7)}${line.slice(line.indexOf(" ", 7) + 1, tab)}`);
    }
    this.trees.set(tree, files);
    return files;
  }

  /** The folder for objects that a later use needs. Git dates an object anew whenever it is written again. */
  async keptObjects(): Promise<string> {
    const cwd = this.keptFolder;
    for (const path of await glob("??/*", { cwd, absolute: true }))
      if ((await stat(path)).mtimeMs < Date.now() - KEPT_MS) await rm(path);
    return cwd;
  }

  async saveState(): Promise<void> {
    const path = join(this.options.folder, "state.json");
    await writeFile(`${path}.draft`, JSON.stringify(this.state));
    await rename(`${path}.draft`, path);
  }

  private async loadState(): Promise<void> {
    const saved = readFile(join(this.options.folder, "state.json"), "utf8").then(JSON.parse);
    Object.assign(this.state, await saved.catch(() => ({})));
  }

  /** Makes `.git` a repository with the same history and tags, for tests and builds that ask git. */
  private async borrowRepository(): Promise<void> {
    const { root } = this.options;
    const asked = ["--git-dir", "--git-common-dir", "--git-path", "objects", "--show-object-format"];
    const [paths, refs, workTrees] = await Promise.all([
      git(root, "rev-parse", "--path-format=absolute", ...asked),
      git(
        root,
        "for-each-ref",
        "--format=%(objectname) %(refname)",
        "refs/heads",
        "refs/remotes",
        "refs/tags",
      ),
      git(root, "worktree", "list", "--porcelain"),
    ]);
    const [gitFolder = "", common = "", objects = "", format = ""] = paths.split("\n");
    this.gitFolder = gitFolder;
    const others = [...workTrees.matchAll(/^worktree (.*)$/gm)].map(([, path = ""]) => path);
    this.origins = [...new Set([root, ...others])].sort((a, b) => b.length - a.length);

    // What an earlier use left here is either garbage, or a lock that nobody holds.
    for (const name of ["objects", "refs", "shallow", "config", "config.lock", "index.lock", "HEAD.lock"])
      await rm(this.gitPath(name), { recursive: true, force: true });
    await mkdir(this.workTree, { recursive: true });
    await runGit(this.workTree, ["init", "--quiet", "--template=", `--object-format=${format}`], {
      env: { GIT_DEFAULT_REF_FORMAT: "files" },
    });
    await mkdir(join(this.keptFolder, "info"), { recursive: true });
    await writeFile(join(this.keptFolder, "info", "alternates"), `${objects}\n`);
    await writeFile(this.gitPath("objects", "info", "alternates"), `${objects}\n${this.keptFolder}\n`);
    await writeFile(this.gitPath("packed-refs"), refs && `${refs}\n`);
    if (existsSync(join(common, "shallow"))) await copyFile(join(common, "shallow"), this.gitPath("shallow"));
  }
}

export function readObjectId(entry = ""): string {
  return entry.slice(entry.lastIndexOf(" ") + 1);
}
