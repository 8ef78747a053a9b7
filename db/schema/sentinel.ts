import { type SQL, sql } from "drizzle-orm";
import { index, integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import {
  closedIndex,
  instant,
  key,
  keyAt,
  type Row,
  searched,
  textIndex,
  VERSIONED,
  versionIndex,
} from "@/db/columns";
import type { Severity } from "@/server/contract/fields";
import type { FindingState } from "@/server/contract/finding";
import type { ReasonCode } from "@/server/contract/reasons";

/** The cohorts whose autonomy a finding affects. */
export type Cover = { cohorts: string[] } | { resource: string | null };

/** What a finding is about, for filters and links. */
export type Context = {
  resource?: string | null;
  capability?: string | null;
  agent?: string | null;
  model?: string | null;
  mission?: string | null;
  cohortId?: string | null;
  attemptId?: string | null;
};

/** What a detector saw. */
export type Observation = {
  severity: Severity;
  title: string;
  reason: ReasonCode;
  /** The particulars, in a line. */
  detail: string | null;
  /** What makes the condition hold. A remediation answers these, and not any that come later. */
  causes: string[];
  evidence: string[];
  context: Context;
  covers: Cover | null;
  /** How much is wrong, such as the number of failing cases. An acknowledgement answers no more than it saw. */
  extent?: number;
  /** Listed, and kept out of Attention. */
  quiet?: boolean;
};

const inContext = (name: keyof Context): SQL => keyAt("observation->'context'", name);

/** What the list of findings is filtered by. Each has an index. */
export const FINDING_TRAITS = {
  severity: sql`severity`,
  resource: inContext("resource"),
  capability: inContext("capability"),
  agent: inContext("agent"),
  model: inContext("model"),
  mission: inContext("mission"),
  cohort: inContext("cohortId"),
};

export const FINDING_TEXT = searched("detector", "observation->>'title'", "observation->>'detail'");

export const findings = pgTable(
  "findings",
  {
    ...VERSIONED,
    detector: text().notNull(),
    subjectKind: text().notNull(),
    subjectId: key().notNull(),
    revision: integer().notNull(),
    state: text().$type<FindingState>().notNull(),
    severity: key().$type<Severity>().notNull(),
    observation: jsonb().$type<Observation>().notNull(),
    observations: integer().notNull(),
    /** While it affects authority, a key that it shares with the findings that cover the same. */
    cover: key(),
    firstObserved: instant().notNull(),
    lastObserved: instant().notNull(),
    /** When it last became active. */
    openedAt: instant().notNull(),
    suppressedUntil: instant(),
    escalatedAt: instant(),
    resolvedAt: instant(),
    resolution: text().$type<ReasonCode>(),
    remediated: jsonb().$type<string[]>().notNull(),
  },
  (t) => [
    versionIndex("findings", t),
    index("findings_subject").on(t.subjectId, t.openedAt, t.id).where(sql`valid_to is null`),
    closedIndex("findings"),
    textIndex("findings", FINDING_TEXT),
    index("findings_order").on(t.project, t.openedAt, t.id, t.validFrom).where(sql`valid_to is null`),
    ...Object.entries(FINDING_TRAITS).map(([name, value]) =>
      index(`findings_${name}`)
        .on(t.project, value, t.openedAt, t.id)
        .where(sql`valid_to is null and ${value} is not null`),
    ),
    index("findings_open")
      .on(t.project, t.openedAt, t.id)
      .where(sql`valid_to is null and state <> 'resolved'`),
    index("findings_cover")
      .on(t.project, t.cover, t.severity, t.openedAt, t.id)
      .where(sql`valid_to is null and cover is not null`),
    index("findings_open_at")
      .using("gist", sql`int8range(valid_from, valid_to)`)
      .where(sql`state <> 'resolved'`),
  ],
);
export type Finding = Row<typeof findings>;
