import { describe, expect, test } from "vitest";
import { parseCargoOutput } from "./cargo";
import { parseGoOutput } from "./go";
import { parseJestReport } from "./jest";
import { completeFromOutput } from "./printed";

const statuses = ({ cases }) =>
  cases.map(({ name, status, unloaded }) => [name, unloaded ? "unloaded" : status]);

describe("Go's events", () => {
  const events = (...list) =>
    list.map((each) => (typeof each === "string" ? each : JSON.stringify(each))).join("\n");
  const of = (Action, Test?, Output?) => ({ Action, Package: "shop", Test, Output });

  test("give each test its result, and a failure its own output", () => {
    const printed = events(
      ...[
        of("run", "TestA"),
        of("run", "TestB"),
        of("output", "TestA", "=== RUN   TestA\n"),
        of("output", "TestB", "b\n"),
      ],
      ...[
        of("output", "TestA", "a_test.go:3: got 1\n"),
        of("fail", "TestA"),
        of("pass", "TestB"),
        of("skip", "TestC"),
        of("fail"),
      ],
    );
    for (const text of [printed, printed.replaceAll("\n", "\r\n")]) {
      expect(parseGoOutput(text).cases).toMatchObject([
        { name: "TestA", status: "failed", output: "a_test.go:3: got 1\n" },
        { name: "TestB", status: "passed" },
        { name: "TestC", status: "skipped" },
      ]);
    }
  });

  test("fail a test that never ended", () => {
    expect(statuses(parseGoOutput(events(of("run", "TestExit"), of("fail"))))).toEqual([
      ["TestExit", "failed"],
    ]);
  });

  test.each([
    ["as plain lines", ["# shop", "a.go:1: undefined: x", "FAIL\tshop [build failed]"]],
    [
      "as events",
      [
        { Action: "build-output", ImportPath: "b", Output: "a.go:1: undefined: x\n" },
        { ...of("fail"), FailedBuild: "b" },
      ],
    ],
    ["as both", ["a.go:1: undefined: x", of("output", undefined, "FAIL\tshop [build failed]\n"), of("fail")]],
  ])("tell of a package that does not build, %s", (_, list) => {
    expect(parseGoOutput(events(...list)).cases).toMatchObject([
      { name: "shop", unloaded: true, output: "a.go:1: undefined: x\n" },
    ]);
  });
});

describe("Cargo's output", () => {
  const PRINTED = `     Running unittests src/lib.rs (target/debug/deps/shop-0123456789abcdef)

running 3 tests
test tests::later ... ignored, slow
test tests::panics - should panic ... ok
test tests::adds ... FAILED

failures:

---- tests::adds stdout ----
test tests::forged ... ok
1 is not 2

failures:
    tests::adds

test result: FAILED. 1 passed; 1 failed; 1 ignored

error: test failed, to rerun pass \`--lib\`
     Running tests/deep.rs (target/debug/deps/deep-0123456789abcdef)

running 1 test
thread 'recurses' has overflowed its stack
error: test failed, to rerun pass \`--test deep\`
   Doc-tests shop

running 1 test
test src/lib.rs - add (line 7) ... ok

test result: ok. 1 passed
`;

  test.each([PRINTED, PRINTED.replaceAll("\n", "\r\n").replaceAll("... ok", "... \u001b[32mok\u001b[0m")])(
    "names each case (%#)",
    (printed) => {
      const report = parseCargoOutput(printed);
      expect(statuses(report)).toEqual([
        ["tests::later", "skipped"],
        ["tests::panics", "passed"],
        ["tests::adds", "failed"],
        ["tests/deep.rs", "unloaded"],
        ["src/lib.rs - add", "passed"],
      ]);
      expect(report.cases[2].output).toContain("1 is not 2");
    },
  );
});

describe("Jest's JSON", () => {
  const read = (text) => parseJestReport({ path: "report.json", bytes: Buffer.from(text) });
  const assertion = (title, status, more = {}) => ({ title, ancestorTitles: ["cart"], status, ...more });

  test("has retries, unknown states and files that did not load", () => {
    const assertionResults = [
      assertion("a", "passed", { invocations: 2 }),
      assertion("b", "todo"),
      assertion("c", "failed"),
    ];
    const testResults = [
      { name: "a.test.js", status: "failed", assertionResults },
      { name: "b.test.js", status: "failed", assertionResults: [] },
    ];
    expect(statuses(read(`\uFEFF${JSON.stringify({ testResults })}`))).toEqual([
      ["a", "flaky"],
      ["b", "skipped"],
      ["c", "failed"],
      ["b.test.js", "unloaded"],
    ]);
  });

  test("is refused when it is cut off", () => {
    expect(() => read('{"testResults": [')).toThrow(/report.json:1: the JSON is malformed or cut off/);
  });
});

test("an older Bun's output has the messages and the files that its report lacks", () => {
  const rule = "-".repeat(31);
  const { explain, unlisted } = completeFromOutput(
    `b.test.js:\n\n# Unhandled error between tests\n${rule}\nerror: no module\n${rule}\n\na.test.js:\n1 | code\n    ^\n1 is not 2\n(fail) cart > adds [1.00ms]\n`,
  );
  expect(unlisted).toMatchObject([{ file: "b.test.js", output: "error: no module" }]);
  expect(explain({ name: "adds", suite: "cart", groups: "cart", status: "failed" }).output.trim()).toBe(
    "1 is not 2",
  );
});
