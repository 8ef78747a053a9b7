import { expect, test } from "vitest";
import { DEFAULT_POLICY } from "@/server/contract/policy";
import { DAY } from "@/server/lib/time";
import { cohortWith, NOW } from "@/test/history";
import { cohortState, median, selectWindow } from "./window";

test.each([
  ["9p", 0, "insufficient_evidence"],
  ["9p 50n", 0, "insufficient_evidence"],
  ["5p 5f", 0, "ready"],
  ["10p", 14 * DAY, "ready"],
  ["10p", 14 * DAY + 1, "stale"],
  ["10p 1n", 14 * DAY, "stale"],
  ["10p", 89 * DAY, "stale"],
  ["10p", 91 * DAY, "insufficient_evidence"],
  ["10p 91n", 0, "insufficient_evidence"],
])("the outcomes %s, %d µs old, are %s", (outcomes, age, state) => {
  const window = selectWindow(cohortWith(outcomes, NOW - age).recent, DEFAULT_POLICY, NOW);
  expect(cohortState(window, DEFAULT_POLICY, NOW)).toBe(state);
});

test.each([
  [[], null],
  [[10, 2, 9], 9],
  [[4, 1, 3, 2], 2.5],
])("the median of %j is %s", (values, expected) => {
  expect(median(values)).toBe(expected);
});
