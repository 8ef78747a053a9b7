import { join } from "node:path";
import { Problem } from "@/server/contract/problem";
import { shortCommit } from "@/server/contract/wording";
import { git } from "@/server/integrations/git/git";
import type { Scratch } from "@/server/runner/scratch/clone";
import { RunCache } from "./cache";
import { type Checked, checkGoal, type Ends } from "./check-goal";
import { findChangedChecks } from "./checks-changed";
import { describeCases, describeChangedChecks, listLostLines } from "./describe";
import { type Project, toProject } from "./ecosystems/project";
import { Diff } from "./edits";
import { chooseGoals, type GoalChoice } from "./goals";
import { type HeldOut, type HeldOutOptions, tryHeldOut } from "./held-out";
import { type Measured, withHolding } from "./holding";
import type { CheckResult, GoalResult, Reason } from "./result";
import type { Bench } from "./sides";
import { findTestSide } from "./test-side";
import { compareTrees, readBlob } from "./trees";
import { chooseVerdict, summarize } from "./verdict";

/** `base` and `head` are the commits that the two trees are, or that they were made on top of. */
export type Range = { base: string; baseTree?: string; head: string; tree: string; isDirty: boolean };

export type Examined = Pick<Measured, "diff" | "isTestSide"> & {
  result: CheckResult;
  /** The held-out tests that broke, with their messages. They are kept out of the result, which an agent may read. */
  secrets: string[];
};

export type CheckOptions = GoalChoice &
  Pick<Bench, "useCache" | "onProgress"> &
  HeldOutOptions & { probeSeconds?: number };

const NOTHING_PASSES: Reason = {
  code: "nothing_passes",
  text: "No test passes, with or without the change.",
  next: "Mend what keeps them from passing, or add one that does.",
};
const NOTHING_BROKE: Reason = {
  code: "nothing_broke",
  text: "Nothing broke, and no test shows what the change does.",
};

/** Runs the goals on both ends of a change, and on each end's code with the other's tests. */
export async function checkChange(scratch: Scratch, range: Range, options: CheckOptions): Promise<Examined> {
  const ends = await loadEnds(scratch, range);
  const [base, head] = [ends.base, ends.head].map(({ files }) =>
    toProject(scratch.options.root, files.keys(), (path) => readBlob(scratch, files, path)),
  ) as [Project, Project];
  const chosen = await chooseGoals(base, head, options);
  const diff = new Diff(scratch, [ends.base.id, ends.head.id]);
  const testSides = (chosen.goals.length > 0 ? chosen.goals.map((goal) => goal.base) : [{}]).map(
    findTestSide,
  );
  const examined = {
    secrets: [] as string[],
    diff,
    isTestSide: (path: string) => testSides.some(({ includes }) => includes(path)),
  };
  if (options.expectsHeldOut && !chosen.goals.some((goal) => goal.base.heldOut))
    throw new Problem(
      "invalid_input",
      "Held-out tests are expected, and no goal at base names any in `heldOut`.",
    );
  if (ends.paths.length === 0) {
    const goals = chosen.goals.map(
      ({ base: { key } }): GoalResult => ({ key, verdict: "empty", executed: 0, cases: [], lostLines: [] }),
    );
    const text = range.baseTree ? "No file was changed." : `No file differs from ${shortCommit(range.base)}.`;
    return { ...examined, result: conclude(range, [{ code: "no_change", text }], goals) };
  }

  if (!options.useCache) Object.assign(scratch.state, { setups: {}, copied: {} });
  const bench = { ...options, scratch, cache: new RunCache(join(scratch.options.folder, "runs")) };
  const checks: (Checked & { key: string; heldOut: HeldOut })[] = [];
  for (const goal of chosen.goals) {
    const checked = await checkGoal(bench, goal, ends);
    const changed = await findChangedChecks(goal.base, goal.scripts, { base, head, paths: ends.paths });
    const heldOut = await tryHeldOut(scratch, ends, checked, options);
    const reasons = [...checked.reasons, ...heldOut.reasons, ...(await describeChangedChecks(changed, diff))];
    checks.push({ ...checked, key: goal.base.key, reasons, heldOut });
    examined.secrets.push(...heldOut.failures);
  }

  const hasPass = checks.some((each) => each.hasPass);
  const reasons: Reason[] = [];
  const goals: GoalResult[] = [];
  for (const { key, findings, change, sides, reasons: own, heldOut } of checks) {
    if (!hasPass && chooseVerdict(own) !== "unknown") own.push(NOTHING_PASSES);
    // The user will now mend the machine, and must not be answered from the cache.
    if (chooseVerdict(own) === "unknown") await sides.forget();
    reasons.push(...own.map((reason) => (checks.length > 1 ? { ...reason, goal: key } : reason)));
    const [cases, lostLines] = [
      await describeCases(findings, change, diff),
      await listLostLines(diff, change),
    ];
    if (heldOut.broken > 0) cases.unshift({ name: "Held-out tests", fact: "broke", count: heldOut.broken });
    goals.push({ key, verdict: chooseVerdict(own), executed: sides.executed, cases, lostLines });
  }
  const result = conclude(range, [...reasons, ...chosen.reasons], goals);
  if (result.verdict === "unknown") return { ...examined, result };
  const measured = { ...examined, ends, checks };
  return { ...examined, result: await withHolding(scratch, result, measured, options.probeSeconds) };
}

async function loadEnds(scratch: Scratch, range: Range): Promise<Ends> {
  const baseTree = range.baseTree ?? (await git(scratch.options.root, "rev-parse", `${range.base}^{tree}`));
  const paths = await compareTrees(scratch, baseTree, range.tree);
  return {
    base: { id: baseTree, commit: range.base, files: await scratch.listTree(baseTree) },
    head: { id: range.tree, commit: range.head, files: await scratch.listTree(range.tree) },
    paths,
  };
}

function conclude({ base, head, tree, isDirty }: Range, found: Reason[], goals: GoalResult[]): CheckResult {
  const verdict = chooseVerdict(found);
  const reasons = verdict === "unbroken" ? [NOTHING_BROKE, ...found] : found;
  return {
    verdict,
    summary: summarize(verdict, reasons),
    base,
    head: isDirty ? null : head,
    tree,
    reasons,
    goals,
  };
}

/** The range from one commit to another. */
export async function rangeBetween(root: string, base: string, head: string): Promise<Range> {
  return { base, head, tree: await git(root, "rev-parse", `${head}^{tree}`), isDirty: false };
}

/** For a change that cannot be put to any test. */
export function withoutRuns(range: Range, text: string): CheckResult {
  return conclude(range, [{ code: "tests_not_run", text }], []);
}
