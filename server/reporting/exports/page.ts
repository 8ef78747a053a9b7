import type { Database } from "@/db/database";
import type { Caller } from "@/server/access/caller";
import { EXPORT_BYTES_MAX, EXPORT_ROWS_MAX } from "@/server/contract/limits";
import { EXPORT_VERSION, type ExportHead } from "@/server/contract/replies/maintenance";
import type { ListQuery } from "@/server/contract/requests/query";
import type { SortKey } from "@/server/lib/collections";
import { policyList } from "@/server/reporting/autonomy/policies";
import {
  cursorAfter,
  ignoredBy,
  type List,
  type Page,
  type Place,
  parseSlice,
  readAt,
  type Slice,
} from "@/server/reporting/paging/list";
import { projectsShown, type Snapshot } from "@/server/reporting/snapshot";
import { describeSnapshot } from "@/server/reporting/status";
import { requireClassification } from "./access";

const CHUNK_ROWS = 250;

const REDACTIONS = [
  { what: "payloads", text: "No payload is exported, so no prompt, log or captured output." },
  { what: "secrets", text: "Well-known kinds of secret were replaced by [masked] on the way in." },
  { what: "home_directories", text: "Home directories were replaced by ~ on the way in." },
];

/** Each row is already in its file's form. */
export type ExportPage = { head: ExportHead; rows: string[]; nextCursor: string | null };

export type RenderRow = (item: unknown, head: ExportHead) => string;

/** One page, from one transaction, under the caller's rights of this moment. */
export function exportPage(
  db: Database,
  caller: Caller,
  list: List<unknown>,
  given: ListQuery,
  render: RenderRow,
): Promise<ExportPage> {
  // A cursor of its own kind: one from the list would skip the record in Activity.
  const name = `export:${list.name}`;
  return readAt(db, caller, { name }, given, async (snapshot, place) => {
    const head = await loadHead(snapshot, list, place);
    const slice = {
      ...parseSlice(list, place.query),
      after: place.after,
      limit: place.query.limit ?? EXPORT_ROWS_MAX,
    };
    const { items, last } = await boundedRows(snapshot, list, slice, head, render);
    return { head, rows: items, nextCursor: last && cursorAfter(snapshot, name, place.query, last) };
  });
}

async function loadHead(snapshot: Snapshot, list: List<unknown>, { query }: Place): Promise<ExportHead> {
  const classification = requireClassification(snapshot);
  const { filters, sort, reversed } = parseSlice(list, query);
  const everyPolicy = { ...parseSlice(policyList, {}), after: null, limit: Number.POSITIVE_INFINITY };
  return {
    schemaVersion: EXPORT_VERSION,
    list: list.name,
    snapshot: await describeSnapshot(snapshot),
    filters: { ...(query.project && { project: query.project }), ...filters },
    ignoredFilters: ignoredBy(list, query),
    order: reversed ? `-${sort}` : sort,
    projectionVersions: Object.fromEntries(
      projectsShown(snapshot).map(({ key, stateVersion }) => [key, stateVersion]),
    ),
    policies: (await policyList.page(snapshot, everyPolicy)).items,
    classification,
    redactions: REDACTIONS,
  };
}

/** Reads in chunks, because a row's size is known only once it has been read. */
async function boundedRows(
  snapshot: Snapshot,
  list: List<unknown>,
  slice: Slice,
  head: ExportHead,
  render: RenderRow,
): Promise<Page<string>> {
  const rows: string[] = [];
  // The head, the cursor and the commas count too.
  let room = EXPORT_BYTES_MAX - Buffer.byteLength(JSON.stringify(head)) - 4 * EXPORT_ROWS_MAX;
  let last: SortKey | null = slice.after;
  for (let size = CHUNK_ROWS; rows.length < slice.limit; ) {
    const page = await list.page(snapshot, {
      ...slice,
      after: last,
      limit: Math.min(size, slice.limit - rows.length),
    });
    const chunk = page.items.map((item) => render(item, head));
    const bytes = chunk.reduce((sum, row) => sum + Buffer.byteLength(row), 0);
    if (bytes > room && rows.length > 0) break;
    if (bytes > room && size > 1) {
      size = Math.ceil(size / 2);
      continue;
    }
    rows.push(...chunk);
    room -= bytes;
    last = page.last;
    if (!last) break;
  }
  return { items: rows, last };
}
