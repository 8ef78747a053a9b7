import { DAY, HOUR, MINUTE, type Micros, micros } from "./time";

const formats = new Map<string, Intl.DateTimeFormat>();

/** Null if there is no such zone. With no name, the zone of this machine. */
export function findZone(name?: string): string | null {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    return null;
  }
}

function format(
  instant: string | number,
  timeZone: string,
  locale: string,
  options: Intl.DateTimeFormatOptions,
): string {
  const key = JSON.stringify([timeZone, locale, options]);
  const known = formats.get(key) ?? new Intl.DateTimeFormat(locale, { ...options, timeZone });
  formats.set(key, known);
  // A link may spell a time in a way that `Date` does not read.
  return known.format(typeof instant === "string" ? Math.floor(micros(instant) / 1000) : instant);
}

/** Such as `2026-03-04 14:02:11`, which is how Swedish writes it. */
export function wallClock(instant: string | number, zone: string): string {
  return format(instant, zone, "sv-SE", { dateStyle: "short", timeStyle: "medium" });
}

/** The same, as a `datetime-local` field holds it. */
export function fieldClock(instant: string | number, zone: string): string {
  return wallClock(instant, zone).replace(" ", "T");
}

export function zoneName(instant: string, zone: string): string {
  return (
    format(instant, zone, "en-GB", { year: "numeric", timeZoneName: "short" }).split(", ").at(-1) ?? zone
  );
}

export function dayName(instant: string | number, zone: string, length: "short" | "long" = "long"): string {
  const year = length === "long" ? "numeric" : undefined;
  return format(instant, zone, "en-GB", { weekday: length, day: "numeric", month: length, year }).replace(
    ",",
    "",
  );
}

/** The instant at which clocks in the zone show a time such as `2026-03-04T14:02`. */
export function fromWallClock(wall: string, zone: string): string | null {
  const asUtc = Date.parse(`${wall}Z`);
  if (Number.isNaN(asUtc)) return null;
  const offsetAt = (instant: number): number => Date.parse(`${fieldClock(instant, zone)}Z`) - instant;
  // Twice, since the first guess may lie across a change of the clocks.
  const instant = new Date(asUtc - offsetAt(asUtc - offsetAt(asUtc)));
  return Number.isNaN(instant.getTime()) ? null : instant.toISOString().replace(".000", "");
}

/** Midnight in the zone, counted on the calendar, since a day in which the clocks change is not 24 hours long. */
export function startOfDay(time: Micros, zone: string, daysOn = 0): Micros {
  const date = new Date(wallClock(Math.floor(time / 1000), zone).slice(0, 10));
  date.setUTCDate(date.getUTCDate() + daysOn);
  const wall = date.toISOString().slice(0, 16);
  const midnight = Date.parse(fromWallClock(wall, zone) ?? "");
  // Where the clocks skip midnight, the day begins an hour later.
  return midnight * 1000 + (fieldClock(midnight, zone) < wall ? HOUR : 0);
}

/** A week begins on Monday. */
export function startOfWeek(time: Micros, zone: string, weeksOn = 0): Micros {
  const weekday = new Date(wallClock(Math.floor(time / 1000), zone).slice(0, 10)).getUTCDay();
  return startOfDay(time, zone, 7 * weeksOn - ((weekday + 6) % 7));
}

/** Such as `4 Mar`. */
export function shortDate(instant: string, zone: string): string {
  return format(instant, zone, "en-GB", { day: "numeric", month: "short" });
}

export function spanWords(length: Micros): string {
  if (length < MINUTE) return "under a minute";
  if (length < HOUR) return `${Math.floor(length / MINUTE)} min`;
  if (length < 2 * DAY) return `${Math.floor(length / HOUR)} h`;
  if (length < 100 * DAY) return `${Math.floor(length / DAY)} d`;
  return length < 730 * DAY
    ? `${Math.floor(length / (30 * DAY))} mo`
    : `${Math.floor(length / (365 * DAY))} y`;
}

export function relative(instant: string, asOf: string): string {
  const age = micros(asOf) - micros(instant);
  if (Math.abs(age) < MINUTE) return "just now";
  return age > 0 ? `${spanWords(age)} ago` : `in ${spanWords(-age)}`;
}
