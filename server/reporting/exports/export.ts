import * as z from "zod";
import type { Database } from "@/db/database";
import { invalid } from "@/server/contract/parse";
import { exportReply } from "@/server/contract/replies/maintenance";
import type { ExportQuery } from "@/server/contract/requests/maintenance";
import { micros } from "@/server/lib/time";
import { LISTS } from "@/server/reporting/lists";
import type { List } from "@/server/reporting/paging/list";
import type { Seen } from "@/server/reporting/snapshot";
import { type Authenticate, recordExport } from "./access";
import { csvWriter } from "./csv";
import { download, formatStamp, toStream } from "./download";
import { type ExportPage, exportPage } from "./page";
import { JSON_WRITER, type Writer } from "./writer";

// A stream has no round trips to save, and small pages keep its memory flat and its transactions short.
const STREAMED_PAGE_ROWS = 500;

/** Whatever is wrong with the request or the first page is thrown, before any byte is sent. */
export async function listExport(
  db: Database,
  authenticate: Authenticate,
  request: ExportQuery & Seen,
): Promise<Response> {
  const { list: name, format = "json", all: asked, ...query } = request;
  const list = listNamed(name);
  const all = asked ?? (format === "csv" && !query.limit && !query.cursor);
  const limit = query.limit ?? (all ? STREAMED_PAGE_ROWS : undefined);
  const writer = format === "csv" ? csvWriter(list.schemas.item) : JSON_WRITER;

  const caller = await authenticate();
  const first = await exportPage(db, caller, list, { ...query, limit }, writer.row);
  const { snapshot, filters, ignoredFilters, classification } = first.head;
  if (!query.cursor) {
    const { project: _project, ...others } = filters;
    const made = { what: list.name, format, at: micros(query.at ?? snapshot.asOf), filters: others };
    await recordExport(db, caller, snapshot.projects, made);
  }
  const next = async (cursor: string): Promise<ExportPage> =>
    exportPage(db, await authenticate(), list, { cursor, limit }, writer.row);
  const cursor = all ? null : first.nextCursor;
  const onward = cursor && new URLSearchParams({ list: list.name, format, cursor });
  return download(toStream(pieces(writer, first, all ? next : null)), {
    name: `${query.project ?? "workbench"}-${list.name}-${formatStamp(snapshot.asOf)}.${format}`,
    type: writer.type,
    headers: {
      "x-classification": classification,
      ...(ignoredFilters.length > 0 && { "x-ignored-filters": ignoredFilters.join(", ") }),
      ...(cursor && { "x-next-cursor": cursor, link: `<?${onward}>; rel="next"` }),
    },
  });
}

/** Exports gain fields within a version, so the schema allows unknown ones. */
export function exportSchema(name: string | undefined): unknown {
  const list = listNamed(name);
  const schema = z.toJSONSchema(exportReply(list.schemas.item), { io: "input", unrepresentable: "any" });
  return { title: `Evidence Workbench export of ${list.name}`, ...schema };
}

function listNamed(name = "cohorts"): List<unknown> {
  const list = LISTS.find((each) => each.name === name);
  if (!list) throw invalid(`list must be one of ${LISTS.map((each) => each.name).join(", ")}`, "list");
  return list;
}

async function* pieces(
  { opening, between, closing }: Writer,
  first: ExportPage,
  next: ((cursor: string) => Promise<ExportPage>) | null,
): AsyncGenerator<string> {
  let page = first;
  yield opening(page.head) + page.rows.join(between);
  while (next && page.nextCursor) {
    page = await next(page.nextCursor);
    yield page.rows.map((row) => between + row).join("");
  }
  yield closing(page.nextCursor);
}
