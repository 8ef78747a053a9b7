import { expect, test } from "vitest";
import type { Goal } from "@/db/schema/proofs";
import type { ProofResult } from "@/server/contract/records/proof";
import { DAY } from "@/server/lib/time";
import { definitionOf, NOW, proofsOf } from "@/test/history";
import { proof } from "@/test/records";
import { advance, listGoalReasons, NOT_RUN } from "./summary";

/** From runs such as "a:passed b:failed". */
function standingAfter(runs: string) {
  const records = [...runs.matchAll(/(\w+):(\w+)/g)].map(([, commit, result]) =>
    proof("build", commit!, result as ProofResult),
  );
  return proofsOf(records).reduce(advance, NOT_RUN);
}

test.each([
  ["a:passed b:passed", "b", undefined, { result: "passed", length: 2 }],
  ["a:passed b:failed c:failed", "a", "b", { result: "failed", length: 2 }],
  ["a:failed b:passed c:failed", "b", "c", { result: "failed", length: 1 }],
  ["a:passed b:failed c:runner_failure d:blocked e:inconclusive", "a", "b", { result: "failed", length: 1 }],
  ["a:passed b:inconclusive c:passed", "c", undefined, { result: "passed", length: 2 }],
  ["a:blocked", undefined, undefined, null],
])("after %s, last green is %s and first failing %s", (runs, green, failing, streak) => {
  const standing = standingAfter(runs);
  expect([standing.lastGreen?.commit, standing.firstFailing?.commit, standing.streak]).toEqual([
    green,
    failing,
    streak,
  ]);
});

test.each([
  ["a:failed b:passed", false],
  ["a:failed a:passed", true],
  ["a:passed b:passed a:failed", true],
  ["a:runner_failure a:passed", false],
  ["abcdef1:failed abcdef1234567890:passed", true],
  [`a:passed a:failed ${"b:passed ".repeat(9)}`, true],
  [`a:passed a:failed ${"b:passed ".repeat(10)}`, false],
])("whether %s is flaky", (runs, flaky) => {
  expect(standingAfter(runs).flaky !== null).toBe(flaky);
});

test.each([
  ["", 99 * DAY, ["not_run"]],
  ["a:passed", 7 * DAY, ["proof_passed"]],
  ["a:passed", 7 * DAY + 1, ["proof_passed", "proof_stale"]],
  ["a:failed", 99 * DAY, ["proof_failed"]],
  ["a:failed b:runner_failure", 0, ["runner_failure", "regression_open"]],
])("the reasons of a goal after %j and %d µs", (runs, age, reasons) => {
  const goal = { definition: definitionOf(), status: "enabled", standing: standingAfter(runs), requests: [] };
  expect(listGoalReasons(goal as unknown as Goal, NOW + age)).toEqual(reasons);
});
