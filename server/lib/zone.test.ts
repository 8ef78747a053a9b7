import { expect, test } from "vitest";
import { fieldClock, fromWallClock } from "./zone";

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
