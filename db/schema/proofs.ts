import { sql } from "drizzle-orm";
import { bigint, boolean, index, integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { instant, key, type Row, subjectIndexes, VERSIONED, versionIndex } from "@/db/columns";
import type { Severity } from "@/server/contract/fields";
import type { Counts, GoalStatus, ProofResult } from "@/server/contract/records/proof";
import type { Micros } from "@/server/lib/time";

export const proofs = pgTable(
  "proofs",
  {
    ...VERSIONED,
    goalId: key().notNull(),
    goalVersion: integer().notNull(),
    // A goal's proofs are ordered by these three.
    orderedAt: instant().notNull(),
    requestedAt: instant().notNull(),
    key: key().notNull(),
    occurredAt: instant().notNull(),
    branch: text(),
    commit: text(),
    commitKey: key(),
    parent: text(),
    pinned: boolean().notNull(),
    retracted: boolean().notNull(),
    result: text().$type<ProofResult>().notNull(),
    detail: text(),
    counts: jsonb().$type<Counts>(),
    changedFiles: jsonb().$type<string[]>().notNull(),
    filesLeftOut: integer().notNull().default(0),
    /** The number of its first entry. */
    seq: bigint({ mode: "number" }).notNull().default(0),
    request: text(),
    evidence: jsonb().$type<string[]>().notNull(),
  },
  (t) => [
    versionIndex("proofs", t),
    index("proofs_order").on(t.goalId, t.orderedAt, t.requestedAt, t.key, t.validFrom),
    index("proofs_commit").on(t.project, t.commitKey).where(sql`commit_key is not null`),
  ],
);
export type Proof = Row<typeof proofs>;

export type GoalDefinition = {
  entry: string;
  version: number;
  title: string;
  severity: Severity;
  resource: string | null;
  branch: string | null;
  capability: string | null;
  mission: string | null;
  cadence: string | null;
  freshFor: Micros;
  protect: string[];
};

export type ProofMark = Omit<
  Proof,
  | "project"
  | "goalId"
  | "commitKey"
  | "pinned"
  | "retracted"
  | "changedFiles"
  | "filesLeftOut"
  | "seq"
  | "request"
>;

/** What the proofs of a goal's current version and branch add up to. */
export type ProofSummary = {
  current: ProofMark | null;
  lastGreen: ProofMark | null;
  firstFailing: ProofMark | null;
  lastFailing: ProofMark | null;
  streak: { result: "passed" | "failed"; length: number } | null;
  /** Oldest first. */
  strip: ProofResult[];
  /** The latest commits, each with the last way that it was decided. */
  commits: [commit: string, result: ProofResult][];
  flaky: { commit: string; evidence: string[] } | null;
};

export type ProofRequest = { id: string; commit: string | null; at: Micros };

/** The runner has the goal's file. Occurrences are due after `since`. */
export type Schedule = {
  since: Micros;
  last: { occurrence: Micros; missed: number } | null;
  missed: number;
};

export const goals = pgTable(
  "goals",
  {
    ...VERSIONED,
    key: key().notNull(),
    revision: integer().notNull(),
    /** Null while proofs wait for their goal. */
    definition: jsonb().$type<GoalDefinition>(),
    status: text().$type<GoalStatus>().notNull(),
    since: instant().notNull(),
    standing: jsonb().$type<ProofSummary>().notNull(),
    requests: jsonb().$type<ProofRequest[]>().notNull(),
    schedule: jsonb().$type<Schedule>(),
  },
  (t) => subjectIndexes("goals", t),
);
export type Goal = Row<typeof goals>;
