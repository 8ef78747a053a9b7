// Lays tests that the change's author never saw over both ends. The result tells their number, and nothing else of them.

import { plural } from "@/server/contract/wording";
import { git, gitOrNull, resolveCommit } from "@/server/integrations/git/git";
import type { Scratch, TreeFiles } from "@/server/runner/scratch/clone";
import type { Checked, Ends } from "./check-goal";
import type { Finding } from "./finding";
import type { Reason } from "./result";
import type { Runs } from "./run";
import type { Planned } from "./sides";
import { mixTrees } from "./trees";
import { findObstacle, findTrouble, judgeGoal } from "./verdict";

export type HeldOutOptions = {
  /** The change was to make them pass. */
  expectsHeldOut?: boolean;
  /** This clone should have them, so there is no verdict without them. */
  needsHeldOut?: boolean;
};

/** `failures` names them, and is for an operator alone. */
export type HeldOut = { reasons: Reason[]; broken: number; failures: string[] };

const NONE: HeldOut = { reasons: [], broken: 0, failures: [] };
const FAILURES_TOLD = 20;

export async function tryHeldOut(
  scratch: Scratch,
  ends: Ends,
  checked: Checked,
  { expectsHeldOut = false, needsHeldOut = expectsHeldOut }: HeldOutOptions,
): Promise<HeldOut> {
  const { goal, sides, change } = checked;
  const ref = goal.base.heldOut;
  if (!ref || sides.runsOf("head").length === 0 || findTrouble(sides.runsOf("head"))) return NONE;
  const say = (reason: Reason): HeldOut => ({ ...NONE, reasons: [reason] });
  const files = await listHeldOut(scratch, ends, ref);
  if (!files)
    return say({
      code: needsHeldOut ? "tests_not_run" : "held_out_missing",
      text: `The held-out tests were not run. This clone has no ${ref}.`,
      next: "Fetch it where no agent can read the clone.",
    });
  const paths = [...files.keys()].filter(change.isTestSide);
  const overlay = async (end: "base" | "head"): Promise<Planned> => ({
    goal: goal[end],
    tree: { id: await mixTrees(scratch, ends[end].id, paths, files), commit: ends[end].commit },
  });
  if (paths.length === 0)
    return say({
      code: "tests_not_run",
      text: `The held-out tests were not run. ${ref} has no test that base lacks.`,
      next: "Commit them there, or take `heldOut` out of the goal.",
    });
  sides.plan({ heldBase: await overlay("base"), heldHead: await overlay("head") });
  for (const side of ["heldBase", "heldHead"] as const) await sides.ensure(side);
  for (;;) {
    const [base, head] = [sides.runsOf("heldBase"), sides.runsOf("heldHead")];
    const runs = { base, head, oldTests: head, oldCode: base };
    if (findObstacle(runs))
      return say({
        code: "tests_not_run",
        text: "The held-out tests could not be run, with or without the change.",
        next: `Run the goal on ${ref} to see why.`,
      });
    const failing = listFailing(runs, checked, expectsHeldOut);
    if (failing.length > 0 && head.length === 1) await sides.run("heldHead", head);
    else return conclude(failing, ref);
  }
}

/** A branch also has the visible tests as they were when it left base, and those must not be put back. */
async function listHeldOut(scratch: Scratch, { base }: Ends, ref: string): Promise<TreeFiles | null> {
  const { root } = scratch.options;
  const commit = (await resolveCommit(root, ref)) ?? (await resolveCommit(root, `origin/${ref}`));
  if (!commit) return null;
  const fork = await gitOrNull(root, "merge-base", commit, base.commit);
  const filesAt = async (at: string): Promise<TreeFiles> =>
    scratch.listTree(await git(root, "rev-parse", `${at}^{tree}`));
  const shared = fork && fork !== commit ? await filesAt(fork) : base.files;
  return new Map([...(await filesAt(commit))].filter(([path, entry]) => shared.get(path) !== entry));
}

/** A case that the change keeps from running fails too, unless another has taken its place. */
function listFailing(runs: Runs, { change, findings: visible }: Checked, isExpected: boolean): Finding[] {
  const keyOf = ({ subject: { place, groups, name } }: Finding): string => [place, groups, name].join("\0");
  const told = new Set(visible.filter(({ fact }) => !["shown", "idle", "fixed"].includes(fact)).map(keyOf));
  const { findings } = judgeGoal(runs, { ...change, touchesTests: true });
  const known = new Set(visible.map(keyOf));
  const renewed = new Set(
    findings.filter((each) => each.isGain && !known.has(keyOf(each))).map(({ subject }) => subject.place),
  );
  const fails = ({ fact, subject }: Finding): boolean =>
    fact === "broke" ||
    (fact === "inherited" && isExpected) ||
    ((fact === "dropped" || fact === "removed") && !renewed.has(subject.place));
  return findings.filter((each) => fails(each) && !each.subject.isThreshold && !told.has(keyOf(each)));
}

function conclude(failing: Finding[], ref: string): HeldOut {
  const broken = failing.reduce((sum, { count }) => sum + count, 0);
  const reason: Reason =
    broken > 0
      ? { code: "held_out_broke", text: `${plural(broken, "held-out test")} broke.` }
      : { code: "held_out_passed", text: `No held-out test of ${ref} broke.` };
  const failures = failing
    .slice(0, FAILURES_TOLD)
    .map(({ subject, failure }) => `Held out: ${subject.name}\n${failure?.message ?? "It no longer runs."}`);
  return { reasons: [reason], broken, failures };
}
