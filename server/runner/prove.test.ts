import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { GoalFile } from "@/server/evidence/jobs";
import { createRepository } from "@/test/repository";
import { runGoal } from "./prove";
import { criterionOf } from "./verification";

const PASS = '<testsuite><testcase name="adds"/></testsuite>';
const FAIL = '<testsuite><testcase name="adds"><failure message="1 is not 2"/></testcase></testsuite>';
const JUNIT = { junit: "*.xml" };

function run(script, fields = {}, files = {}) {
  const { path, write } = createRepository();
  write({ pass: PASS, fail: FAIL, cut: PASS.slice(0, 20), empty: "<testsuites/>", ...files });
  return runGoal(GoalFile.parse({ key: "works", command: ["sh", "-c", script], ...fields }), {
    cwd: path,
    run: randomUUID(),
  });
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
    expect(criterionOf({ goal, run: { result }, alreadyFailing }, files).state).toBe(state);
  },
);
