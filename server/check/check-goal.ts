import { isManifest } from "@/server/runner/conventions";
import type { Tree } from "@/server/runner/scratch/checkout";
import type { Scratch, TreeFiles } from "@/server/runner/scratch/clone";
import { findBorrowed } from "@/server/runner/scratch/dependencies";
import type { Change } from "./finding";
import type { CheckedGoal } from "./goals";
import { indexNames } from "./names";
import type { Run, Runs } from "./run";
import { type Bench, type Plan, Sides } from "./sides";
import { findTestSide } from "./test-side";
import { mixTrees } from "./trees";
import { findObstacle, findTrouble, type Judgement, judgeGoal } from "./verdict";

/** The two ends of a change, and the paths at which they differ. */
export type Ends = Record<"base" | "head", Tree & { files: TreeFiles }> & { paths: string[] };

export type Checked = Judgement & { goal: CheckedGoal; change: Change; sides: Sides };

// A base that was run longer ago than this may have met other tools or services than head did.
const BASE_TRUSTED_MS = 10 * 60 * 1000;
const NO_CASES: Run[] = [{ cases: [] }, { cases: [] }];

export async function checkGoal(bench: Bench, goal: CheckedGoal, ends: Ends): Promise<Checked> {
  const { scratch } = bench;
  const { includes: isTestSide, holdsTests } = findTestSide(goal.base);
  const sides = new Sides(bench, await findBorrowed(scratch.options.root, goal.head, ends.head.files));
  const hadTests = (): boolean => [...ends.base.files.keys()].some(holdsTests);
  const runs = (): Runs => collectRuns(sides, hadTests);

  const change: Change = {
    paths: new Set(ends.paths),
    isTestSide,
    touchesTests: ends.paths.some(isTestSide),
    touchesManifest: ends.paths.some(isManifest),
    filesNaming: () => [],
  };
  const runEnds = async (): Promise<void> => {
    sides.plan({ base: { goal: goal.base, tree: ends.base }, head: { goal: goal.head, tree: ends.head } });
    await sides.ensure("base");
    if (findTrouble(runs().base)?.kind !== "setup") await sides.ensure("head");
  };
  const [mixed] = await Promise.all([
    planMixed(scratch, goal, ends, ends.paths.filter(isTestSide)),
    runEnds(),
  ]);
  sides.plan(mixed);
  let indexed: "none" | "changed" | "all" = "none";
  for (;;) {
    if (!findObstacle(runs()) && !findTrouble(runs().head)) {
      await sides.ensure("oldTests");
      await sides.ensure("oldCode");
    }
    const judgement = judgeGoal(runs(), change);
    // Most changes only add cases, and need not pay for reading every test file.
    const needed = judgement.findings.every(({ fact }) => fact === "idle" || fact === "shown")
      ? "changed"
      : "all";
    if (indexed !== "all" && indexed !== needed) {
      change.filesNaming = await indexNames(
        scratch,
        ends,
        needed === "all" ? isTestSide : (path) => change.paths.has(path) && isTestSide(path),
      );
      indexed = needed;
      continue;
    }
    const unrepeated = judgement.deciding.find((side) => runs()[side].length === 1);
    if (unrepeated) await sides.run(unrepeated, sides.runsOf(unrepeated));
    else if (isBaseInDoubt(sides, judgement)) await sides.run("base", []);
    else return { ...judgement, goal, change, sides };
  }
}

async function planMixed(
  scratch: Scratch,
  goal: CheckedGoal,
  { base, head, paths }: Ends,
  tests: string[],
): Promise<Plan> {
  const mix = async (code: Tree, other: Ends["base"]): Promise<Tree> => {
    if (tests.length === 0) return code;
    return tests.length === paths.length
      ? other
      : { id: await mixTrees(scratch, code.id, tests, other.files), commit: code.commit };
  };
  const [oldTests, oldCode] = await Promise.all([mix(head, base), mix(base, head)]);
  return {
    oldTests: { goal: goal.head, tree: oldTests },
    oldCode: { goal: goal.base, tree: oldCode },
  };
}

/** Most runners take it for an error that there is no test, and a base from before the first test may lack the runner. */
function collectRuns(sides: Sides, hadTests: () => boolean): Runs {
  const [base = [], head = [], oldTests = [], oldCode = []] = (
    ["base", "head", "oldTests", "oldCode"] as const
  ).map((side) => sides.runsOf(side));
  const isBlank = (runs: Run[]): boolean =>
    runs.length > 0 &&
    runs.every(({ cases }) => cases.every(({ standsFor }) => standsFor === "run")) &&
    (runs.every(({ trouble }) => !trouble) || !hadTests());
  if (!isBlank(base)) return { base, head, oldTests, oldCode };
  const couldNotLoad = oldCode === head ? head : oldCode.map(({ cases }) => ({ cases }));
  return {
    base: NO_CASES,
    head,
    oldTests: oldTests !== head && isBlank(oldTests) ? NO_CASES : oldTests,
    oldCode: oldCode === base ? NO_CASES : couldNotLoad,
  };
}

/** A package that was installed since base was run, or a database that is down now, is not the change's doing. */
function isBaseInDoubt(sides: Sides, { findings }: Judgement): boolean {
  const cachedAt = sides.cachedAt("base");
  if (cachedAt === null || sides.cachedAt("head") !== null) return false;
  const isOld = Date.now() - cachedAt > BASE_TRUSTED_MS;
  return findings.some(
    ({ fact, subject }) => (fact === "fixed" && (isOld || subject.standsFor)) || (fact === "broke" && isOld),
  );
}
