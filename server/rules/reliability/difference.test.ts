import { expect, test } from "vitest";
import { computeDifference, contrast } from "./difference";
import { emptyTally } from "./window";

const tally = (passed: number, failed: number, notTested = 0) => ({
  ...emptyTally(),
  passed,
  failed,
  notTested,
});

// Known values of Newcombe's hybrid score interval.
test.each([
  [56, 70, 48, 80, 0.0524, 0.3339],
  [9, 10, 3, 10, 0.1705, 0.809],
  [5, 56, 0, 29, -0.0381, 0.1926],
  [0, 10, 0, 20, -0.1611, 0.2775],
  [10, 10, 0, 20, 0.6791, 1],
])("%i of %i less %i of %i lies between %f and %f", (a, m, b, n, low, high) => {
  expect(computeDifference([a, m], [b, n])?.interval).toEqual([
    expect.closeTo(low, 4),
    expect.closeTo(high, 4),
  ]);
});

test.each([
  ["a clear lead", tally(56, 14), tally(48, 32), "a", "beyond_chance"],
  ["the same, turned round", tally(48, 32), tally(56, 14), "b", "beyond_chance"],
  ["a lead that chance explains", tally(18, 2), tally(15, 5), null, "within_chance"],
  ["equal rates", tally(900, 100), tally(900, 100), null, "within_chance"],
  ["nine decided outcomes", tally(9, 0, 50), tally(0, 100), null, "too_few_to_compare"],
  ["no outcomes", tally(0, 0), tally(50, 0), null, "too_few_to_compare"],
  ["a side that was only checked less", tally(90, 10), tally(45, 5, 50), null, "unverified_could_close_gap"],
  ["a lead that unverified work cannot close", tally(90, 10), tally(30, 60, 10), "a", "beyond_chance"],
])("%s", (_, a, b, ahead, reason) => {
  expect(contrast(a, b, 10)).toMatchObject({ ahead, reason });
});
