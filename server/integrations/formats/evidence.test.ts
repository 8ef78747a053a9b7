import { expect, test } from "vitest";
import { readEvidence } from "./evidence";

const attempt = (id, more = {}) => ({
  type: "attempt",
  id,
  occurredAt: "2026-03-04T12:00:00Z",
  cohort: { capability: "fix-bug", agent: "codex" },
  result: "completed",
  ...more,
});
const [A, B] = [attempt("a"), attempt("b", { project: "bank" })];
const lines = (...records) => records.map((record) => JSON.stringify(record)).join("\n");
const read = (text, project = "shop") =>
  readEvidence({ path: "runs.json", bytes: Buffer.from(text) }, project ?? undefined);

test.each([
  ["NDJSON", lines(A, B)],
  ["NDJSON with a BOM, CRLF and empty lines", `\uFEFF\r\n${lines(A)}\r\n \r\n${lines(B)}\r\n`],
  ["a type in capitals", lines({ ...A, type: "Attempt" }, B)],
  ["an array", JSON.stringify([A, B])],
  ["an indented array", JSON.stringify([A, B], null, 2)],
])("%s gives the records, and the project goes only to those without one", (_, text) => {
  expect(read(text).records).toEqual([{ ...A, project: "shop" }, B]);
});

test.each([lines(B), JSON.stringify(B, null, 2), lines(B).replaceAll(",", ",\n")])(
  "one object is one record, however its lines break",
  (text) => {
    expect(read(text).records).toEqual([B]);
  },
);

test.each([
  ["an array", "[{},{},{"],
  ["NDJSON", "{}\n{}\n{"],
])("%s is refused at its first bad record, before the rest is parsed", (_, cutOff) => {
  expect(() => read(cutOff)).toThrow("runs.json:1: type must be one of");
});

test.each([
  [
    "an unknown value",
    `${lines(A)}\n\n${lines(attempt("b", { result: "great" }))}`,
    "runs.json:3: result must be one of",
  ],
  [
    "a missing field in an array",
    `[\n${lines(A)},\n${lines(attempt("b", { cohort: { agent: "x" } }))}\n]`,
    "runs.json:3: cohort.capability is missing",
  ],
  ["a cut-off line", lines(A, B).slice(0, -9), "runs.json:2: the JSON is malformed or cut off"],
  [
    "a missing comma",
    `[\n${lines(A, B)}\n]`,
    "runs.json:3: the JSON is malformed or cut off (comma expected, column 1)",
  ],
  ["a NUL", lines(attempt("a\0")), "runs.json:1: id has a NUL character"],
  ["a number for a record", "[\n7]", "runs.json:2: a record must be a JSON object"],
  ["endless nesting", "[".repeat(100_000), "deeper than the limit of 32"],
  ["nothing", "\n", "runs.json: the file holds no records"],
])("%s is refused with its place", (_, text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("a record needs a project from somewhere", () => {
  expect(() => read(lines(B, A), null)).toThrow(
    "runs.json:2: project is missing; put it in the record, or pass --project",
  );
});
