import { isShallow } from "@/cli/check/range";
import { warn } from "@/cli/output";
import { git, gitOrNull } from "@/server/integrations/git/git";

/** Fetches commits, or refspecs, with all their history, and says whether it could. A CI's clone is the job's own. */
export async function fetchHistory(root: string, wanted: string[]): Promise<boolean> {
  warn("Fetching the history that this clone lacks…");
  const depth = (await isShallow(root)) ? ["--unshallow"] : [];
  const options = ["--quiet", "--no-tags", "--no-recurse-submodules", ...depth];
  return git(root, "fetch", ...options, "--end-of-options", "origin", ...wanted).then(
    () => true,
    () => false,
  );
}

export async function findMergeBase(root: string, head: string, target: string): Promise<string | null> {
  return gitOrNull(root, "merge-base", "--end-of-options", head, target);
}
