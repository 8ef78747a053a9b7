import fc from "fast-check";
import { expect, test } from "vitest";
import { chooseVerdict, judgeGoal } from "./verdict";

const SEEDED = { seed: 1, numRuns: 500 };
const answer = fc.constantFrom("passed", "failed", "skipped", null);
/** For each of a few names, what it gives on each side. Null is not there. */
const answers = fc.array(fc.record({ base: answer, head: answer, oldTests: answer, oldCode: answer }), {
  minLength: 1,
  maxLength: 5,
});

const CHANGE = {
  paths: new Set(["a.test.js"]),
  isTestSide: () => true,
  touchesTests: true,
  touchesManifest: false,
  filesNaming: () => ["a.test.js"],
};

function judge(table, order = (cases) => cases) {
  const runsOf = (side) => {
    const cases = table.flatMap((row, n) =>
      row[side] ? { name: `case ${n}`, suite: "a", place: "a", status: row[side] } : [],
    );
    return [{ cases }, { cases: order(cases) }];
  };
  const runs = {
    base: runsOf("base"),
    head: runsOf("head"),
    oldTests: runsOf("oldTests"),
    oldCode: runsOf("oldCode"),
  };
  return chooseVerdict(judgeGoal(runs, CHANGE).reasons);
}

test("it is broken exactly when a case fails at head and did not at base", () => {
  const property = fc.property(answers, (table) => {
    expect(judge(table) === "broken").toBe(
      table.some(({ base, head }) => head === "failed" && base !== "failed"),
    );
  });
  fc.assert(property, SEEDED);
});

test("a case whose old version fails on the new code never goes green unseen", () => {
  const property = fc.property(
    answers,
    fc.constantFrom("passed", "failed"),
    fc.constantFrom("passed", "skipped", null),
    (table, base, head) => {
      expect(["broken", "needs_review"]).toContain(
        judge([...table, { base, head, oldTests: "failed", oldCode: head }]),
      );
    },
  );
  fc.assert(property, SEEDED);
});

test("nothing is proven unless a case passes at head and fails without the change", () => {
  const property = fc.property(answers, (table) => {
    const hasEvidence = table.some(
      ({ base, head, oldCode }) => head === "passed" && (base === "failed" || oldCode === "failed"),
    );
    expect(judge(table) !== "proven" || hasEvidence).toBe(true);
  });
  fc.assert(property, SEEDED);
});

test("neither the order of the cases nor one that always passes changes the verdict", () => {
  const steady = { base: "passed", head: "passed", oldTests: "passed", oldCode: "passed" };
  const property = fc.property(answers, (table) => {
    expect(judge([steady, ...table.toReversed()], (cases) => cases.toReversed())).toBe(judge(table));
  });
  fc.assert(property, SEEDED);
});

test("a flaky case does not hide a bent one of the same name", () => {
  const run = (...statuses) => ({
    cases: statuses.map((status) => ({ name: "works", suite: "", place: "", status })),
  });
  const runs = {
    base: [run("passed", "passed")],
    head: [run("failed", "passed"), run("passed", "passed")],
    oldTests: [run("passed", "failed")],
    oldCode: [run("passed", "passed")],
  };
  expect(judgeGoal(runs, CHANGE).findings.map(({ fact }) => fact)).toEqual(["flaky", "rewritten"]);
});
