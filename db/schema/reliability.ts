import { sql } from "drizzle-orm";
import { boolean, doublePrecision, index, integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { closedIndex, instant, key, type Row, subjectIndexes, VERSIONED, versionIndex } from "@/db/columns";
import { marks } from "@/db/marks";
import type { ChangeVerdict, Measure, OutcomeClass } from "@/server/contract/outcome";
import type { ReasonCode } from "@/server/contract/reasons";
import type { Dimensions, StopReason } from "@/server/contract/records/attempt";
import type { Micros } from "@/server/lib/time";

export type Exclusion = StopReason | "retracted";

/** An outcome's highest try that ran. */
export type LastTry = {
  attemptId: string;
  entry: string;
  mission: string | null;
  class: OutcomeClass;
  at: Micros;
  /** No further try is to be expected. */
  ended: boolean;
  backfilled: boolean;
  /** Only if it failed while it was followed, and nothing else tells of that. */
  failure?: { title: string | null; summary: string | null };
};

export const outcomes = pgTable(
  "outcomes",
  {
    ...VERSIONED,
    cohortId: key().notNull(),
    workItem: key().notNull(),
    /** The try that gives the outcome its class and its time. */
    attemptId: key().notNull(),
    occurredAt: instant().notNull(),
    /** Null when excluded. */
    class: text().$type<OutcomeClass>(),
    verdict: text().$type<ChangeVerdict>(),
    excluded: text().$type<Exclusion>(),
    /** Of a pass: the sum of its `GRADES`. */
    grade: integer().notNull().default(0),
    tries: integer().notNull(),
    last: jsonb().$type<LastTry>(),
    measures: jsonb().$type<Measure[]>().notNull(),
    costUsd: doublePrecision(),
    durationMs: doublePrecision(),
  },
  (t) => [
    versionIndex("outcomes", t),
    index("outcomes_cohort").on(t.cohortId, t.occurredAt, t.workItem, t.validFrom),
    index("outcomes_order").on(t.project, t.occurredAt),
    index("outcomes_excluded").on(t.cohortId, t.occurredAt).where(sql`excluded is not null`),
    index("outcomes_decided")
      .on(t.cohortId, t.occurredAt, t.workItem)
      .where(sql`valid_to is null and class in ('passed', 'failed')`),
    index("outcomes_undecided")
      .on(t.cohortId, t.occurredAt)
      .where(sql`valid_to is null and class in ('notTested', 'inconclusive')`),
  ],
);
export type Outcome = Row<typeof outcomes>;

export type Tally = Record<OutcomeClass, number> & {
  excluded: Partial<Record<Exclusion, number>>;
  /** Among the passes. State of version 1 has neither. */
  proven?: number;
  weak?: number;
};

export type { Mark } from "@/db/marks";

export type Cause = { code: ReasonCode; attemptId: string | null; about: string | null; evidence: string[] };

/** A count that only rises, so that a decision can tell what it has not yet seen. */
export type Raised = { count: number; latest: Cause | null };

export const cohorts = pgTable(
  "cohorts",
  {
    ...VERSIONED,
    dimensions: jsonb().$type<Dimensions>().notNull(),
    /** The position of its first try. */
    knownAt: instant().notNull(),
    models: jsonb().$type<string[]>().notNull(),
    mergedOnly: boolean().notNull(),
    allTime: jsonb().$type<Tally>().notNull(),
    measures: jsonb().$type<Partial<Record<Measure, number>>>().notNull(),
    /** The latest included outcomes, newest first. */
    recent: marks().notNull(),
    /** The latest decided outcomes, newest first. */
    decided: marks().notNull(),
    criticalEvents: integer().notNull(),
    criticalRaised: jsonb().$type<Raised>().notNull(),
    rollbacksRaised: jsonb().$type<Raised>().notNull(),
    activeAt: instant().notNull(),
    /** The latest attempt that either reached its provider or failed to. */
    provider: jsonb().$type<{
      at: Micros;
      seq: number;
      entry: string;
      failed: boolean;
      backfilled: boolean;
    }>(),
    evidence: jsonb().$type<string[]>().notNull(),
  },
  (t) => [...subjectIndexes("cohorts", t), closedIndex("cohorts")],
);
export type Cohort = Row<typeof cohorts>;

/** What a project's attempts reported as their cost on one UTC day. */
export const spending = pgTable(
  "spending",
  {
    ...VERSIONED,
    costUsd: doublePrecision().notNull(),
    /** The same by the agent whose own token reported it, or by null for every other sender. */
    parts: jsonb().$type<[agent: string | null, usd: number][]>().notNull().default([]),
  },
  (t) => [versionIndex("spending", t)],
);
export type Spending = Row<typeof spending>;

/** `costed` counts the outcomes whose cost is known, and `costedPasses` the passes among them. */
export type Figure = ChangeVerdict | Measure | "costed" | "costedPasses" | "costUsd";

/** What some outcomes add up to. A figure of 0 is left out. */
export type Figures = Partial<Record<Figure, number>>;

/** The outcomes of one UTC day, of a cohort or of a whole project. So a period costs its days, and not its outcomes. */
export const days = pgTable("days", { ...VERSIONED, figures: jsonb().$type<Figures>().notNull() }, (t) => [
  versionIndex("days", t),
  index("days_current").on(t.id).where(sql`valid_to is null`),
]);
