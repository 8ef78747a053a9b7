import { expect, test } from "vitest";
import { attempt, goal, proof, stamped, verification } from "@/test/records";
import { parseInput, parseJson } from "./parse";
import { EvidenceRecord } from "./records/record";

const read = (record: object) => parseInput(EvidenceRecord, stamped([record], "shop", 0)[0], 7);
const attemptWith = (fields: object) => ({ ...attempt("a"), ...fields });

test.each([
  ["type", "must be one of attempt, verification", attemptWith({ type: "guess" })],
  ["id", "is missing", attemptWith({ id: undefined })],
  ["id", "is empty", attempt("")],
  ["id", "must be of type string", attemptWith({ id: 3 })],
  ["id", "is over the limit of 256 characters", attempt("x".repeat(257))],
  ["title", "is over the limit of 16 KiB", attempt("a", { title: "é".repeat(8193) })],
  ["title", "has a NUL character", attempt("a", { title: "a\0b" })],
  ["payload", "has half of a Unicode surrogate pair", attempt("a", { payload: "\ud83d" })],
  ["project", "must be 1 to 64 letters", attempt("a", { project: "a/b" })],
  ["occurredAt", "must be a real date and time", attempt("a", { occurredAt: "2026-12-01T10:00:00" })],
  ["result", 'cancelled, unknown, not "done"', attempt("a", { result: "done" })],
  ["critcal", "is not a known field", attemptWith({ critcal: true })],
  ["cohort.agent", "is missing", attemptWith({ cohort: { capability: "fix" } })],
  ["try", "must be more than 0", attempt("a", { try: 0 })],
  ["costUsd", "must be at least 0", attempt("a", { costUsd: -1 })],
  ["commits", "has more than the limit of 1000 items", attempt("a", { commits: Array(1001).fill("c") })],
  [
    "criteria.0.state",
    "must be one of passed",
    verification("a", "passed", { criteria: [{ key: "k", state: "ok" }] }),
  ],
  ["cadence", "must be a cron expression", goal("g", { cadence: "hourly" })],
  ["freshFor", "must be an ISO 8601 duration", goal("g", { freshFor: "6h" })],
  ["result", "the counts have failures", proof("g", "c", "passed", { counts: { tests: 2, failed: 1 } })],
])("a bad %s is named: %s", (field, complaint, record) => {
  const problem = {
    code: "invalid_input",
    place: { index: 7, field },
    message: expect.stringContaining(complaint),
  };
  expect(() => read(record)).toThrow(expect.objectContaining(problem));
  expect(() => read(record)).toThrow(`Record 7: ${field} `);
});

test("words, keys and commits are read in any letter case", () => {
  const record = attempt("A", { project: "Shop", result: " Completed", commit: "ABCDEF1" });
  expect(read(record)).toMatchObject({ id: "A", project: "shop", result: "completed", commit: "abcdef1" });
});

test("JSON may nest 32 deep, and brackets in text do not count", () => {
  const nested = (depth: number, inner = "") => "[".repeat(depth) + inner + "]".repeat(depth);
  expect(parseJson(nested(32, '"\\"[[["'))).toHaveLength(1);
  expect(() => parseJson(nested(33))).toThrow("limit of 32");
  expect(() => parseJson('{"a": ', 2)).toThrow("Record 2: the JSON is malformed or cut off");
});
