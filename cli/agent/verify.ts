// How `ewb run` verifies its agent's work.

import { withScratch } from "@/cli/check/scratch";
import { toTerminal } from "@/cli/check/terminal";
import type { Unchecked } from "@/cli/goals/check";
import { runGoals } from "@/cli/goals/check";
import { checkChange, rangeBetween } from "@/server/check/check";
import { findOriginsBetween, hadGoal } from "@/server/check/commits";
import { describeCheck, toVerification } from "@/server/check/record";
import type { Progress } from "@/server/check/sides";
import { snapshotWorkTree } from "@/server/check/trees";
import type { GoalFile } from "@/server/contract/jobs";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { CheckVerdict } from "@/server/contract/verdicts";
import { VERDICT_STATES } from "@/server/contract/verdicts";
import { words } from "@/server/contract/wording";
import { resolveCommit } from "@/server/integrations/git/git";
import type { GoalRun } from "@/server/runner/prove";
import { toProof } from "@/server/runner/prove";
import type { GoalCriterion } from "@/server/runner/verification";
import { goalsVerification, toCriterion } from "@/server/runner/verification";
import type { Changes } from "./changes";
import type { Checkout } from "./checkout";

/** `runs` has the runs of the goals on the work as the agent left it, where any were made. */
export type Verified = {
  criteria: GoalCriterion[];
  record: EvidenceInput;
  runs: Map<GoalFile, GoalRun>;
  failing: GoalFile[];
  verdict: CheckVerdict | null;
  lines: string[];
};

/** Null if no goal applies. */
export type Verify = (
  about: { project: string; attempt: string },
  changes: Changes,
) => Promise<Verified | null>;

/** Called before the agent starts. Its work is then checked against the tree as it found it. */
export async function prepareCheck(
  checkout: Checkout,
  base: string,
  goals: Unchecked[],
  hasGoalFiles: boolean,
): Promise<Verify> {
  const { root } = checkout;
  const baseTree = await withScratch(checkout, (scratch) => snapshotWorkTree(scratch, { isKept: true }));
  const given = hasGoalFiles ? goals.map(({ goal }) => goal) : undefined;
  return async (about) => {
    if (given?.length === 0) return null;
    const runs = new Map<GoalFile, GoalRun>();
    const head = (await resolveCommit(root, "HEAD")) ?? base;
    const { result, described } = await withScratch(checkout, async (scratch, show) => {
      const [committed, tree] = [await rangeBetween(root, base, head), await snapshotWorkTree(scratch)];
      const onProgress = (progress: Progress): void => {
        show(progress);
        const own = goals.find(({ goal }) => goal.key === progress.goal.key);
        if (own && progress.state === "ran" && progress.side === "head" && !progress.isRepeat)
          runs.set(own.goal, toProof(own.goal, progress.execution, own.hasRunBefore));
      };
      const range = { ...committed, baseTree, tree, isDirty: tree !== committed.tree };
      const examined = await checkChange(scratch, range, { keys: [], given, useCache: true, onProgress });
      return { result: examined.result, described: await describeCheck(examined) };
    });
    if (!hadGoal(described) || result.goals.length === 0) return null;
    const origins = await findOriginsBetween(root, base, head, result.head !== null && head !== base);
    return {
      criteria: result.goals.map(({ key, verdict }) => ({
        key,
        state: VERDICT_STATES[verdict],
        text: `${given?.find((goal) => goal.key === key)?.title ?? key}: ${words(verdict)}`,
      })),
      record: toVerification(described, { ...about, round: 1 }, origins),
      runs,
      failing:
        given?.filter((goal) =>
          result.goals.some(({ key, verdict }) => key === goal.key && verdict === "broken"),
        ) ?? [],
      verdict: result.verdict,
      lines: toTerminal(result, false),
    };
  };
}

/** Without a commit there is nothing to compare with, so the goals are only run on what the agent leaves. */
export function prepareRuns(root: string, goals: Unchecked[]): Verify {
  return async (about, { files }) => {
    const checked = await runGoals(goals, root);
    if (checked.length === 0) return null;
    const criteria = checked.map((each) => toCriterion(each, { changedFiles: files }));
    const stamp = { id: about.attempt, round: 1, occurredAt: new Date().toISOString() };
    return {
      criteria,
      record: goalsVerification({ ...about, ...stamp }, checked, { changedFiles: files }),
      runs: new Map(),
      failing: [],
      verdict: null,
      lines: criteria.map(({ state, text }) => `${state}: ${text}`),
    };
  };
}
