import { invalid } from "@/server/contract/parse";
import type { OverviewQuery } from "@/server/contract/requests/inquiries";
import { DAY, formatTime, type Micros, micros } from "@/server/lib/time";
import { fieldClock, fromWallClock, startOfWeek } from "@/server/lib/zone";

const WEEKS_BEFORE = 3;
const PERIOD_DAYS_MAX = 1_100;
const WEEK = 7 * DAY;

/** `to` is the first microsecond after it. */
export type Span = { from: Micros; to: Micros };

export function choosePeriod({ since, until, zone }: OverviewQuery, asOf: Micros): Span {
  const last = Math.min(until ? micros(until) : asOf, asOf);
  const from = since ? micros(since) : Math.max(0, startOfWeek(last, zone, -WEEKS_BEFORE));
  if (from > last) throw invalid("since must come before the period's end; give an earlier time", "since");
  if (last - from > PERIOD_DAYS_MAX * DAY)
    throw invalid(`since must be within the limit of ${PERIOD_DAYS_MAX} days of the period's end`, "since");
  return { from, to: last + 1 };
}

/** The seven days that end here. They begin where last week's ended, also across a change of the clocks. */
export function weekBefore(end: Micros, zone: string): { since: string; until: string; zone: string } {
  const wall = new Date(`${fieldClock(Math.floor(end / 1000), zone)}Z`);
  wall.setUTCDate(wall.getUTCDate() - 7);
  const from = micros(fromWallClock(wall.toISOString().slice(0, 19), zone) ?? "");
  return { ...spanReply({ from, to: end }), zone };
}

export function splitIntoWeeks({ from, to }: Span, zone: string): Span[] {
  const weeks: Span[] = [];
  for (let start = from; start < to; start = weeks.at(-1)?.to ?? to)
    weeks.push({ from: start, to: Math.min(to, startOfWeek(start, zone, 1)) });
  return weeks;
}

/** The later half of a long period against its earlier half, and a week or less against as long a time before. */
export function splitForTrend({ from, to }: Span): [earlier: Span, later: Span] {
  const length = Math.max(Math.floor((to - from) / 2), Math.min(to - from, WEEK));
  const middle = to - length;
  return [
    { from: Math.max(0, middle - length), to: middle },
    { from: middle, to },
  ];
}

/** As the filters of a list take it, which include both ends. */
export function spanReply({ from, to }: Span): { since: string; until: string } {
  return { since: formatTime(from), until: formatTime(Math.max(0, to - 1)) };
}
