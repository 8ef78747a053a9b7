import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import {
  closedIndex,
  instant,
  key,
  type Row,
  searched,
  subjectIndexes,
  textIndex,
  VERSIONED,
  versionIndex,
} from "@/db/columns";
import type { Severity } from "@/server/contract/fields";
import type { ReasonCode } from "@/server/contract/reasons";
import type {
  Overview,
  ProposalState,
  Shortfall,
  Signal,
  Suggestion,
  Tally,
} from "@/server/contract/records/mission/state";
import type { MissionStatus } from "@/server/contract/records/mission/work";
import type { Micros } from "@/server/lib/time";

/** One thing in a mission that a detector may act on, with the entry that says so. */
export type Cause = { key: string; text: string; entry: string | null };

export type Watch = {
  blockers: (Cause & { waiting: boolean })[];
  underWay: (Cause & { movedAt: Micros })[];
  awaitedReviews: (Cause & { askedAt: Micros })[];
  graveDebt: (Cause & { severity: Severity })[];
  mismatches: Cause[];
};

export const MISSION_TEXT = searched("key", "title", "tool", "series");

/** A mission's parts are not kept here: they are read from its own entries. */
export const missions = pgTable(
  "missions",
  {
    ...VERSIONED,
    key: key().notNull(),
    revision: integer().notNull(),
    seriesId: key().notNull(),
    series: text(),
    title: text().notNull(),
    tool: text(),
    resource: text(),
    status: text().$type<MissionStatus>().notNull(),
    retracted: boolean().notNull(),
    updatedAt: instant().notNull(),
    reasons: jsonb().$type<ReasonCode[]>().notNull(),
    overview: jsonb().$type<Overview>().notNull(),
    gaps: text().$type<Shortfall>().notNull().default("unknown"),
    debt: text().$type<Shortfall>().notNull().default("unknown"),
    tally: jsonb().$type<Tally>().notNull(),
    watch: jsonb().$type<Watch>().notNull(),
    /** The last reading of its whole source: the record's id, and its entry. */
    reading: jsonb().$type<{ id: string; entry: string }>(),
    /** Its latest entry. */
    entry: text().notNull(),
  },
  (t) => [
    ...subjectIndexes("missions", t),
    closedIndex("missions"),
    textIndex("missions", MISSION_TEXT),
    index("missions_order").on(t.project, t.updatedAt, t.id, t.validFrom).where(sql`valid_to is null`),
    ...Object.entries({ status: t.status, resource: t.resource, key: t.key, gaps: t.gaps, debt: t.debt }).map(
      ([name, column]) =>
        index(`missions_${name}`).on(t.project, column, t.updatedAt, t.id).where(sql`valid_to is null`),
    ),
    index("missions_series").on(t.seriesId),
  ],
);
export type MissionRow = Row<typeof missions>;

export const missionSeries = pgTable(
  "mission_series",
  {
    ...VERSIONED,
    name: text(),
    /** Its newest mission. Null once it has none. */
    newest: jsonb().$type<{ id: string; key: string; entry: string }>(),
    signals: jsonb().$type<Signal[]>().notNull(),
    skipStreak: jsonb().$type<string[]>().notNull(),
  },
  (t) => [versionIndex("mission_series", t)],
);
export type SeriesRow = Row<typeof missionSeries>;

export const PROPOSAL_TEXT = searched("suggestion->>'title'");

export const proposals = pgTable(
  "proposals",
  {
    ...VERSIONED,
    /** The mission or the series whose evidence suggests it. */
    ownerId: key().notNull(),
    /** The mission that it is shown with first. */
    missionId: key().notNull(),
    revision: integer().notNull(),
    state: text().$type<ProposalState>().notNull(),
    suggestion: jsonb().$type<Suggestion>().notNull(),
    proposedAt: instant().notNull(),
    /** The latest entry of its mission when it was proposed. */
    entry: text().notNull(),
    decision: jsonb().$type<{ by: string; at: Micros; reason: string | null; entry: string }>(),
  },
  (t) => [
    versionIndex("proposals", t),
    index("proposals_owner").on(t.ownerId),
    closedIndex("proposals"),
    textIndex("proposals", PROPOSAL_TEXT),
    index("proposals_order").on(t.project, t.proposedAt, t.id).where(sql`valid_to is null`),
    index("proposals_state").on(t.project, t.state, t.proposedAt, t.id).where(sql`valid_to is null`),
  ],
);
export type Proposal = Row<typeof proposals>;
