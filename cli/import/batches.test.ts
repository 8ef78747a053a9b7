import { expect, test } from "vitest";
import { micros } from "@/server/lib/time";
import { checkReading, splitIntoRequests } from "./batches";

const NOW = micros("2026-03-04T12:00:00Z");
const proof = (id, more = {}) => ({
  type: "proof",
  project: "shop",
  id,
  occurredAt: "2026-03-04T12:00:00Z",
  goal: "unit",
  result: "passed",
  ...more,
});
const proofs = (length, more) => Array.from({ length }, (_, n) => proof(`p${n}`, more));
const check =
  (...records) =>
  () =>
    checkReading({ records, notes: [], placeOf: (index) => `runs.ndjson:${index + 1}` }, NOW);

test("what fits one request stays whole, and more is split in order", () => {
  expect(splitIntoRequests(proofs(5000))).toHaveLength(1);
  const batches = splitIntoRequests(proofs(5001));
  expect(batches.map((batch) => batch.length)).toEqual([1000, 1000, 1000, 1000, 1000, 1]);
  expect(batches.flat()).toEqual(proofs(5001));
});

test("a request is measured in bytes", () => {
  const batches = splitIntoRequests(proofs(5, { payload: "é".repeat(3 * 2 ** 20) }));
  expect(batches.map((batch) => batch.length)).toEqual([2, 2, 1]);
});

test("one id with two contents is refused with both places, and another spelling is no other content", () => {
  expect(check(proof("a"), proof("a", { result: "PASSED", branch: null }))).not.toThrow();
  expect(check(proof("a"), proof("b"), proof("a", { result: "failed" }))).toThrow(
    'runs.ndjson:3: id "a" has other content at runs.ndjson:1',
  );
});

test("a record from the future, or too large for any request, is refused", () => {
  expect(check(proof("a", { occurredAt: "2026-03-05T12:00:01Z" }))).toThrow(
    "runs.ndjson:1: occurredAt is more than 24 hours",
  );
  expect(check(proof("a", { payload: "x".repeat(16 * 2 ** 20) }))).toThrow("over the limit of 16 MiB");
});
