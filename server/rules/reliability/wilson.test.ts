import { expect, test } from "vitest";
import { wilsonInterval } from "./wilson";

test.each([
  [0, 1, 0, 0.7935],
  [3, 3, 0.4385, 1],
  [10, 10, 0.7225, 1],
  [5, 10, 0.2366, 0.7634],
  [47, 50, 0.8378, 0.9794],
  [81, 263, 0.2553, 0.3662],
])("%d of %d lies between %d and %d", (passed, count, low, high) => {
  expect(wilsonInterval(passed, count)).toEqual([expect.closeTo(low, 4), expect.closeTo(high, 4)]);
});

test("nothing counted has no interval, and the ends are exact", () => {
  expect([wilsonInterval(0, 0), wilsonInterval(0, 7)?.[0], wilsonInterval(7, 7)?.[1]]).toEqual([null, 0, 1]);
});
