import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import {
  closedIndex,
  instant,
  key,
  keyAt,
  type Row,
  SHORT_PENDING_LIST,
  searched,
  textIndex,
  VERSIONED,
  versionIndex,
} from "@/db/columns";
import type { ReasonCode } from "@/server/contract/reasons";
import type {
  AttemptResult,
  CriterionState,
  Dimensions,
  StopReason,
  Verdict,
  VerifierKind,
} from "@/server/contract/records/attempt";
import type { RecordedCheck } from "@/server/contract/records/check";
import type { Review } from "@/server/contract/verdicts";
import type { Micros } from "@/server/lib/time";

/** What the attempt record itself said. */
export type Report = {
  entry: string;
  seq: number;
  cohort: Dimensions;
  /** The model as it was named, where the cohort has its bucket. */
  model: string | null;
  title: string | null;
  workItem: string;
  try: number;
  continues?: boolean;
  /** `ewb run` or the hook saw it at work. */
  followed?: true;
  /** A check sent it back to mend what it broke. */
  sentBack?: true;
  result: AttemptResult;
  stopReason: StopReason | null;
  critical: boolean;
  changedFiles: string[];
  filesLeftOut?: number;
  /** The agent's own token sent it. */
  byAgent?: true;
  /** The commits that only the agent's own token has named. */
  ownClaims?: string[];
  costUsd: number | null;
  durationMs: number | null;
  mergedOnly: boolean;
  /** It was over 14 days old when it arrived. */
  backfilled: boolean;
};

export type Criterion = {
  key: string;
  state: CriterionState;
  required: boolean;
  /** Null when only the attempt named it. */
  verifier: string | null;
  kind: VerifierKind | null;
};

export type CriticalEvent = {
  key: string;
  code: ReasonCode;
  /** The issue or the goal, where there is one. */
  about: string | null;
  evidence: string[];
  cleared: boolean;
};

export type Verifier = { id: string; kind: VerifierKind; round: number };

export type Judgements = {
  latest: { verdict: Verdict; at: Micros; by: string | null; entry: string; backfilled: boolean } | null;
  verdicts: Verdict[];
  /** Each rollback once, without those that were over 14 days old when they arrived. */
  rollbacks: string[];
};

/** An attempt's current check, which an independent verifier made. */
export type CheckMark = Pick<RecordedCheck, "verdict" | "summary" | "base" | "tree" | "history"> & {
  entry: string;
  round: number;
  /** When the workbench knew. */
  at: Micros;
  size: NonNullable<RecordedCheck["size"]> | null;
  review: { word: Review; by: string; at: Micros; reason: string | null } | null;
};

export const CHECK_VERDICT = keyAt("checked", "verdict");

/** Each has an index of its own. */
export const RARE_ATTEMPTS = {
  pending: sql`requested_at is not null`,
  waiting: sql`report is null`,
  critical: sql`critical_events <> '[]'`,
  awaiting_review: sql`checked->>'verdict' = 'needs_review' and checked->>'review' is null`,
  rolled_back: sql`judgements->'latest'->>'verdict' = 'rolled_back'`,
};

export const ATTEMPT_TEXT = searched("key", "report->>'title'", "report->>'workItem'");

export const attempts = pgTable(
  "attempts",
  {
    ...VERSIONED,
    key: key().notNull(),
    revision: integer().notNull(),
    occurredAt: instant().notNull(),
    cohortId: key(),
    outcomeId: key(),
    mission: key(),
    /** Null while other evidence waits for the attempt. */
    report: jsonb().$type<Report>(),
    retracted: boolean().notNull(),
    gate: key().$type<CriterionState>().notNull(),
    reasons: jsonb().$type<ReasonCode[]>().notNull(),
    criteria: jsonb().$type<Criterion[]>().notNull(),
    verifiers: jsonb().$type<Verifier[]>().notNull(),
    selfReported: integer().notNull(),
    /** When the re-verification that is still pending was asked for. */
    requestedAt: instant(),
    judgements: jsonb().$type<Judgements>().notNull(),
    criticalEvents: jsonb().$type<CriticalEvent[]>().notNull(),
    commits: jsonb().$type<string[]>().notNull(),
    /** Also `patch:ID` for each of its patches. */
    commitKeys: text().array(),
    checked: jsonb().$type<CheckMark>(),
    /** By goal id, a digest of the goal's latest check of this attempt. */
    checks: jsonb().$type<Record<string, string>>().notNull(),
    evidence: jsonb().$type<string[]>().notNull(),
  },
  (t) => [
    versionIndex("attempts", t),
    closedIndex("attempts"),
    textIndex("attempts", ATTEMPT_TEXT),
    index("attempts_order").on(t.project, t.occurredAt, t.id, t.validFrom).where(sql`valid_to is null`),
    index("attempts_cohort").on(t.cohortId, t.occurredAt, t.id, t.validFrom).where(sql`valid_to is null`),
    index("attempts_gate").on(t.project, t.gate, t.occurredAt, t.id).where(sql`valid_to is null`),
    index("attempts_verdict")
      .on(t.project, CHECK_VERDICT, t.occurredAt, t.id)
      .where(sql`valid_to is null and ${CHECK_VERDICT} is not null`),
    index("attempts_mission")
      .on(t.project, t.mission, t.occurredAt, t.id)
      .where(sql`valid_to is null and mission is not null`),
    ...Object.entries(RARE_ATTEMPTS).map(([name, holds]) =>
      index(`attempts_${name}`).on(t.project, t.occurredAt, t.id).where(sql`valid_to is null and ${holds}`),
    ),
    index("attempts_outcome").on(t.outcomeId),
    index("attempts_commits")
      .using("gin", t.commitKeys)
      .with(SHORT_PENDING_LIST)
      .where(sql`commit_keys is not null`),
  ],
);
export type Attempt = Row<typeof attempts>;
