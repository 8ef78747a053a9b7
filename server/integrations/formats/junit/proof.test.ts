import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ProofRecord } from "@/server/contract/records/proof";
import { micros } from "@/server/lib/time";
import { corpusPath, corpusTable, hasCorpus } from "@/test/corpus";
import { readJunit } from "./proof";

const CONTEXT = {
  project: "shop",
  goal: "unit",
  commit: "9f2c1e7",
  writtenAt: micros("2026-03-04T12:00:00Z"),
};

function read(contents, context = {}) {
  const files = [contents].flat().map((content) => ({ path: "report.xml", bytes: Buffer.from(content) }));
  const reading = readJunit(files, { ...CONTEXT, ...context });
  return { ...reading, proof: ProofRecord.parse(reading.records[0]) };
}

const suite = (cases, attributes = "") => `<testsuite name="cart" ${attributes}>${cases}</testsuite>`;
const PASS = '<testcase name="adds"/>';
const FAIL = '<testcase name="größe"><failure message="expected 2">at cart.js:4</failure></testcase>';

test.each([
  ['tests="2" failures="1"', "inconclusive"],
  ['tests="1" failures="0"', "passed"],
])("beside a suite without a count, one that says %s and lists one pass is %s", (header, result) => {
  const { proof } = read(`<testsuites>${suite(PASS + PASS)}${suite(PASS, header)}</testsuites>`);
  expect(proof.result).toBe(result);
});

test("cases are counted at any depth, by their gravest result, and the header only draws a warning", () => {
  const { proof, warnings, notes } = read(`<testsuites tests="99">${PASS}
    ${suite(`${suite(FAIL)}
      <testcase name="both"><failure/><error><![CDATA[no <db>]]></error></testcase>
      <testcase name="todo"><skipped/><failure/></testcase>
      <testcase name="off" status="Disabled"/>
      <testcase name="retried" classname="pay"><flakyFailure message="timeout"><error/></flakyFailure></testcase>`)}
    </testsuites>`);
  expect(proof.counts).toEqual({ tests: 6, passed: 2, failed: 2, errors: 1, skipped: 1, flaky: 1 });
  expect(proof.cases).toEqual([
    { name: "größe", suite: "cart", status: "failed", message: "expected 2" },
    { name: "both", suite: "cart", status: "error", message: "no <db>" },
    { name: "todo", suite: "cart", status: "failed" },
    { name: "retried", suite: "pay", status: "flaky", message: "timeout" },
  ]);
  expect(proof.payload).toContain("FAILED cart › größe\nexpected 2\nat cart.js:4");
  expect([proof.result, notes]).toEqual(["failed", []]);
  expect(warnings).toEqual([expect.stringContaining("says 99 tests, but it lists 6")]);
});

test.each([
  ["no tests", suite(""), "inconclusive"],
  ["only skipped tests", suite('<testcase name="a"><skipped/></testcase>'), "inconclusive"],
  ["a suite that broke outside its tests", suite(`${PASS}<error message="teardown"/>`), "failed"],
  [
    "a header that tells of failures which the cases do not show",
    suite(PASS, 'tests="2" failures="1"'),
    "inconclusive",
  ],
  ["a pass", suite(PASS), "passed"],
])("a report with %s is %s", (_, xml, result) => {
  expect(read(xml).proof.result).toBe(result);
});

test.each([
  ['status="untested"', "skipped"],
  ['status="pending"', "skipped"],
  ['status="run" result="suppressed"', "skipped"],
  ['status="FAILED"', "failed"],
  ['status="error"', "errors"],
  ['status="run" result="completed"', "passed"],
  ['status="Passed"', "passed"],
])("a case that says only %s counts under %s", (attributes, count) => {
  expect(read(suite(`<testcase name="b" ${attributes}/>`)).proof.counts).toMatchObject({
    tests: 1,
    [count]: 1,
  });
});

test.each(["\0", "&#0;", "&#x00;", "&#55357;", "&#xFFFF;"])("%j in a test's output is replaced", (odd) => {
  const printing = `<testcase name="a"><system-out>${odd}</system-out></testcase>`;
  const failing = `<testcase name="b"><failure message="got ${odd}!">${odd.repeat(600)}</failure></testcase>`;
  expect(read(suite(printing)).proof.result).toBe("passed");
  expect(read(suite(printing + failing)).proof).toMatchObject({
    counts: { tests: 2, failed: 1 },
    cases: [{ name: "b", message: "got \uFFFD!" }],
  });
});

test("a failure that prints a source map of 8 MiB is recorded, and masked", () => {
  const output = `password=hunter2 base64,eyJ${"aB3d".repeat(2 ** 21)}`;
  const { proof } = read(suite(`<testcase name="b"><failure>${output}</failure></testcase>`));
  expect([proof.result, proof.payload.slice(0, 44)]).toEqual([
    "failed",
    "FAILED cart › b\npassword=[masked] base64,eyJ",
  ]);
});

test("the id follows from the content, the commit and the branch, and not from order or file time", () => {
  const [a, b] = [suite(PASS), suite(FAIL)];
  const id = (...args) => read(...args).proof.id;
  expect(id([b, a], { writtenAt: 5 })).toBe(id([a, b]));
  expect(
    new Set([id(a), id(b), id(a, { commit: "77d0c3b" }), id(a, { branch: "next" }), id(a, { goal: "e2e" })])
      .size,
  ).toBe(5);
});

test.each([
  ["2026-03-01T10:00:00+02:00", "2026-03-01T08:00:00Z"],
  ["Sun, 01 Mar 2026 10:00:00 GMT", "2026-03-01T10:00:00Z"],
  ["2026-03-01T10:00:00", "2026-03-01T22:00:00Z"],
  ["2026-03-04T11:00:00", "2026-03-04T12:00:00Z"],
  ["0001-01-01T00:00:00Z", "2026-03-04T12:00:00Z"],
  ["2031-01-01T00:00:00Z", "2026-03-04T12:00:00Z"],
])("a report stamped %s ran by %s", (timestamp, expected) => {
  expect(micros(read(suite(PASS, `timestamp="${timestamp}"`)).proof.occurredAt)).toBe(micros(expected));
});

test("durations are read as tools write them", () => {
  const cases = ["0,486", "2,503.1", "4.5e-02", "-3", ""].map(
    (time) => `<testcase name="a" time="${time}"/>`,
  );
  expect(read(suite(cases.join(""))).proof.durationMs).toBe(2_503_631);
});

test.each([
  ["a byte order mark", `\uFEFF${suite(FAIL)}`],
  ["UTF-16", Buffer.from(`\uFEFF${suite(FAIL)}`, "utf16le")],
  ["a declared encoding", Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${suite(FAIL)}`, "latin1")],
  ["an empty line before the declaration", `\r\n<?xml version="1.0"?>\r\n${suite(FAIL)}`],
  ["colour codes", suite(FAIL.replace("expected 2", "\x1b[31mexpected&#27;[0m 2"))],
])("%s changes nothing", (_, content) => {
  expect(read([content]).proof.cases).toEqual(read(suite(FAIL)).proof.cases);
});

test.each([
  ["cut off", `<testsuite>\n${PASS}\n<testca`, "report.xml:3: the XML is malformed or cut off"],
  ["empty", "", "malformed or cut off"],
  ["of another kind", "<coverage/>", "its root is <coverage>"],
  ["damaged by NULs", suite(`${PASS}\0\0\0`), "NUL character"],
  [
    "missing a block, between two outputs",
    suite(`<testcase name="a"><system-out>${"\0".repeat(4096)}</system-out></testcase>`),
    "NUL character",
  ],
  ["declaring entities", `<!DOCTYPE t [<!ENTITY a "b">]>${suite("&a;")}`, "entities from a DTD are refused"],
  ["nested without end", "<testsuite>".repeat(1000), "deeper than the limit"],
])("a report that is %s is refused", (_, xml, message) => {
  expect(() => read(xml)).toThrow(message);
});

test("a huge report keeps its counts, fits the limits, and says what it left out", () => {
  const { proof, notes } = read(suite(FAIL.replace("at cart.js:4", "é".repeat(1000)).repeat(1200)));
  expect([proof.counts.failed, proof.cases.length]).toEqual([1200, 1000]);
  expect(Buffer.byteLength(proof.payload)).toBeLessThanOrEqual(2 ** 20);
  expect(notes).toEqual([
    expect.stringContaining("first 1000 of 1200"),
    expect.stringContaining("Cut the middle"),
  ]);
});

describe.skipIf(!hasCorpus)("real reports", () => {
  test("each gives its expected counts", () => {
    const rows = corpusTable("junit", "expected.tsv");
    expect(rows.length).toBeGreaterThan(30);
    for (const { file, ...counts } of rows) {
      expect(read([readFileSync(corpusPath("junit", file))]).proof.counts, file).toEqual(counts);
    }
  });
});
