import { expect, test } from "vitest";
import { inSlices } from "./pace";

test("slices hand every item over once and in order, short lists together and long ones apart", async () => {
  let next = 0;
  const lists = [600, 0, 600, 1000, 1, 2].map((length) => Array.from({ length }, () => next++));
  const sizes: number[] = [];
  const found = await inSlices(lists, async (some) => {
    sizes.push(some.length);
    return some;
  });
  expect(found).toEqual(lists.flat());
  expect(sizes).toEqual([1200, 1000, 3]);
});
