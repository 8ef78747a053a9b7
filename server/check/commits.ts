import { LIST_LENGTH_MAX } from "@/server/contract/limits";
import { Problem } from "@/server/contract/problem";
import { GitError } from "@/server/integrations/git/git";
import { readLog } from "@/server/integrations/git/log";
import type { Origins } from "@/server/integrations/git/origins";
import { findOrigins } from "@/server/integrations/git/origins";
import type { Scratch } from "@/server/runner/scratch/clone";
import type { CheckOptions } from "./check";
import { checkChange, rangeBetween, withoutRuns } from "./check";
import type { Described } from "./record";
import { describeCheck, describeResult } from "./record";

/** Checks what has landed between two commits. Whatever keeps that from being done is its verdict, `unknown`. */
export async function checkCommits(
  scratch: Scratch,
  base: string | undefined,
  head: string,
  options: CheckOptions,
): Promise<Described> {
  const range = await rangeBetween(scratch.options.root, base ?? head, head);
  if (!base) return describeResult(withoutRuns(range, "This clone has no commit before it to compare with."));
  try {
    return await describeCheck(await checkChange(scratch, range, options));
  } catch (error) {
    if (scratch.options.signal?.aborted || !(error instanceof Problem || error instanceof GitError))
      throw error;
    return describeResult(withoutRuns(range, `It could not be set up. ${error.message}`));
  }
}

export async function findOriginsBetween(
  root: string,
  base: string | undefined,
  head: string,
  isCommitted = true,
): Promise<Origins> {
  const commits = await readLog(root, `--max-count=${LIST_LENGTH_MAX}`, head, ...(base ? [`^${base}`] : []));
  return findOrigins(root, commits, isCommitted);
}

/** A check that had no goal to run says nothing that is worth keeping. */
export function hadGoal({ check }: Described): boolean {
  return !check.reasons.some(({ code }) => code === "no_goal");
}
