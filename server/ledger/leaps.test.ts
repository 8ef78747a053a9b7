import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "@/server/lib/time";
import { type Belief, weigh } from "./leaps";

const TRUE = 1_800_000_000 * SECOND;
const YEAR = 365 * DAY;

/** How far the believed time is from the true one, after each reading of [uptime, the database's error, this machine's]. */
function errors(...readings: [number, number, number][]) {
  let belief: Belief | undefined;
  return [[0, 0, 0] as const, ...readings]
    .map(([uptime, error, ownError]) => {
      belief = weigh(belief, { uptime, clock: TRUE + uptime + error, ownClock: TRUE + uptime + ownError });
      return belief.offset - TRUE;
    })
    .slice(1);
}

test.each([YEAR, -YEAR, HOUR])("a leap of %d that is soon corrected is never believed", (leap) => {
  expect(errors([SECOND, leap, leap], [8 * SECOND, leap, leap], [9 * SECOND, 0, 0])).toEqual([0, 0, 0]);
});

test("a second leap is doubted for as long as the first", () => {
  expect(errors([SECOND, DAY, DAY], [2 * SECOND, 0, 0], [HOUR, DAY, DAY])).toEqual([0, 0, 0]);
});

test("a small step is believed at once, a pause after a minute, and a year after an hour", () => {
  expect(errors([SECOND, MINUTE, 0])).toEqual([MINUTE]);
  expect(errors([0, DAY, DAY], [MINUTE, DAY, DAY])).toEqual([0, DAY]);
  expect(errors([0, YEAR, YEAR], [MINUTE, YEAR, YEAR], [HOUR, YEAR, YEAR])).toEqual([0, 0, YEAR]);
});

test("a leap that this machine's clock did not make is never believed", () => {
  expect(errors([0, YEAR, 0], [30 * DAY, YEAR, 0])).toEqual([0, 0]);
});
