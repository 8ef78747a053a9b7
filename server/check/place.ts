import { basename, dirname, join, resolve } from "node:path";
import envPaths from "env-paths";
import { sha256 } from "@/server/contract/ids";
import type { ScratchOptions } from "@/server/runner/scratch/clone";

export function cacheDir(): string {
  return resolve(process.env.EWB_CACHE_DIR || envPaths("evidence-workbench", { suffix: "" }).cache);
}

/** The clone that is kept for a repository. Its work trees share its git folder, and so the clone. */
export function placeScratch(root: string, gitFolder: string, user: "checks" | "runner"): ScratchOptions {
  const name = basename(basename(gitFolder) === ".git" ? dirname(gitFolder) : gitFolder);
  const folder = join(cacheDir(), user, sha256(gitFolder).slice(0, 12));
  return { root, name, folder, run: sha256(folder).slice(0, 12) };
}
