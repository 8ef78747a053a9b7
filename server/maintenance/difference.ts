import { type SQL, sql } from "drizzle-orm";
import type { Queries } from "@/db/database";
import { formatTime, type Micros } from "@/server/lib/time";
import type { Shadow, Shadowed } from "./refold";

// On the embedded database, requests wait for one comparison.
export const COMPARED_ROWS_MAX = 250;

type Difference = { id: string; valid_from: string; fields: string | null };

/** How the stored state differs from a fresh fold up to the watermark, if it does. Later commits are left out. */
export async function firstDifference(
  { tables, tx: reader }: Shadow,
  project: string,
  watermark: Micros,
): Promise<string | null> {
  for (const table of tables) {
    for await (const ids of idRanges(reader, table)) {
      const row = await differenceIn(reader, table, sql`project = ${project} and ${ids}`, watermark);
      if (!row) continue;
      const how = row.fields
        ? `differs from a fresh fold in ${row.fields}`
        : "is in only one of the table and a fresh fold";
      return `In ${table.name}, the row ${row.id} of ${formatTime(Number(row.valid_from))} ${how}. If the ledger is whole, \`ewb rebuild --project ${project}\` mends it.`;
    }
  }
  return null;
}

/** Conditions that between them cover every id, also those that the fresh table lacks. */
async function* idRanges(tx: Queries, { fresh }: Shadowed): AsyncGenerator<SQL> {
  for (let after = sql`true`; ; ) {
    const [last] = await tx.execute<{ id: string }>(
      sql`select id from ${fresh} where ${after} order by id offset ${COMPARED_ROWS_MAX - 1} limit 1`,
    );
    if (!last) return yield after;
    yield sql`${after} and id <= ${last.id}`;
    after = sql`id > ${last.id}`;
  }
}

async function differenceIn(
  tx: Queries,
  { stored, fresh }: Shadowed,
  where: SQL,
  watermark: Micros,
): Promise<Difference | undefined> {
  // A position past the head is no later commit's, but a fault.
  const meanwhile = sql`between ${watermark + 1} and (select position from head)`;
  const [row] = await tx.execute<Difference>(sql`
    select id, valid_from,
      case when kept.whole is not null and folded.whole is not null then (
        select string_agg(key, ', ') from jsonb_each(kept.whole) where value <> folded.whole->key) end as fields
    from (
      select id, valid_from,
        case when valid_to ${meanwhile} then to_jsonb(own) || '{"valid_to": null}' else to_jsonb(own) end as whole
      from ${stored} own where ${where} and valid_from not ${meanwhile}
    ) kept
      full join (select id, valid_from, to_jsonb(own) as whole from ${fresh} own where ${where}) folded
      using (id, valid_from)
    where kept.whole is distinct from folded.whole order by id, valid_from limit 1`);
  return row;
}
