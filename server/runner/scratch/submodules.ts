import { existsSync } from "node:fs";
import { join } from "node:path";
import { GitError, git, gitOrNull, resolveCommit, runGit, splitList } from "@/server/integrations/git/git";
import type { Scratch, TreeFiles } from "./clone";

const SUBMODULE_MODE = "160000";

export async function updateSubmodules({ options, workTree }: Scratch, files: TreeFiles): Promise<void> {
  if (!files.has(".gitmodules")) return;
  // A submodule's address may be relative to its parent's.
  const origin = (await gitOrNull(options.root, "config", "remote.origin.url")) ?? options.root;
  await git(workTree, "config", "remote.origin.url", origin);
  await updateEach(options.root, workTree);
}

/** Takes each submodule from the repository's own checkout of it where it can, and else from its address. */
async function updateEach(source: string, workTree: string): Promise<void> {
  const listed = await gitOrNull(
    workTree,
    "config",
    "--null",
    "--file",
    ".gitmodules",
    "--get-regexp",
    "\\.path$",
  );
  for (const entry of splitList(listed ?? "")) {
    const [setting = "", path = ""] = entry.split("\n");
    const [mode, commit = ""] = (await git(workTree, "ls-files", "--stage", "--", path)).split(" ");
    if (mode !== SUBMODULE_MODE) continue;
    const [local, place] = [join(source, path), join(workTree, path)];
    const isLocal = existsSync(join(local, ".git")) && (await resolveCommit(local, commit)) !== null;
    const config = [
      "protocol.file.allow=always",
      ...(isLocal ? [`${setting.replace(/path$/, "url")}=${local}`] : []),
    ];
    try {
      if (isLocal && existsSync(join(place, ".git")))
        await git(place, "fetch", "--quiet", "--", local, commit);
      await runGit(workTree, ["submodule", "update", "--init", "--force", "--", path], { config });
    } catch (error) {
      const advice = "Run `git submodule update --init --recursive`, and try again.";
      throw new GitError(
        `The submodule ${path} could not be checked out. ${advice} ${(error as Error).message}`,
      );
    }
    if (existsSync(join(place, ".gitmodules"))) await updateEach(local, place);
  }
}
