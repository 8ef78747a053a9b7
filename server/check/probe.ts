// Undoes the edits to the code, and sees whether any test misses them.

import { distinct, sortBy } from "@/server/lib/collections";
import { promisesReport } from "@/server/runner/execute";
import type { Scratch } from "@/server/runner/scratch/clone";
import type { Checked, Ends } from "./check-goal";
import { neverRan } from "./coverage";
import { type Hunk, undoHunks } from "./hunks";
import type { ProbedHunk } from "./result";
import { searchGroups } from "./search";
import { findTrouble, judgeGoal } from "./verdict";

type Outcome = Pick<ProbedHunk, "state" | "cases">;

const CASES_MAX = 20;
// Undoing an edit can make a loop endless. A run counts as hanging once it takes this many times as long as head's.
const HANG_FACTOR = 5;
const HANG_SECONDS_MIN = 10;

const UNHELD: Outcome = { state: "unheld", cases: [] };
const NOT_PROBED: Outcome = { state: "not_probed", cases: [] };

/** Undefined if no goal ran at head. A linter holds nothing, so a goal without a report counts only if all are such. */
export async function probeHunks(
  scratch: Scratch,
  ends: Ends,
  checks: Checked[],
  hunks: Hunk[],
  seconds: number,
): Promise<Map<Hunk, Outcome> | undefined> {
  const deadlineMs = performance.now() + seconds * 1000;
  const named = checks.filter(({ goal }) => promisesReport(goal.head));
  const judges = named.length > 0 ? named : checks;
  if (
    judges.length === 0 ||
    judges.some(({ sides }) => sides.runsOf("head").length === 0 || findTrouble(sides.runsOf("head")))
  )
    return undefined;
  const isUnreached = (hunk: Hunk): boolean =>
    judges.every(({ sides }) => neverRan(hunk, sides.runsOf("head")[0]?.coverage?.marks ?? {}));
  const outcomes = new Map(hunks.map((hunk) => [hunk, isUnreached(hunk) ? UNHELD : NOT_PROBED]));
  const open = hunks.filter((hunk) => outcomes.get(hunk) === NOT_PROBED);
  await searchGroups(
    sortBy(open, (hunk) => [-hunk.old.count - hunk.new.count]),
    async (group) => {
      const tree = await undoHunks(scratch, ends, group);
      let outcome = UNHELD;
      for (const judge of judges)
        if (outcome === UNHELD) outcome = await runWithout(judge, tree, ends, deadlineMs);
      scratch.trees.delete(tree);
      if (outcome === NOT_PROBED && performance.now() >= deadlineMs) return null;
      if (outcome === UNHELD || group.length === 1) for (const hunk of group) outcomes.set(hunk, outcome);
      return outcome === UNHELD ? "green" : "red";
    },
  );
  return outcomes;
}

async function runWithout(
  { goal, sides, change, findings }: Checked,
  tree: string,
  ends: Ends,
  deadlineMs: number,
): Promise<Outcome> {
  const head = sides.runsOf("head");
  const left = (deadlineMs - performance.now()) / 1000;
  if (left <= 0) return NOT_PROBED;
  const patience = Math.max(HANG_SECONDS_MIN, (HANG_FACTOR * (head[0]?.durationMs ?? 0)) / 1000);
  const timeout = `PT${Math.ceil(Math.min(left, patience))}S`;
  sides.plan({ probe: { goal: { ...goal.head, timeout }, tree: { id: tree, commit: ends.head.commit } } });
  await sides.ensure("probe");
  const undone = sides.runsOf("probe");
  const trouble = findTrouble(undone);
  if (trouble && performance.now() >= deadlineMs) return NOT_PROBED;
  if (trouble?.kind === "fault")
    return /time limit/.test(trouble.text) ? { state: "held", cases: [] } : NOT_PROBED;
  if (trouble) return { state: "needed", cases: [] };

  const flaky = new Set(findings.filter(({ fact }) => fact === "flaky").map(({ subject }) => subject.name));
  const runs = { base: head, head: undone, oldTests: undone, oldCode: head };
  const broken = judgeGoal(runs, { ...change, touchesTests: true })
    .findings.filter(({ fact }) => fact === "broke")
    .map(({ subject }) => subject)
    .filter(({ name, isThreshold }) => !isThreshold && !flaky.has(name));
  const cases = distinct(broken.map(({ name, standsFor }) => (standsFor ? null : name)));
  if (cases.length > 0) return { state: "held", cases: cases.slice(0, CASES_MAX) };
  return broken.length > 0 ? { state: "needed", cases: [] } : UNHELD;
}
