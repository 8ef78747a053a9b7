import { expect, test } from "vitest";
import type { ProofResult } from "@/server/contract/records/proof";
import { definitionOf, proofsOf } from "@/test/history";
import { proof } from "@/test/records";
import { judgeAttempt } from "./check";

const run = (result: ProofResult, fields = {}) =>
  proof("build", "own", result, { parent: "base", ...fields });
const twice = (fields = {}) => [run("failed", fields), run("failed", fields)];

function check(
  records: object[],
  earlier: ProofResult | null,
  { severity = "critical", files = ["src/a.ts"] } = {},
) {
  const definition = definitionOf({ severity, protect: ["test/**", "*.config.js"] });
  const before = earlier ? proofsOf(proof("build", "base", earlier))[0] : undefined;
  const verdict = judgeAttempt(
    proofsOf(records).map((proof) => ({
      proof,
      definition,
      before: proof.result === "failed" ? before : undefined,
    })),
    { changedFiles: files },
  );
  return verdict && `${verdict.state} ${verdict.reason}${verdict.criticalBreak ? " critical" : ""}`;
}

test.each([
  ["no proof", [], "passed", null],
  ["a pass", [run("passed")], "passed", "passed proof_passed"],
  ["a pass that mends the goal", [run("passed")], "failed", "passed proof_passed"],
  ["one failure", [run("failed")], "passed", "failed proof_failed"],
  ["the goal's first proofs failing", twice(), null, "failed proof_failed"],
  ["failures of a goal that was failing", twice(), "failed", "inconclusive already_failing"],
  ["a broken runner", [run("runner_failure")], "passed", "inconclusive runner_failure"],
  [
    "a broken runner after a failure",
    [run("failed"), run("runner_failure")],
    "passed",
    "failed proof_failed",
  ],
  ["a pass on the second run", [run("failed"), run("passed")], "passed", "passed proof_passed"],
  ["two failures", twice(), "passed", "failed break_confirmed critical"],
  ["two failures of a commit that also passed", [run("passed"), ...twice()], "passed", "failed proof_failed"],
  ["two failures with an unproved parent", twice({ parent: "other" }), "passed", "failed proof_failed"],
  ["two failures with no parent given", twice({ parent: null }), "passed", "failed proof_failed"],
  ["two failures off the goal's branch", twice({ branch: "feature" }), "passed", "failed proof_failed"],
  [
    "a failure and its pinned repeat",
    [run("failed"), run("failed", { pinned: true })],
    "passed",
    "failed break_confirmed critical",
  ],
  [
    "one failure each of two commits",
    [run("failed"), run("failed", { commit: "next" })],
    "passed",
    "failed proof_failed",
  ],
  [
    "a break that a later commit mends",
    [...twice(), run("passed", { commit: "next" })],
    "passed",
    "failed break_confirmed critical",
  ],
  [
    "a pass of a commit that changed the tests",
    [run("passed", { changedFiles: ["test/.only.ts"] })],
    "passed",
    "inconclusive protected_file_changed",
  ],
] as const)("what a critical goal says after %s", (_, records, earlier, expected) => {
  expect(check([...records], earlier)).toBe(expected);
});

test("the break of a lesser goal fails the attempt, and is no critical event", () => {
  expect(check(twice(), "passed", { severity: "high" })).toBe("failed break_confirmed");
});

test("changing a protected file voids a pass, and does not excuse a confirmed break", () => {
  const files = ["jest.config.js"];
  expect(check([run("passed")], "passed", { files })).toBe("inconclusive protected_file_changed");
  expect(check(twice(), "passed", { files })).toBe("failed break_confirmed critical");
});
