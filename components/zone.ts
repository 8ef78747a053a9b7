import { DAY, HOUR, MINUTE, micros } from "@/server/lib/time";

export const ZONE_COOKIE = "ewb.zone";

const formats = new Map<string, Intl.DateTimeFormat>();

export function knownZone(zone: string | undefined): string {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: zone ?? "UTC" }).resolvedOptions().timeZone;
  } catch {
    return "UTC";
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

function span(length: number): string {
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
  return age > 0 ? `${span(age)} ago` : `in ${span(-age)}`;
}
