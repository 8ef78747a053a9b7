import { withScratch } from "@/cli/check/scratch";
import { type CheckOptions, checkChange, type Range, withoutRuns } from "@/server/check/check";
import { findOriginsBetween, hadGoal } from "@/server/check/commits";
import { type Described, describeCheck, describeResult } from "@/server/check/record";
import type { CheckResult } from "@/server/check/result";
import type { Origins } from "@/server/integrations/git/origins";
import type { Checkout } from "./checkout";

/** Without `described`, there was no goal to run, and nothing is worth recording. */
export type CheckedWork = { result: CheckResult; described?: Described; origins: Origins };

export async function checkWork(
  checkout: Checkout,
  { range, unseen: [unseen] }: { range: Range; unseen: string[] },
  { onProgress, ...choice }: Partial<Pick<CheckOptions, "given" | "applies" | "onProgress">>,
): Promise<CheckedWork> {
  const { base, head, isDirty } = range;
  const origins = await findOriginsBetween(checkout.root, base, head, !isDirty && head !== base);
  if (unseen) {
    const result = withoutRuns(
      range,
      `${unseen} is very large, or is a submodule with changes. Commit it or ignore it.`,
    );
    return { result, described: describeResult(result), origins };
  }
  return withScratch(checkout, async (scratch, show) => {
    const examined = await checkChange(scratch, range, {
      ...choice,
      keys: [],
      useCache: true,
      onProgress(progress): void {
        show(progress);
        onProgress?.(progress);
      },
    });
    const [{ result }, described] = [examined, await describeCheck(examined)];
    return {
      result,
      described: hadGoal(described) && result.goals.length > 0 ? described : undefined,
      origins,
    };
  });
}
