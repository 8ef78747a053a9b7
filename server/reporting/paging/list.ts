import type * as z from "zod";
import type { Database } from "@/db/database";
import type { Caller } from "@/server/access/caller";
import { invalid } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import type { Facets, ItemReply, ListReply } from "@/server/contract/replies/common";
import {
  FILTER_NAMES,
  type FilterName,
  type Filters,
  type ListQuery,
} from "@/server/contract/requests/query";
import { loadSecret } from "@/server/ledger/secrets";
import type { SortKey } from "@/server/lib/collections";
import type { Seen } from "@/server/reporting/snapshot";
import { authorizedKeys, read, type Snapshot } from "@/server/reporting/snapshot";
import { describeSnapshot } from "@/server/reporting/status";
import type { Bookmark, Cursor } from "./cursor";
import { badCursor, seal, unseal } from "./cursor";

const PAGE_ROWS_DEFAULT = 50;

/** One page's worth of a list. */
export type Slice = {
  filters: Filters;
  sort: string;
  reversed: boolean;
  after: SortKey | null;
  limit: number;
};

/** `last` is the key to go on from, or null at the end. */
export type Page<Item> = { items: Item[]; last: SortKey | null };

export type List<Item, Detail = Item> = {
  name: string;
  filters: FilterName[];
  states: readonly string[];
  /** The first is the default. */
  sorts: readonly [string, ...string[]];
  /** A request for the reverse order gets the usual one. */
  irreversible?: true;
  schemas: { item: z.ZodType<Item>; detail: z.ZodType<Detail> };
  page(snapshot: Snapshot, slice: Slice): Promise<Page<Item>>;
  detail(snapshot: Snapshot, id: string): Promise<Detail | undefined>;
  facets(snapshot: Snapshot, filters: Filters): Promise<Facets>;
};

/** A query, with whatever its cursor carried. */
export type Place = { query: ListQuery; after: SortKey | null };

/** Opens the snapshot that a list's query or cursor asks for. */
export async function readAt<Result>(
  db: Database,
  caller: Caller,
  list: Pick<List<unknown>, "name">,
  given: ListQuery & Seen,
  select: (snapshot: Snapshot, place: Place) => Promise<Result>,
): Promise<Result> {
  const { cursor: sealed, limit, ...asked } = given;
  if (!sealed) return read(db, caller, given, (snapshot) => select(snapshot, { query: given, after: null }));
  const cursor = unseal<Cursor>(await loadSecret(db, "cursor"), sealed);
  if (cursor.caller !== caller.id || cursor.list !== list.name)
    throw badCursor("belongs to another caller or list");
  const differs = Object.entries(asked).some(
    ([name, value]) => value !== cursor.query[name as keyof ListQuery],
  );
  if (differs) throw badCursor("belongs to another query");
  const query = { ...cursor.query, limit: limit ?? cursor.query.limit };
  return read(db, caller, { ...query, pinned: cursor.pinned }, (snapshot) =>
    select(snapshot, { query, after: cursor.after }),
  );
}

export async function selectList<Item>(
  snapshot: Snapshot,
  list: List<Item, unknown>,
  { query, after }: Place,
): Promise<ListReply<Item>> {
  const { items, last } = await list.page(snapshot, { ...parseSlice(list, query), after });
  return {
    snapshot: await describeSnapshot(snapshot),
    items,
    nextCursor: last && cursorAfter(snapshot, list.name, query, last),
    ignoredFilters: ignoredBy(list, query),
  };
}

export function cursorAfter(snapshot: Snapshot, list: string, query: ListQuery, after: SortKey): string {
  const { caller, watermark, asOf } = snapshot;
  const pinned = { watermark, asOf, projects: caller.admin ? null : authorizedKeys(snapshot) };
  return seal(snapshot.cursorSecret, { caller: caller.id, list, query, pinned, after });
}

/** The place of a cursor, without its reader and its instant. */
export function toBookmark({ cursorSecret }: Snapshot, sealed: string): string {
  const { list, query, after } = unseal<Cursor>(cursorSecret, sealed);
  return seal(cursorSecret, { list, sort: query.sort, after });
}

export function openBookmark(
  { cursorSecret }: Snapshot,
  list: string,
  query: ListQuery,
  sealed: string,
): Place {
  const bookmark = unseal<Bookmark>(cursorSecret, sealed);
  if (bookmark.list !== list || bookmark.sort !== query.sort)
    throw badCursor("belongs to another list or order");
  return { query, after: bookmark.after };
}

/** Those of the given filters that mean something for this list. */
export function filtersFor(list: List<unknown, unknown>, query: Filters): Filters {
  return Object.fromEntries(
    list.filters.flatMap((name) => (query[name] === undefined ? [] : [[name, query[name]]])),
  );
}

export function ignoredBy(list: List<unknown, unknown>, query: ListQuery): FilterName[] {
  return FILTER_NAMES.filter((name) => query[name] !== undefined && !list.filters.includes(name));
}

export async function selectItem<Detail>(
  snapshot: Snapshot,
  list: List<unknown, Detail>,
  id: string,
): Promise<ItemReply<Detail>> {
  const item = await list.detail(snapshot, id);
  if (!item)
    throw new Problem(
      "not_found",
      `There ${snapshot.historical ? "was" : "is"} no such item in ${list.name}${snapshot.historical ? " at that time" : ""}.`,
    );
  return { snapshot: await describeSnapshot(snapshot), item };
}

export function parseSlice(list: List<unknown, unknown>, query: ListQuery): Omit<Slice, "after"> {
  const sort = query.sort?.replace(/^-/, "") ?? list.sorts[0];
  if (!list.sorts.includes(sort)) throw invalid(`sort must be one of ${list.sorts.join(", ")}`, "sort");
  const filters = filtersFor(list, query);
  if (filters.state && !list.states.includes(filters.state)) {
    throw invalid(`state must be one of ${list.states.join(", ")}`, "state");
  }
  return {
    filters,
    sort,
    reversed: !list.irreversible && Boolean(query.sort?.startsWith("-")),
    limit: query.limit ?? PAGE_ROWS_DEFAULT,
  };
}
