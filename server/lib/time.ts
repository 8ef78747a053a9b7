import { parse } from "tinyduration";

/** Microseconds since 1970. A `Date` would drop the last three digits; a number holds them until 2255. */
export type Micros = number;

export const SECOND: Micros = 1_000_000;
export const MINUTE: Micros = 60 * SECOND;
export const HOUR: Micros = 60 * MINUTE;
export const DAY: Micros = 24 * HOUR;

// Added to a time, it must still be a time.
const DURATION_MAX = 100 * 365 * DAY;

const TIMESTAMP =
  /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:Z|UTC|GMT|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)$/i;

/** Reads RFC 3339 and its unambiguous misspellings. A time without a zone is null. */
export function parseTime(text: string): Micros | null {
  const match = TIMESTAMP.exec(text.trim());
  if (!match) return null;
  const [, date, clock, seconds = "00", fraction = "", sign, hours = "0", minutes = "0"] = match;
  const millis = Date.parse(`${date}T${clock}:${seconds}Z`);
  // Date.parse rolls 30 February over into March.
  if (new Date(millis).getUTCDate() !== Number(date?.slice(-2))) return null;
  const offset = (Number(hours) * HOUR + Number(minutes) * MINUTE) * (sign === "-" ? -1 : 1);
  const time = millis * 1000 + Number(fraction.padEnd(6, "0").slice(0, 6)) - offset;
  return time >= 0 && Number.isSafeInteger(time) ? time : null;
}

/** For a time that a schema has already checked. */
export function micros(text: string): Micros {
  const time = parseTime(text);
  if (time === null) throw new Error(`Not a time: ${text}`);
  return time;
}

export function formatTime(time: Micros): string {
  const seconds = new Date(Math.floor(time / 1000)).toISOString().slice(0, 19);
  return `${seconds}.${String(time % SECOND).padStart(6, "0")}Z`;
}

export function formatMinute(time: Micros): string {
  return `${formatTime(time).slice(0, 16).replace("T", " ")} UTC`;
}

export function utcDay(time: Micros): string {
  return formatTime(time).slice(0, 10);
}

/** Reads an ISO 8601 duration. A month is 30 days and a year 365. */
export function parseDuration(text: string): Micros | null {
  try {
    const part = parse(text.trim().toUpperCase());
    const days = (part.years ?? 0) * 365 + (part.months ?? 0) * 30 + (part.weeks ?? 0) * 7 + (part.days ?? 0);
    const length =
      days * DAY + (part.hours ?? 0) * HOUR + (part.minutes ?? 0) * MINUTE + (part.seconds ?? 0) * SECOND;
    return length >= SECOND && length <= DURATION_MAX && !part.negative ? Math.round(length) : null;
  } catch {
    return null;
  }
}
