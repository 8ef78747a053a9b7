import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { GoalFile } from "@/server/contract/jobs";
import { gitList } from "@/server/integrations/git/git";
import { findVirtualEnvironments } from "@/server/runner/scratch/dependencies";

/** What a goal is inferred from: the files of one tree, and what the user has installed beside them. */
export type Project = {
  root: string;
  files: Set<string>;
  load: (path: string) => Promise<Uint8Array>;
  /** Empty for a file that is not there. */
  read: (path: string) => Promise<string>;
  /** The folders of the Python environments in the work tree. */
  virtualEnvironments: string[];
};

/** How a project's tests are run and read. */
export type Recipe = Pick<GoalFile, "setup" | "command" | "junit" | "jest" | "output" | "coverage" | "carry">;

export function toProject(root: string, paths: Iterable<string>, loadBytes: Project["load"]): Project {
  const files = new Set(paths);
  const loaded = new Map<string, Promise<Uint8Array>>();
  const load: Project["load"] = (path) => {
    const bytes = loaded.get(path) ?? loadBytes(path);
    loaded.set(path, bytes);
    return bytes;
  };
  return {
    root,
    files,
    load,
    read: async (path) => (files.has(path) ? new TextDecoder().decode(await load(path)) : ""),
    virtualEnvironments: findVirtualEnvironments(root),
  };
}

export async function projectOnDisk(root: string): Promise<Project> {
  const paths = await gitList(
    root,
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    "-x",
    "node_modules",
  );
  const present = paths.filter((path) => existsSync(join(root, path)));
  return toProject(root, present, (path) => readFile(join(root, path)));
}

export function findFiles({ files }: Project, pattern: RegExp): string[] {
  return [...files].filter((path) => pattern.test(path));
}
