// The two measures of which lines the tests hold. Neither changes the verdict.

import { HUNK_STATES } from "@/server/contract/holding";
import { distinct, sortBy } from "@/server/lib/collections";
import type { Scratch } from "@/server/runner/scratch/clone";
import type { Checked, Ends } from "./check-goal";
import { listSources, measureLines } from "./coverage";
import type { Diff } from "./edits";
import { type Hunk, listHunks } from "./hunks";
import { probeHunks } from "./probe";
import type { CheckResult, ProbedHunk, Reason } from "./result";

export type Measured = { ends: Ends; diff: Diff; checks: Checked[]; isTestSide: (path: string) => boolean };

const CHANGED_LINES_MAX = 200_000;
const EDITS_SHOWN = 10;

export async function withHolding(
  scratch: Scratch,
  result: CheckResult,
  { ends, diff, checks, isTestSide }: Measured,
  probeSeconds?: number,
): Promise<CheckResult> {
  if (!probeSeconds && !checks.some(({ goal }) => goal.head.coverage)) return result;
  const size = (await diff.listChanges()).reduce((sum, { added, removed }) => sum + added + removed, 0);
  if (size > CHANGED_LINES_MAX)
    return withNotes(result, [`The change has over ${CHANGED_LINES_MAX.toLocaleString("en")} lines.`]);
  const hunks = await listHunks(diff, ends, isTestSide);
  const covered = withLines(result, checks, hunks);
  const outcomes = probeSeconds && (await probeHunks(scratch, ends, checks, hunks, probeSeconds));
  if (!outcomes) return covered;
  const probed: ProbedHunk[] = [];
  for (const [hunk, outcome] of sortBy([...outcomes], ([, { state }]) => [HUNK_STATES.indexOf(state)])) {
    const { file, from, to } = hunk;
    const isShown = outcome.state === "unheld" && probed.length < EDITS_SHOWN;
    probed.push({ file, from, to, ...outcome, edit: isShown ? await diff.readEdit(hunk) : undefined });
  }
  const goals = covered.goals.map((goal, at) => ({ ...goal, executed: checks[at]?.sides.executed ?? 0 }));
  return { ...covered, goals, hunks: probed };
}

function withLines(result: CheckResult, checks: Checked[], hunks: Hunk[]): CheckResult {
  const reports = checks.map(({ sides }) => sides.runsOf("head")[0]?.coverage);
  const all = distinct(reports.map((each) => each?.marks));
  const lines = measureLines(hunks, all);
  const problems = distinct(reports.map((each) => each?.problem));
  if (!lines && all.length > 0) problems.push("The coverage report names none of the changed files.");
  const goals = result.goals.map((goal, at) => ({
    ...goal,
    lines: measureLines(hunks, distinct([reports[at]?.marks])),
  }));
  return withNotes({ ...result, goals, lines }, listSources(hunks).length > 0 ? problems : []);
}

function withNotes(result: CheckResult, problems: string[]): CheckResult {
  const notes = problems.map(
    (problem): Reason => ({
      code: "not_measured",
      text: `Which lines the tests ran is not known. ${problem}`,
    }),
  );
  return { ...result, reasons: [...result.reasons, ...notes] };
}
