import { type SQL, sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
} from "drizzle-orm/pg-core";
import { instant, key, keyAt, type Row, searched, subjectIndexes, textIndex, VERSIONED } from "@/db/columns";
import type { Sender } from "@/server/contract/access";
import type { GoalGap, SourceState } from "@/server/contract/records/source";

/** The import that brought an entry in. */
export type Origin = { id: string; label: string };

const dimension = (name: string): SQL =>
  keyAt("coalesce(body->'cohort', body->'observation'->'context', body)", name);

/** What the list of entries is filtered by. Each has an index. */
export const ENTRY_TRAITS = {
  resource: dimension("resource"),
  capability: dimension("capability"),
  agent: dimension("agent"),
  model: dimension("model"),
  mission: keyAt("body", "mission"),
};

export const PROVED_GOAL = keyAt("body", "goal");
export const LEVEL_MOVES = sql`type = 'autonomy.decided' and body->>'kind' not in ('hold', 'maintain')`;

/** Every number in an entry's links to pull requests, however these are spelled. */
export const PULL_NUMBERS = sql`regexp_split_to_array(jsonb_path_query_array(body, '$.links[*] ? (@.kind == "pull_request")')::text, '[^0-9]+')`;

export const ENTRY_TEXT = searched(
  ...["id", "attempt", "goal", "commit", "title", "summary"].map((name) => `body->>'${name}'`),
  "body->'observation'->>'title'",
  "sender->>'name'",
  "origin->>'id'",
  "origin->>'label'",
);

export const entries = pgTable(
  "entries",
  {
    project: key().notNull(),
    seq: bigint({ mode: "number" }).notNull(),
    position: instant().notNull(),
    id: key().notNull(),
    type: key().notNull(),
    schemaVersion: integer().notNull(),
    subject: key().notNull(),
    occurredAt: instant().notNull(),
    sender: jsonb().$type<Sender>().notNull(),
    origin: jsonb().$type<Origin>(),
    body: jsonb().notNull(),
    bodyDigest: text().notNull(),
    payloadDigest: text(),
    /** Digest of what was sent, before masking, to tell a duplicate from a conflict. */
    fingerprint: text(),
    hash: text().notNull(),
  },
  (t) => [
    uniqueIndex("entries_id").on(t.id),
    // An index that starts with the position would lure the planner away from this one.
    uniqueIndex("entries_order").on(t.project, t.position, t.seq),
    index("entries_subject").on(t.subject, t.position, t.seq),
    index("entries_goal").on(t.project, PROVED_GOAL, t.position, t.seq).where(sql`type = 'proof'`),
    index("entries_moves").on(t.subject, t.position).where(LEVEL_MOVES),
    index("entries_type").on(t.project, t.type, t.position, t.seq),
    textIndex("entries", ENTRY_TEXT),
    ...Object.entries(ENTRY_TRAITS).map(([name, value]) =>
      index(`entries_${name}`).on(t.project, value, t.position, t.seq).where(sql`${value} is not null`),
    ),
    index("entries_retractions").on(t.subject).where(sql`type = 'evidence.retracted'`),
    index("entries_origin").on(sql`(origin->>'id')`).where(sql`origin is not null`),
    index("entries_pulls").using("gin", PULL_NUMBERS).where(sql`body->'links' is not null`),
  ],
);

/** One row: the position of the last commit. */
export const head = pgTable("head", {
  single: boolean().primaryKey().default(true),
  position: instant().notNull(),
  /** A commit was refused for want of room, and none has been found since. */
  refused: boolean().notNull().default(false),
});

const PAYLOAD_STATES = ["kept", "expired", "redacted"] as const;

export const payloads = pgTable(
  "payloads",
  {
    project: key().notNull(),
    digest: text().notNull(),
    state: text({ enum: PAYLOAD_STATES }).notNull(),
    text: text(),
    bytes: integer().notNull(),
    cut: boolean().notNull(),
    storedAt: instant().notNull(),
  },
  (t) => [
    primaryKey({ columns: [t.project, t.digest] }),
    index("payloads_kept").on(t.project, t.storedAt).where(sql`state = 'kept'`),
  ],
);

export const sources = pgTable(
  "sources",
  {
    ...VERSIONED,
    name: text().notNull(),
    state: text().$type<SourceState>().notNull(),
    notes: jsonb().$type<string[]>().notNull(),
    gap: text().$type<GoalGap>(),
    readAt: instant().notNull(),
    lastGoodAt: instant(),
    /** Its folder or repository is no longer registered. */
    removed: boolean().notNull().default(false),
    entry: text().notNull(),
  },
  (t) => subjectIndexes("sources", t),
);
export type Source = Row<typeof sources>;
