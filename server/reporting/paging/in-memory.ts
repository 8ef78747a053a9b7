import type { Facets } from "@/server/contract/replies/common";
import type { Filters } from "@/server/contract/requests/query";
import { compareKeys, countLeading, type SortKey, sortBy } from "@/server/lib/collections";
import { type Micros, micros } from "@/server/lib/time";
import type { Page, Slice } from "./list";

const EXACT = [
  "resource",
  "mission",
  "capability",
  "agent",
  "model",
  "state",
  "severity",
  "level",
  "freshness",
  "cohort",
] as const;
const FACETS = EXACT.filter((name) => name !== "cohort");

type Value = string | number | null | undefined;

/** What the filters see of a row, in a list that is small enough to be filtered in memory. */
export type Traits = { [Name in (typeof EXACT)[number]]?: Value | Value[] } & { time: Micros; text: Value[] };

export function matchesFilters(traits: Traits, filters: Filters): boolean {
  const { since, until, q } = filters;
  return (
    EXACT.every((name) => filters[name] === undefined || listValues(traits[name]).includes(filters[name])) &&
    (!since || traits.time >= micros(since)) &&
    (!until || traits.time <= micros(until)) &&
    (!q || traits.text.some((text) => text?.toString().toLowerCase().includes(q.toLowerCase())))
  );
}

export function takePage<Row>(
  rows: Row[],
  keyOf: (row: Row) => SortKey,
  { reversed, after, limit }: Slice,
): Page<Row> {
  const sign = reversed ? -1 : 1;
  // Only a page's worth is kept in order, which costs far less than sorting thousands.
  const first: { row: Row; key: SortKey }[] = [];
  for (const row of rows) {
    const key = keyOf(row);
    if (after && sign * compareKeys(key, after) <= 0) continue;
    const place = countLeading(first, (each) => sign * compareKeys(each.key, key) <= 0);
    if (place <= limit) first.splice(place, 0, { row, key });
    if (first.length > limit + 1) first.pop();
  }
  return cutPage(
    first.map(({ row }) => row),
    keyOf,
    limit,
  );
}

/** Takes a page from rows that are in order, and that go at least one past it if there is more. */
export function cutPage<Row>(rows: Row[], keyOf: (row: Row) => SortKey, limit: number): Page<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit), last: last ? keyOf(last) : null };
}

/** Each filter's values, counted under all the other filters. */
export function countFacets(rows: Traits[], filters: Filters): Facets {
  return Object.fromEntries(
    FACETS.map((name) => {
      const others = { ...filters, [name]: undefined };
      const narrowed = Object.values(others).some((value) => value !== undefined);
      return [name, countValues(narrowed ? rows.filter((row) => matchesFilters(row, others)) : rows, name)];
    }),
  );
}

/** A row counts once for each value that it has. */
function countValues(rows: Traits[], name: (typeof FACETS)[number]): { value: string; count: number }[] {
  const counts = new Map<string, number>();
  for (const row of rows) {
    listValues(row[name]).forEach((value, index, all) => {
      if (value !== null && value !== undefined && all.indexOf(value) === index)
        counts.set(String(value), (counts.get(String(value)) ?? 0) + 1);
    });
  }
  return sortBy([...counts], ([value]) => [value]).map(([value, count]) => ({ value, count }));
}

function listValues(trait: Value | Value[]): Value[] {
  return Array.isArray(trait) ? trait : [trait];
}
