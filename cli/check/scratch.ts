import { dirname } from "node:path";
import type { Checkout } from "@/cli/agent/checkout";
import { Failure } from "@/cli/failure";
import { interruptible } from "@/cli/interrupt";
import { warn } from "@/cli/output";
import { cacheDir, placeScratch } from "@/server/check/place";
import type { Bench } from "@/server/check/sides";
import { Scratch } from "@/server/runner/scratch/clone";
import { showProgress } from "./progress";

/** Uses the repository's scratch clone, with progress on the terminal and plain words for what ends a check early. */
export function withScratch<Result>(
  { root, stateFolder }: Checkout,
  use: (scratch: Scratch, onProgress: Bench["onProgress"]) => Promise<Result>,
): Promise<Result> {
  const onWait = (): void =>
    warn("Another check of this repository is running. This one starts when it ends.");
  return interruptible(async (signal) => {
    const { onProgress, stop } = showProgress();
    try {
      const options = { ...placeScratch(root, dirname(stateFolder), "checks"), signal, onWait };
      return await Scratch.use(options, (scratch) => use(scratch, onProgress));
    } catch (error) {
      if (signal.aborted)
        throw new Failure("Interrupted, so there is no verdict. Your files are as they were.");
      const { code, message } = error as NodeJS.ErrnoException;
      if (code !== "ENOSPC" && !/No space left on device|unable to write/.test(message)) throw error;
      throw new Failure(
        `The disk is full, so there is no verdict. Make room, then check again. ${cacheDir()} can be deleted.`,
      );
    } finally {
      stop();
    }
  });
}
