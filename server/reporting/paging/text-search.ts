import { or, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { textArray, withoutPlan } from "@/server/ledger/sql";
import type { Snapshot } from "@/server/reporting/snapshot";

// With more matches than this, reading the list in order soon fills a page.
const FEW_MATCHES = 1000;
const HAS_TRIGRAM = /[\p{L}\p{N}]{3}/u;
const START_OF_ID = /^[a-z]{3}_[0-9a-f]+$/;

/** Part of a text, in any letter case, or the start of an id. A user's `%` and `_` stay text. */
export function matching(text: SQL, q: string): SQL {
  const literal = q.replace(/[\\%_]/g, "\\$&");
  const id = START_OF_ID.test(q) ? sql`id like ${`${literal}%`}` : undefined;
  return or(sql`${text} ilike ${`%${literal}%`}`, id) as SQL;
}

/** The ids of the rows that match, in any version, if the index of trigrams finds only a few. */
export async function fewMatching(
  { tx, ledgers }: Snapshot,
  table: PgTable,
  q: string,
  match: SQL,
): Promise<string[] | undefined> {
  if (!HAS_TRIGRAM.test(q)) return undefined;
  // Spelled so that no index of projects applies, which would be read for the whole of their history.
  const own = sql`project || '' = any(${textArray(ledgers)})`;
  const query = sql`select id from ${table} where ${match} and ${own} limit ${FEW_MATCHES + 1}`;
  const found = await withoutPlan<{ id: string }>("indexscan", tx, query);
  return found.length > FEW_MATCHES ? undefined : found.map(({ id }) => id);
}
