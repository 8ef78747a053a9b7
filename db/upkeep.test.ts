import { expect, test } from "vitest";
import { upkeepIsDue } from "./upkeep";

const MIB = 2 ** 20;

test.each([
  ["an import has just ended", 20 * MIB, 0, 10_000, true],
  ["an import is under way", 20 * MIB, 5 * MIB, 10_000, false],
  ["an import goes on and on", 200 * MIB, 5 * MIB, 10_000, true],
  ["a few records came", 1000, 0, 10_000, false],
  ["an hour has passed", 1000, 0, 3_600_000, true],
])("when %s", (_, sinceUpkeepBytes, sinceLastLookBytes, sinceUpkeepMs, due) => {
  expect(upkeepIsDue({ sinceUpkeepBytes, sinceLastLookBytes, sinceUpkeepMs })).toBe(due);
});
