import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { GoalFile } from "@/server/contract/jobs";
import { type GoalRun, toProof } from "@/server/runner/prove";
import { Scratch, type ScratchOptions } from "./clone";
import { runOnTree } from "./run";

/** Runs a goal on a commit in a clone of its own, so that no earlier run can have had a hand in it. */
export async function proveCommit(
  goal: GoalFile,
  commit: string,
  options: Omit<ScratchOptions, "folder">,
  hasRunBefore: boolean,
): Promise<GoalRun> {
  try {
    const folder = temporaryFolder(options.run);
    const execution = await Scratch.use({ ...options, folder }, (scratch) =>
      runOnTree(scratch, goal, { id: commit, commit }),
    );
    return toProof(goal, execution, hasRunBefore);
  } finally {
    await removeTemporaryClone(options.run);
  }
}

export function removeTemporaryClone(run: string): Promise<void> {
  return rm(temporaryFolder(run), { recursive: true, force: true, maxRetries: 3 });
}

function temporaryFolder(run: string): string {
  return join(tmpdir(), `ewb-${run}`);
}
