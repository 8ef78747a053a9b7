import { and, lte, type SQL, sql } from "drizzle-orm";
import type { Queries } from "@/db/database";
import { entries } from "@/db/schema/ledger";
import { distinct, groupBy } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import type { Entry, EntryType } from "@/server/rules/entry";
import { NO_ENTRIES, type Tip } from "./chain";
import { among, inParts, STATEMENT_ROWS, selectRows, textArray } from "./sql";
import type { Scope, View } from "./state";

export async function selectEntries(tx: Queries, query: SQL): Promise<Entry[]> {
  return (await selectRows(tx, entries, query)) as Entry[];
}

export async function loadEntries(tx: Queries, ids: string[]): Promise<Entry[]> {
  if (ids.length === 0) return [];
  return selectEntries(
    tx,
    sql`select * from ${entries} where ${among(entries.id, ids)} order by position, seq`,
  );
}

/** Each subject's entries up to the watermark, oldest first. */
export async function loadHistories(
  view: View,
  subjects: string[],
  types?: EntryType[],
): Promise<Map<string, Entry[]>> {
  const found = await inParts(distinct(subjects), (some) => {
    const where = and(
      among(entries.subject, some),
      lte(entries.position, view.watermark),
      types && among(entries.type, types),
    );
    return selectEntries(view.tx, sql`select * from ${entries} where ${where} order by seq`);
  });
  return groupBy(found, (entry) => entry.subject);
}

/** The last position in these ledgers, at or before the view's. */
export async function loadWatermark(view: View, projects: string[]): Promise<Micros> {
  return Math.max(0, ...(await loadEnds(view, projects)).map(({ position }) => position));
}

type End = Pick<Entry, "project" | "position" | "seq">;

/** The last entry by then of each ledger that has one. */
export function loadEnds({ tx, watermark }: View, projects: string[]): Promise<End[]> {
  return tx.execute<End>(sql`
    select key as project, position::float8, seq::float8 from unnest(${textArray(projects)}) scope(key), lateral (
      select position, seq from ${entries} where project = scope.key and position <= ${watermark}
      order by position desc, seq desc limit 1) last`);
}

export async function loadTip(tx: Queries, project: string): Promise<Tip> {
  const [last] = await tx.execute<Record<keyof Tip, string>>(
    sql`select seq, position, hash from ${entries} where project = ${project} order by position desc, seq desc limit 1`,
  );
  return last ? { seq: Number(last.seq), position: Number(last.position), hash: last.hash } : NO_ENTRIES;
}

/** A project's next entries, up to the watermark. */
export function loadEntriesAfter(
  { tx, project, watermark }: Scope,
  { position, seq }: Tip,
): Promise<Entry[]> {
  return selectEntries(
    tx,
    sql`select * from ${entries} where project = ${project} and (position, seq) > (${position}, ${seq})
      and position <= ${watermark} order by position, seq limit ${STATEMENT_ROWS}`,
  );
}

/** A project's ledger in order, read a batch at a time. */
export async function* streamLedger(scope: Scope, from: Tip = NO_ENTRIES): AsyncGenerator<Entry> {
  for (let tip: Tip | undefined = from; tip; ) {
    const batch = await loadEntriesAfter(scope, tip);
    yield* batch;
    tip = batch.at(-1);
  }
}
