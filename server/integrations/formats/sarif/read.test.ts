import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { REQUEST_BYTES_MAX } from "@/server/contract/limits";
import { SCAN_RESULTS_MAX, ScanRecord } from "@/server/contract/records/scan";
import { corpusPath, corpusTable, hasCorpus } from "@/test/corpus";
import { readSarif } from "./read";

const CONTEXT = {
  project: "shop",
  resource: "api",
  commit: null,
  occurredAt: "2026-01-05T10:00:00Z",
  root: "file:///ci",
};

function readBytes(bytes) {
  const { records, notes } = readSarif([{ path: "scan.sarif", bytes }], CONTEXT);
  return { scans: records.map((record) => ScanRecord.parse(record)), notes };
}

const read = (...runs) => readBytes(Buffer.from(JSON.stringify({ version: "2.1.0", runs })));
const run = (results, rules = [], fields = {}) => ({
  tool: { driver: { name: "lint", rules } },
  results,
  ...fields,
});
const found = (fields = {}, uri = "a.js", startLine = 1) => ({
  ruleId: "r",
  message: { text: "Bad" },
  locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine } } }],
  ...fields,
});
const resultsOf = (...args) => read(run(...args)).scans[0].results;
const keysOf = (...results) => resultsOf(results).map(({ key }) => key);

test.each([
  [{ level: "error" }, {}, "high"],
  [{ level: "Note" }, { defaultConfiguration: { level: "error" } }, "low"],
  [{}, { defaultConfiguration: { level: "error" } }, "high"],
  [{}, {}, "medium"],
  [{ level: "note" }, { properties: { "security-severity": "9.0" } }, "critical"],
  [{}, { properties: { "security-severity": 7 } }, "high"],
  [{ level: "error" }, { properties: { "security-severity": "6.9" } }, "medium"],
  [{ level: "error" }, { properties: { "security-severity": "3.9" } }, "low"],
  [{ level: "error" }, { properties: { "security-severity": "" } }, "high"],
  [{ properties: { "security-severity": "9.8" } }, {}, "critical"],
  [{ properties: { "security-severity": 2 } }, { properties: { "security-severity": 7 } }, "low"],
  [{ ruleId: "r/sub" }, { properties: { "security-severity": 9 } }, "critical"],
  [{ kind: "review", level: "error" }, {}, "low"],
])("a result %j of a rule %j is %s", (fields, rule, severity) => {
  expect(resultsOf([found(fields)], [{ id: "r", ...rule }])).toMatchObject([{ severity }]);
});

test("a rule is found in an extension, an override comes first, and a message is filled in", () => {
  const rule = {
    id: "x",
    defaultConfiguration: { level: "note" },
    messageStrings: { m: { text: "{1} in {0}" } },
  };
  const reference = { index: 0, toolComponent: { index: 0 } };
  const [scan] = read({
    tool: {
      driver: { name: "lint", rules: [{ id: "other" }] },
      extensions: [{ name: "pack", rules: [rule] }],
    },
    invocations: [
      { ruleConfigurationOverrides: [{ descriptor: reference, configuration: { level: "error" } }] },
    ],
    results: [{ rule: reference, message: { id: "m", arguments: ["main", "Leak"] } }],
  }).scans;
  expect(scan.results).toMatchObject([{ rule: "x", severity: "high", message: "Leak in main", file: null }]);
});

test("suppressed results and passes are counted, and are not open", () => {
  const suppressed = (status) => found({ suppressions: [{ status }] });
  const [scan] = read(
    run([...[undefined, "accepted", "underReview", "rejected"].map(suppressed), found({ kind: "pass" })]),
  ).scans;
  expect(scan.counts).toEqual({ results: 5, error: 0, warning: 4, note: 0, none: 1, suppressed: 2 });
  expect(scan.results).toHaveLength(2);
});

test("a result is the same by its fingerprints, else by rule, file and message, and never by its line", () => {
  const printed = { fingerprints: { hash: "1" } };
  const placeholder = { fingerprints: { "matchBasedId/v1": "requires login" } };
  expect(keysOf(found({}, "file:///ci/a.js", 9))).toEqual(keysOf(found()));
  expect(keysOf(found({}, "b.js"))).not.toEqual(keysOf(found()));
  expect(keysOf(found(printed, "b.js"))).toEqual(keysOf(found(printed)));
  expect(keysOf(found(placeholder, "b.js"))).not.toEqual(keysOf(found(placeholder)));
  expect(new Set(keysOf(found(), found({}, "a.js", 2))).size).toBe(2);
});

test("a partial fingerprint holds within its file alone", () => {
  const partial = { partialFingerprints: { hash: "1" } };
  const [inA, inB] = [found(partial), found(partial, "b.js")];
  expect(keysOf(found({ ...partial, message: { text: "Worse" } }, "a.js", 9))).toEqual(keysOf(inA));
  expect(keysOf(inB)).not.toEqual(keysOf(inA));
  expect(keysOf(inA, inB)).toEqual([...keysOf(inA), ...keysOf(inB)].sort());
});

test("a result names the key that release 0.1.0 gave it, where that differs", () => {
  const results = [found(), found({}, "a%20b.js"), found({ partialFingerprints: { hash: "1" } }, "b.js")];
  expect(
    results
      .map((each) => resultsOf([each])[0])
      .map(({ key, formerKey }) => [formerKey ?? key, Boolean(formerKey)]),
  ).toEqual([
    ["result_049241fd874e484546c73618", false],
    ["result_9cf7b8ad14ffc6d1bb425818", true],
    ["result_c4598ef2415da323413bbaaa", true],
  ]);
});

test.each([
  ["my%20docs/gr%C3%B6%C3%9Fe.js", "my docs/größe.js"],
  ["file:///ci/a%20b.js", "a b.js"],
  ["100%.js", "100%.js"],
])("the address %s is the file %s", (uri, file) => {
  expect(resultsOf([found({}, uri)])).toMatchObject([{ file }]);
});

test.each([
  ["toolExecutionNotifications", "error", false],
  ["toolConfigurationNotifications", "error", false],
  ["toolExecutionNotifications", "warning", true],
])("with %s at level %s, complete is %s", (list, level, complete) => {
  const invocations = [{ executionSuccessful: true, [list]: [{ level }] }];
  expect(read(run([], [], { invocations })).scans).toMatchObject([{ complete }]);
});

test("runs of one tool are one scan, unless their categories differ", () => {
  const inCategory = (id) => run([found()], [], { automationDetails: { id } });
  const { scans } = read(inCategory("js/1"), inCategory("js/2"), inCategory("python/"));
  expect(scans.map(({ category, results }) => [category, results.length])).toEqual([
    ["js", 2],
    ["python", 1],
  ]);
});

test.each([run([], [], { invocations: [{ executionSuccessful: false }] }), run(null)])(
  "a scan that did not finish says so",
  (unfinished) => {
    expect(read(unfinished)).toMatchObject({
      scans: [{ complete: false }],
      notes: [expect.stringContaining("did not finish")],
    });
  },
);

test("half of a character, as a tool that cuts its messages leaves, is replaced", () => {
  const { scans, notes } = read(run([found({ message: { text: "Bad \ud83d" } })]));
  expect([scans[0].results[0].message, notes.length]).toEqual(["Bad \ufffd", 1]);
});

test("past the limit the gravest results are kept, and still fit in a request", () => {
  const many = Array.from({ length: SCAN_RESULTS_MAX }, () => found({ message: { text: "語".repeat(500) } }));
  const { scans, notes } = read(run([...many, found({ level: "error" })]));
  expect(scans[0]).toMatchObject({
    complete: false,
    results: { 0: { severity: "high" }, length: SCAN_RESULTS_MAX },
  });
  expect(notes.join()).toMatch(/Shortened a message.*Kept the gravest 5000 of 5001/);
  expect(Buffer.byteLength(JSON.stringify(scans))).toBeLessThan(REQUEST_BYTES_MAX);
});

test("a byte order mark and CRLF change nothing", () => {
  const text = JSON.stringify({ version: "2.1.0", runs: [run([found()])] }, null, 2);
  expect(readBytes(Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`))).toEqual(
    readBytes(Buffer.from(text)),
  );
});

test.each([
  ['{"version": "2.1.0", "runs": [', /scan.sarif:1: the JSON is malformed or cut off/],
  ['{"version": "1.0.0", "runs": []}', /scan.sarif: version must be one of 2.1.0/],
  [
    JSON.stringify({ version: "2.1.0", runs: [run([found({ level: "fatal" })])] }),
    /runs.0.results.0.level must be one of/,
  ],
])("%s is refused", (text, complaint) => {
  expect(() => readBytes(Buffer.from(text))).toThrow(complaint);
});

describe.skipIf(!hasCorpus)("real files", () => {
  test("each gives its expected counts", () => {
    const rows = corpusTable("sarif", "expected.tsv");
    expect(rows.length).toBeGreaterThan(0);
    for (const row of rows) {
      const { scans } = readBytes(readFileSync(corpusPath("sarif", row.file)));
      const totals = Object.keys(scans[0].counts).map((name) => [
        name,
        scans.reduce((sum, { counts }) => sum + counts[name], 0),
      ]);
      expect({ file: row.file, runs: scans.length, ...Object.fromEntries(totals) }).toEqual(row);
    }
  });
});
