import { and, type SQL, sql } from "drizzle-orm";
import { ENTRY_TEXT, ENTRY_TRAITS, entries, PROVED_GOAL, payloads } from "@/db/schema/ledger";
import { goals, proofs } from "@/db/schema/proofs";
import { may } from "@/server/access/caller";
import { Problem } from "@/server/contract/problem";
import { RECORD_TYPES } from "@/server/contract/records/record";
import { ActivityDetail, ActivityItem, type PayloadState } from "@/server/contract/replies/activity";
import { toRef } from "@/server/contract/replies/common";
import type { Filters } from "@/server/contract/requests/query";
import { loadEntries } from "@/server/ledger/history";
import { isPayload } from "@/server/ledger/payloads";
import { among, decodeRows } from "@/server/ledger/sql";
import { rowAt } from "@/server/ledger/state";
import { collectLinks } from "@/server/reporting/item";
import { loadChoices } from "@/server/reporting/paging/choices";
import { cutPage } from "@/server/reporting/paging/in-memory";
import {
  between,
  equals,
  equalsEach,
  isWithin,
  keysetRows,
  type Partition,
} from "@/server/reporting/paging/keyset";
import type { List, Page } from "@/server/reporting/paging/list";
import { matching } from "@/server/reporting/paging/text-search";
import { type Snapshot, visible } from "@/server/reporting/snapshot";
import type { Entry } from "@/server/rules/entry";
import { ENTRY_TYPES } from "./describe";
import { partitionsByTraits } from "./inherited";
import { activityItems } from "./timeline";

const STATES = ["evidence", ...ENTRY_TYPES];

export const activityList: List<ActivityItem, ActivityDetail> = {
  name: "activity",
  filters: ["state", "resource", "capability", "agent", "model", "mission", "since", "until", "q", "subject"],
  states: STATES,
  sorts: ["time"],
  schemas: { item: ActivityItem, detail: ActivityDetail },

  async page(snapshot, slice): Promise<Page<ActivityItem>> {
    const where = [sql`position <= ${snapshot.watermark}`, ...toConditions(slice.filters)];
    const partitions = await choosePartitions(snapshot, slice.filters);
    const found = await keysetRows(
      snapshot,
      entries,
      { partitions, order: ["position", "seq", "project"], where, search: (q) => matching(ENTRY_TEXT, q) },
      slice,
    );
    const { items, last } = cutPage(
      decodeRows(entries, found) as Entry[],
      ({ position, seq, project }) => [position, seq, project],
      slice.limit,
    );
    return { items: await activityItems(snapshot, items), last };
  },

  async detail(snapshot, id): Promise<ActivityDetail | undefined> {
    const entry = await findEntry(snapshot, id);
    const [item] = entry ? await activityItems(snapshot, [entry]) : [];
    if (!entry || !item) return undefined;
    const { schemaVersion, hash, bodyDigest, body } = entry;
    return {
      ...item,
      schemaVersion,
      hash,
      bodyDigest,
      body,
      links: collectLinks([entry]),
      record: RECORD_TYPES.includes(entry.type),
      payload: await payloadState(snapshot, entry),
    };
  },

  facets: (snapshot) => loadChoices(snapshot, { state: STATES }),
};

/** A payload's text. Only an operator may open one, and redaction is always today's. */
export async function selectPayload(snapshot: Snapshot, id: string): Promise<string> {
  const entry = await findEntry(snapshot, id);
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

async function findEntry(snapshot: Snapshot, id: string): Promise<Entry | undefined> {
  const [entry] = await loadEntries(snapshot.tx, [id]);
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

async function choosePartitions(snapshot: Snapshot, filters: Filters): Promise<Partition[]> {
  const { subject } = filters;
  const fits = equalsEach(ENTRY_TRAITS, filters);
  const byTraits = fits && (await partitionsByTraits(snapshot, filters, fits));
  if (!subject) return byTraits ?? [{ column: entries.project, values: snapshot.ledgers }];
  const narrowing = byTraits && isWithin(byTraits);
  return (await partitionsAbout(snapshot, subject)).map((each) => ({
    ...each,
    where: and(each.where, narrowing),
  }));
}

/** What is about a goal takes in its proofs, and their retractions. */
async function partitionsAbout(snapshot: Snapshot, subject: string): Promise<Partition[]> {
  const own = { column: entries.subject, values: [subject], where: among(entries.project, snapshot.ledgers) };
  const goal = toRef(subject)?.kind === "goal" ? await rowAt(snapshot, goals, subject) : undefined;
  if (!goal || !snapshot.ledgers.includes(goal.project)) return [own];
  const retracting = sql`type = 'evidence.retracted'
    and (select true from ${proofs} where id = entries.subject and goal_id = ${subject} limit 1)`;
  const ofProofs = [sql`type = 'proof' and ${PROVED_GOAL} = ${goal.key}`, retracting];
  return [own, ...ofProofs.map((where) => ({ column: entries.project, values: [goal.project], where }))];
}

function toConditions(filters: Filters): (SQL | undefined)[] {
  const { state } = filters;
  return [
    state === "evidence" ? among(entries.type, RECORD_TYPES) : equals(entries.type, state),
    between(entries.position, filters),
  ];
}
