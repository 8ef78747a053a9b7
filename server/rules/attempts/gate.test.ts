import { expect, test } from "vitest";
import { sent, sentBy, tryOf } from "@/test/history";
import { attempt, verification } from "@/test/records";
import { deriveAttempt } from "./attempt";

const reviewer = { verifier: { id: "reviewer", kind: "model" } };
const round = (number: number, state: Parameters<typeof verification>[1], fields = {}) =>
  verification("a", state, { round: number, ...fields });
const issue = (severity: string, status?: string) =>
  round(1, "passed", { issues: [{ key: "i", severity, status }] });
const criteria = (...list: object[]) => round(1, "passed", { criteria: list });
const tests = { key: "tests", state: "passed" };

test.each([
  ["no verification", [], "not_tested", ["not_verified"]],
  ["a pass", [round(1, "passed")], "passed", ["gate_passed"]],
  ["a failure", [round(1, "failed")], "failed", ["criterion_failed"]],
  ["an unclear result", [round(1, "inconclusive")], "inconclusive", ["criterion_inconclusive"]],
  ["an untested criterion", [round(1, "not_tested")], "inconclusive", ["criterion_not_tested"]],
  ["no criterion", [criteria()], "inconclusive", ["no_required_criterion"]],
  [
    "only an optional pass",
    [criteria({ ...tests, required: false })],
    "inconclusive",
    ["no_required_criterion"],
  ],
  [
    "an optional failure",
    [criteria(tests, { key: "lint", state: "failed", required: false })],
    "passed",
    ["gate_passed"],
  ],
  [
    "a failure beside a doubt",
    [criteria({ key: "a", state: "inconclusive" }, { key: "b", state: "failed" })],
    "failed",
    ["criterion_failed"],
  ],
  ["an open high issue", [issue("high")], "failed", ["issue_open"]],
  ["an open critical issue", [issue("critical", "open")], "failed", ["issue_open"]],
  ["an open medium issue", [issue("medium")], "passed", ["gate_passed"]],
  ["an accepted high issue", [issue("high", "accepted")], "passed", ["gate_passed"]],
  [
    "one verifier's pass after another's failure",
    [round(1, "failed"), round(5, "passed", reviewer)],
    "failed",
    ["criterion_failed"],
  ],
  ["a higher round that passes", [round(1, "failed"), round(2, "passed")], "passed", ["gate_passed"]],
  ["a lower round that comes late", [round(2, "failed"), round(1, "passed")], "failed", ["criterion_failed"]],
  [
    "two records with one round number",
    [round(1, "failed"), round(1, "passed")],
    "failed",
    ["criterion_failed"],
  ],
  [
    "a round that drops what its earlier one named",
    [criteria(tests, { key: "lint", state: "failed" }), round(2, "passed")],
    "inconclusive",
    ["criterion_not_tested"],
  ],
  [
    "a verifier that is the attempt's own agent",
    [round(1, "passed", { verifier: { id: "Coder", kind: "deterministic" } })],
    "not_tested",
    ["not_verified", "self_reported"],
  ],
])("the gate after %s", (_, verifications, gate, reasons) => {
  expect(tryOf(attempt("a"), verifications)).toMatchObject({ gate, reasons });
});

test.each([
  [true, "inconclusive"],
  [false, "passed"],
])("a criterion that only the attempt names (required: %s) is not tested", (required, gate) => {
  const result = tryOf(attempt("a", { criteria: [{ key: "docs", required }] }), round(1, "passed"));
  expect(result.gate).toBe(gate);
  expect(result.criteria.at(-1)).toMatchObject({ key: "docs", state: "not_tested", verifier: null });
});

test("an agent's token replaces no round, even under the verifier's name", () => {
  const history = [...sent(attempt("a"), round(1, "failed")), ...sentBy("agent", round(2, "passed"))];
  expect(deriveAttempt(history)).toMatchObject({
    gate: "failed",
    selfReported: 1,
    verifiers: [{ id: "ci", round: 1 }],
  });
});

test("a verification waits for its attempt", () => {
  expect(tryOf(round(1, "passed"))).toMatchObject({
    key: "a",
    gate: "not_tested",
    reasons: ["attempt_unknown"],
  });
  expect(tryOf(round(1, "passed"), attempt("a")).gate).toBe("passed");
});
