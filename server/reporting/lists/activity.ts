import { type SQL, sql } from "drizzle-orm";
import { entries, payloads } from "@/db/schema/ledger";
import { proofs } from "@/db/schema/proofs";
import { may } from "@/server/access/caller";
import { Problem } from "@/server/evidence/problem";
import type { Filters } from "@/server/evidence/query";
import { RECORD_TYPES } from "@/server/evidence/record";
import type { Entry } from "@/server/ledger/entry";
import { entriesById, selectEntries } from "@/server/ledger/history";
import { isPayload } from "@/server/ledger/payloads";
import { among } from "@/server/ledger/sql";
import { annotated, annotatedOne } from "@/server/reporting/annotations";
import { ENTRY_TYPES } from "@/server/reporting/describe";
import { linksOf, refOf } from "@/server/reporting/item";
import { between, choicesOf, contains, equals, keysetQuery, onDimensions } from "@/server/reporting/keyset";
import type { List, Page } from "@/server/reporting/list";
import { ActivityDetail, ActivityItem, type PayloadState } from "@/server/reporting/replies/activity";
import { cutPage } from "@/server/reporting/sieve";
import { type Snapshot, visible } from "@/server/reporting/snapshot";
import { activityItem } from "@/server/reporting/timeline";

const STATES = ["evidence", ...ENTRY_TYPES];

export const activityList: List<ActivityItem, ActivityDetail> = {
  name: "activity",
  filters: ["state", "resource", "capability", "agent", "model", "mission", "since", "until", "q", "subject"],
  states: STATES,
  sorts: ["time"],
  schemas: { item: ActivityItem, detail: ActivityDetail },

  async page(snapshot, slice): Promise<Page<ActivityItem>> {
    const where = [sql`position <= ${snapshot.watermark}`, ...conditionsOf(slice.filters)];
    const query = keysetQuery(
      {
        table: entries,
        partition: [entries.project, snapshot.ledgers],
        order: ["position", "seq", "project"],
        where,
      },
      slice,
    );
    const { items, last } = cutPage(
      await selectEntries(snapshot.tx, query),
      ({ position, seq, project }) => [position, seq, project],
      slice.limit,
    );
    return { items: await annotated(snapshot, items.map(activityItem)), last };
  },

  async detail(snapshot, id): Promise<ActivityDetail | undefined> {
    const entry = await entryOf(snapshot, id);
    if (!entry) return undefined;
    const { schemaVersion, hash, bodyDigest, body } = entry;
    return {
      ...(await annotatedOne(snapshot, activityItem(entry))),
      schemaVersion,
      hash,
      bodyDigest,
      body,
      links: linksOf([entry]),
      record: RECORD_TYPES.includes(entry.type),
      payload: await payloadState(snapshot, entry),
    };
  },

  facets: (snapshot) => choicesOf(snapshot, { state: STATES }),
};

/** A payload's text. Only an operator may open one, and redaction is always today's. */
export async function selectPayload(snapshot: Snapshot, id: string): Promise<string> {
  const entry = await entryOf(snapshot, id);
  if (entry && !may(snapshot.caller, "act", entry.project))
    throw new Problem("forbidden", "Only an operator may open a payload.");
  const [found] = entry?.payloadDigest
    ? await snapshot.tx
        .select({ text: payloads.text })
        .from(payloads)
        .where(isPayload(entry.project, entry.payloadDigest))
    : [];
  if (!found?.text)
    throw new Problem("not_found", "There is no such payload, or it has expired or been redacted.");
  return found.text;
}

async function entryOf(snapshot: Snapshot, id: string): Promise<Entry | undefined> {
  const [entry] = await entriesById(snapshot.tx, [id]);
  return entry && entry.position <= snapshot.watermark ? visible(snapshot, entry) : undefined;
}

async function payloadState({ tx }: Snapshot, entry: Entry): Promise<PayloadState | null> {
  if (!entry.payloadDigest) return null;
  const { state, digest, bytes, cut } = payloads;
  const [found] = await tx
    .select({ state, digest, bytes, cut })
    .from(payloads)
    .where(isPayload(entry.project, entry.payloadDigest));
  return found ?? null;
}

function conditionsOf(filters: Filters): (SQL | undefined)[] {
  const { state, mission, subject, q } = filters;
  const named = sql`concat_ws(' ', id, body->>'id', body->>'attempt', body->>'goal', body->>'commit', body->>'title',
    body->>'summary', body->'observation'->>'title', sender->>'name', origin->>'id', origin->>'label')`;
  return [
    state === "evidence" ? among(entries.type, RECORD_TYPES) : equals(entries.type, state),
    equals(sql`body->>'mission'`, mission),
    onDimensions(sql`coalesce(body->'cohort', body->'observation'->'context', body)`, filters),
    between(entries.position, filters),
    q ? contains(named, q) : undefined,
    subject && refOf(subject)?.kind === "goal"
      ? sql`subject = any(array(select id from ${proofs} where goal_id = ${subject}) || ${subject}::text)`
      : equals(entries.subject, subject),
  ];
}
