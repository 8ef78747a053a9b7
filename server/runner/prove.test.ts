import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { GoalFile } from "@/server/contract/jobs";
import { createRepository } from "@/test/repository";
import { runGoal } from "./prove";
import { toCriterion } from "./verification";

const PASS = '<testsuite><testcase name="adds"/></testsuite>';
const FAIL = '<testsuite><testcase name="adds"><failure message="1 is not 2"/></testcase></testsuite>';
const JUNIT = { junit: "*.xml" };

function run(script, fields = {}, files = {}, hasRunBefore = true) {
  const { path, write } = createRepository();
  write({ pass: PASS, fail: FAIL, cut: PASS.slice(0, 20), empty: "<testsuites/>", ...files });
  return runGoal(
    GoalFile.parse({ key: "works", command: ["sh", "-c", script], ...fields }),
    {
      cwd: path,
      run: randomUUID(),
    },
    hasRunBefore,
  );
}

test.each([
  ["true", {}, "passed"],
  ["exit 3", {}, "failed"],
  ["cp pass a.xml", JUNIT, "passed"],
  ["cp pass a.xml; exit 1", JUNIT, "failed"],
  ["cp pass a.xml; cp fail b.xml", JUNIT, "failed"],
  ["true", JUNIT, "inconclusive"],
  ["cp cut a.xml", JUNIT, "inconclusive"],
  ["cp empty a.xml", JUNIT, "inconclusive"],
  ["test -f ready", { setup: ["touch", "ready"] }, "passed"],
  ["true", { setup: ["false"] }, "blocked"],
  ["true", { setup: ["no-such-command"] }, "runner_failure"],
  ["sleep 600", { timeout: "PT1S" }, "runner_failure"],
])("%j with %j is %s", async (script, fields, result) => {
  expect((await run(script, fields)).result).toBe(result);
});

const UNLOADED =
  '<testsuite><testcase name="test_a"><error message="collection failure">KeyError</error></testcase></testsuite>';

test.each([
  ["echo No module named yaml; exit 1", {}, "failed", "blocked"],
  ["cp unloaded a.xml; exit 2", JUNIT, "failed", "blocked"],
  ["exit 1", JUNIT, "inconclusive", "blocked"],
  ["echo does not compile; exit 101", { output: "cargo" }, "failed", "blocked"],
  ["cp unloaded a.xml; cp pass b.xml; exit 1", JUNIT, "failed", "failed"],
  ["cp fail a.xml; exit 1", JUNIT, "failed", "failed"],
  ["exit 1", {}, "failed", "failed"],
])("%j with %j is %s, and %s if the goal's tests have never run", async (script, fields, later, first) => {
  const results = [true, false].map(
    async (hasRunBefore) => (await run(script, fields, { unloaded: UNLOADED }, hasRunBefore)).result,
  );
  expect(await Promise.all(results)).toEqual([later, first]);
});

test("a report that an earlier run left proves nothing", async () => {
  expect(await run("true", JUNIT, { "old.xml": PASS })).toMatchObject({ result: "inconclusive" });
});

test("a failure keeps its cases and its output", async () => {
  expect(await run("echo a log line; cp fail a.xml", JUNIT)).toMatchObject({
    counts: { tests: 1, failed: 1 },
    cases: [{ name: "adds", message: "1 is not 2" }],
    payload: expect.stringContaining("a log line"),
  });
});

test.each([
  ["passed", [], true, "passed"],
  ["failed", ["src/a.js"], false, "failed"],
  ["failed", [], true, "inconclusive"],
  ["passed", ["test/.setup.js"], false, "inconclusive"],
  ["runner_failure", [], false, "inconclusive"],
])(
  "a run that %s, after a change to %j, of a goal already failing (%s), is %s",
  (result, files, alreadyFailing, state) => {
    const goal = GoalFile.parse({ key: "works", command: ["true"], protect: ["test/**"] });
    expect(toCriterion({ goal, run: { result }, alreadyFailing }, { changedFiles: files }).state).toBe(state);
  },
);
