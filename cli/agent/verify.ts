// How `ewb run` verifies its agent's work.

import { toTerminal } from "@/cli/check/terminal";
import type { Unchecked } from "@/cli/goals/check";
import { runGoals } from "@/cli/goals/check";
import { type Range, rangeBetween } from "@/server/check/check";
import { toVerification } from "@/server/check/record";
import type { Progress } from "@/server/check/sides";
import type { GoalFile } from "@/server/contract/jobs";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { CheckVerdict } from "@/server/contract/verdicts";
import { VERDICT_STATES } from "@/server/contract/verdicts";
import { words } from "@/server/contract/wording";
import type { GoalRun } from "@/server/runner/prove";
import { toProof } from "@/server/runner/prove";
import type { GoalCriterion } from "@/server/runner/verification";
import { goalsVerification, toCriterion } from "@/server/runner/verification";
import type { Changes } from "./changes";
import { checkWork } from "./check";
import type { Checkout } from "./checkout";
import type { Work } from "./work";

/** `runs` has the runs of the goals on the work as the agent left it, where any were made. */
export type Verified = {
  state: GoalCriterion["state"];
  criteria: GoalCriterion[];
  record: EvidenceInput;
  runs: Map<GoalFile, GoalRun>;
  failing: GoalFile[];
  verdict: CheckVerdict | null;
  lines: string[];
};

type About = { project: string; attempt: string };

const WORST_FIRST = ["failed", "inconclusive", "not_tested", "passed"] as const;

/** `base` is the commit that the agent started on. Without `goals`, one is inferred. Null if none applies. */
export async function verifyByCheck(
  about: About,
  { checkout, base, work }: { checkout: Checkout; base: string; work: Work | null },
  goals: Unchecked[] | undefined,
): Promise<Verified | null> {
  if (goals?.length === 0) return null;
  const given = goals?.map(({ goal }) => goal);
  const runs = new Map<GoalFile, GoalRun>();
  const onProgress = (progress: Progress): void => {
    const own = goals?.find(({ goal }) => goal.key === progress.goal.key);
    if (own && progress.state === "ran" && progress.side === "head" && !progress.isRepeat)
      runs.set(own.goal, toProof(own.goal, progress.execution, own.hasRunBefore));
  };
  const root = work?.root ?? checkout.root;
  const range = work?.range ?? (await emptyRange(root, base));
  const { result, described, origins } = await checkWork(
    { ...checkout, root },
    { range, unseen: work?.unseen ?? [] },
    { given, onProgress },
  );
  if (!described) return null;
  const broken = result.goals.filter(({ verdict }) => verdict === "broken").map(({ key }) => key);
  return {
    state: VERDICT_STATES[result.verdict],
    criteria: result.goals.map(({ key, verdict }) => ({
      key,
      state: VERDICT_STATES[verdict],
      text: `${given?.find((goal) => goal.key === key)?.title ?? key}: ${words(verdict)}`,
    })),
    record: toVerification(described, { ...about, round: 1 }, origins),
    runs,
    failing: given?.filter(({ key }) => broken.includes(key)) ?? [],
    verdict: result.verdict,
    lines: toTerminal(result, false),
  };
}

/** Without a commit there is nothing to compare with, so the goals are only run on what the agent leaves. */
export async function verifyByRuns(
  about: About,
  root: string,
  { files }: Changes,
  goals: Unchecked[],
): Promise<Verified | null> {
  const checked = await runGoals(goals, root);
  if (checked.length === 0) return null;
  const criteria = checked.map((each) => toCriterion(each, { changedFiles: files }));
  const stamp = { id: about.attempt, round: 1, occurredAt: new Date().toISOString() };
  const states = criteria.map(({ state }) => state);
  return {
    state: WORST_FIRST.find((state) => states.includes(state)) ?? "not_tested",
    criteria,
    record: goalsVerification({ ...about, ...stamp }, checked, { changedFiles: files }),
    runs: new Map(),
    failing: [],
    verdict: null,
    lines: criteria.map(({ state, text }) => `${state}: ${text}`),
  };
}

async function emptyRange(root: string, commit: string): Promise<Range> {
  const range = await rangeBetween(root, commit, commit);
  return { ...range, baseTree: range.tree };
}
