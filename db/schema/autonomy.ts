import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { closedIndex, instant, type Row, subjectIndexes, VERSIONED } from "@/db/columns";
import type { DecisionKind } from "@/server/contract/outcome";
import type { Policy } from "@/server/contract/policy";
import type { ReasonCode } from "@/server/contract/reasons";
import type { Dimensions } from "@/server/contract/records/attempt";
import type { Micros } from "@/server/lib/time";
import type { Cause } from "./reliability";

/** All that the engine carries from one decision to the next. */
export type Earned = {
  level: number;
  /** The level before the last change. */
  previous: number | null;
  kind: DecisionKind;
  reasons: ReasonCode[];
  /** The level that waits for an operator's approval. */
  proposed: number | null;
  probation: boolean;
  revoked: Cause | null;
  /** Decisions look only at outcomes after this requalification. */
  since: Micros | null;
  /** Its decided outcomes when the level last changed, and its critical events and rollbacks at the last decision. */
  seen: { decided: number; critical: number; rollbacks: number };
};

/** The numbers that a decision rests on. */
export type DecisionCounts = {
  included: number;
  passed: number;
  decided: number;
  lowerBound: number | null;
  lastDecided: { count: number; passed: number };
  lastTen: { count: number; passed: number };
  decidedSinceChange: number;
  /** The window without the passes that are known only from merged history. Version 1 did not tell them apart. */
  firstHand?: { included: number; passed: number; weak: number };
};

export type Decision = Earned & {
  cohort: Dimensions;
  policyVersion: number;
  thresholds: Omit<Policy, "modelBuckets" | "dailyBudgetUsd">;
  counts: DecisionCounts;
  evidence: string[];
};

/** A cohort's latest decision, under the cohort's id. */
export const levels = pgTable(
  "levels",
  {
    ...VERSIONED,
    revision: integer().notNull(),
    decision: jsonb().$type<Decision>().notNull(),
    entry: text().notNull(),
    decidedAt: instant().notNull(),
    /** When the level, the revoke or the proposal last changed. */
    changedAt: instant().notNull(),
    /** Revoked, or waiting for an approval. */
    waiting: boolean().notNull(),
    /** A finding held it when it was last decided. */
    covered: boolean().notNull().default(false),
  },
  (t) => [
    ...subjectIndexes("levels", t),
    closedIndex("levels"),
    index("levels_waiting").on(t.project).where(sql`valid_to is null and waiting`),
    index("levels_covered").on(t.project).where(sql`valid_to is null and covered`),
    index("levels_waiting_at").using("gist", sql`int8range(valid_from, valid_to)`).where(sql`waiting`),
  ],
);
export type Level = Row<typeof levels>;

/** A cap covers the cohorts that have the dimensions that it names. */
export type Cap = {
  match: Partial<Dimensions>;
  level: number;
  entry: string;
  by: string;
  reason: string | null;
};

/** A project's policy and caps, under the project's key. */
export const policies = pgTable(
  "policies",
  {
    ...VERSIONED,
    version: integer().notNull(),
    /** The version of the rules in force. */
    rules: integer().notNull().default(1),
    policy: jsonb().$type<Policy>().notNull(),
    caps: jsonb().$type<Cap[]>().notNull(),
    entry: text(),
  },
  (t) => subjectIndexes("policies", t),
);
export type ProjectPolicy = Row<typeof policies>;
