import { expect, test } from "vitest";
import { micros } from "./time";
import { fieldClock, fromWallClock, startOfWeek } from "./zone";

test.each(["2026-07-01T10:00:00Z", "2026-07-01T12:00+02", "2026-07-01 10:00:00,999999 UTC"])(
  "%s, which a link may hold, is shown in the reader's zone",
  (instant) => {
    expect(fieldClock(instant, "Europe/Berlin")).toBe("2026-07-01T12:00:00");
  },
);

test("a field's time is read in the reader's zone, on either side of a change of the clocks", () => {
  expect(fromWallClock("2026-03-29T01:30", "Europe/Berlin")).toBe("2026-03-29T00:30:00Z");
  expect(fromWallClock("2026-03-29T03:30", "Europe/Berlin")).toBe("2026-03-29T01:30:00Z");
});

test.each([
  ["Europe/Berlin", "2026-03-29T12:00:00Z", "2026-03-22T23:00:00Z", "2026-03-29T22:00:00Z"],
  ["Pacific/Kiritimati", "2026-03-29T12:00:00Z", "2026-03-29T10:00:00Z", "2026-04-05T10:00:00Z"],
  // That Monday had no midnight there.
  ["Asia/Tehran", "2021-03-23T12:00:00Z", "2021-03-21T20:30:00Z", "2021-03-28T19:30:00Z"],
])("in %s, the week of %s runs from %s to %s", (zone, time, start, end) => {
  expect([0, 1].map((weeks) => startOfWeek(micros(time), zone, weeks))).toEqual([start, end].map(micros));
});
