import { expect, test } from "vitest";
import { DAY, formatTime, HOUR, micros, parseDuration, parseTime } from "./time";

test.each([
  ["2026-12-01T10:00:00Z", "2026-12-01T10:00:00.000000Z"],
  ["2026-12-01t10:00:00.5z", "2026-12-01T10:00:00.500000Z"],
  ["2026-12-01T10:00:00.123456789Z", "2026-12-01T10:00:00.123456Z"],
  ["2026-12-01T00:30:00+05:30", "2026-11-30T19:00:00.000000Z"],
  ["2026-12-01 10:00:00 -0800", "2026-12-01T18:00:00.000000Z"],
  ["2026-12-01 10:00:00,25+01", "2026-12-01T09:00:00.250000Z"],
  [" 2028-02-29 10:00 UTC ", "2028-02-29T10:00:00.000000Z"],
  ["2250-01-01T00:00:00.999999Z", "2250-01-01T00:00:00.999999Z"],
])("%j is %s", (text, utc) => {
  expect(formatTime(micros(text))).toBe(utc);
});

test.each([
  "2026-12-01T10:00:00",
  "2026-12-01",
  "01/12/2026 10:00Z",
  "2026-02-30T10:00:00Z",
  "2026-12-01T24:00:00Z",
  "2026-12-01T10:00:00+24:00",
  "1969-12-31T23:59:59Z",
  "9999-01-01T00:00:00Z",
  "1764583200",
])("%j is no time", (text) => {
  expect(parseTime(text)).toBeNull();
});

test.each([
  ["PT6H", 6 * HOUR],
  ["p1dt12h", 36 * HOUR],
  ["P2W", 14 * DAY],
  ["P1M", 30 * DAY],
  ["PT0S", null],
  ["-P1D", null],
  ["P999999Y", null],
  ["6 hours", null],
])("the duration %j is %s µs", (text, length) => {
  expect(parseDuration(text)).toBe(length);
});
