import { sql } from "drizzle-orm";
import { entries, payloads } from "@/db/schema/ledger";
import { explain, type Reason, reasonsWhere } from "@/server/contract/reasons";
import { toRef } from "@/server/contract/replies/common";
import { textArray } from "@/server/ledger/sql";
import { byId, distinct } from "@/server/lib/collections";
import type { Snapshot } from "./snapshot";

type Item = { id: string; reasons: Reason[]; evidence: string[] };
type Fate = { id: string; payload: string | null; retracted: boolean };

/**
 * Adds what has become of each item's evidence, or of the entry that it is. A retraction shows
 * from its position on. A payload's state is always today's.
 */
export async function annotated<Each extends Item>(snapshot: Snapshot, items: Each[]): Promise<Each[]> {
  const entriesOf = ({ id, evidence }: Item): string[] => (toRef(id)?.kind === "entry" ? [id] : evidence);
  const ids = distinct(items.flatMap(entriesOf));
  if (ids.length === 0) return items;
  const found = await snapshot.tx.execute<Fate>(sql`
    select own.id,
      (select state from ${payloads} where project = own.project and digest = own.payload_digest) as payload,
      own.id = any(${textArray(items.map(({ id }) => id))}) and coalesce((select true from ${entries} later
        where later.subject = own.subject and later.position between own.position and ${snapshot.watermark}
          and later.type = 'evidence.retracted' and later.body->'entries' ? own.id limit 1), false) as retracted
    from ${entries} own where own.id = any(${textArray(ids)})`);
  const fates = byId([...found]);
  return items.map((item) => {
    const states = entriesOf(item).map((id) => fates.get(id)?.payload);
    const codes = reasonsWhere({
      record_retracted: fates.get(item.id)?.retracted,
      payload_redacted: states.includes("redacted"),
      payload_expired: states.includes("expired"),
    });
    return { ...item, reasons: [...item.reasons, ...codes.map(explain)] };
  });
}

export async function annotatedOne<Each extends Item>(snapshot: Snapshot, item: Each): Promise<Each> {
  return (await annotated(snapshot, [item]))[0] ?? item;
}
