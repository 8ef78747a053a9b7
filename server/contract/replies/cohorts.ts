import * as z from "zod";
import { COHORT_STATES, DECISION_KINDS, MEASURES } from "@/server/contract/outcome";
import { Policy } from "@/server/contract/policy";
import { Timeline } from "./activity";
import { Instant, ITEM, Reason, Words } from "./common";
import { FindingItem } from "./findings";

const Whole = z.int();

export const CohortDimensions = z
  .object({
    resource: Words,
    capability: z.string(),
    agent: z.string(),
    harness: Words,
    model: Words,
    config: Words,
  })
  .meta({ id: "Dimensions" });

export const Rate = z
  .object({
    included: Whole,
    passed: Whole,
    failed: Whole,
    inconclusive: Whole,
    blocked: Whole,
    notTested: Whole,
    unknown: Whole,
    excluded: z.record(z.string(), Whole).describe("By reason"),
    rate: z.number().nullable().describe("Passed ÷ included. Null when nothing is included"),
    interval: z.tuple([z.number(), z.number()]).nullable().describe("The 95% Wilson interval"),
    proven: Whole.default(0).describe("The passes that a test shows"),
    weak: Whole.default(0).describe("The checked passes that neither a test nor a person speaks for"),
  })
  .meta({ id: "Rate" });
export type Rate = z.infer<typeof Rate>;

export const CapReply = z.object({
  level: Whole,
  match: z.record(z.string(), Words),
  across: z.array(z.string()),
  by: z.string(),
  reason: Words,
  entry: z.string(),
});
export type CapReply = z.infer<typeof CapReply>;

export const CohortItem = z
  .object({
    ...ITEM,
    cohort: CohortDimensions,
    models: z.array(z.string()).describe("The model names that it holds"),
    state: z.enum(COHORT_STATES),
    outdated: z.boolean().describe("Its state was stored by an incompatible version, and awaits a rebuild"),
    retired: z.boolean(),
    activeAt: Instant,
    window: Rate,
    allTime: Rate,
    minDecided: Whole.describe("Under this many decided outcomes, show counts and not a percentage"),
    criticalEvents: Whole,
    autonomy: z.object({
      earned: Whole,
      previous: Whole.nullable(),
      maximum: Whole,
      caps: z.array(CapReply),
      restrictions: z.array(z.object({ ...Reason.shape, level: Whole, subject: Words })),
      ceiling: Whole.describe("The least of the three. It is not permission"),
      decision: z.enum(DECISION_KINDS),
      decidedAt: Instant,
      changedAt: Instant,
      revoked: z.boolean(),
      probation: z.boolean(),
      proposed: Whole.nullable(),
      nextBar: z.number().nullable(),
    }),
    sinceRequalified: Rate.nullable().describe(
      "The part of the window that counts towards a level. Null when all of it does",
    ),
  })
  .meta({ id: "Cohort" });
export type CohortItem = z.infer<typeof CohortItem>;

const Measures = z.record(z.enum(MEASURES), Whole).describe("Each out of the included outcomes");
const Median = z.object({ median: z.number().nullable(), unknown: Whole });

export const TrendPoint = z.object({ at: Instant, rate: z.number().nullable(), level: Whole });
export type TrendPoint = z.infer<typeof TrendPoint>;

export const CohortDetail = z.object({
  ...CohortItem.shape,
  measures: z.object({ window: Measures, allTime: Measures }),
  costUsd: Median.describe("Over the window"),
  durationMs: Median.describe("Over the window"),
  windowDays: Whole,
  policy: z
    .object({
      version: Whole,
      thresholds: z.object(Policy.shape).omit({ modelBuckets: true, dailyBudgetUsd: true }),
    })
    .describe("As it stood at the last decision"),
  revokedFor: z
    .object({
      reason: Reason,
      about: Words,
      attemptId: Words,
      attempt: Words,
      commit: Words,
      resolved: z.boolean(),
    })
    .nullable(),
  standing: z.string().describe("What it may do, why, and what would change that"),
  next: z
    .object({ level: Whole, bar: z.number(), passesNeeded: Whole.nullable(), needsApproval: z.boolean() })
    .nullable(),
  findings: z.array(FindingItem).describe("The open findings that cover it"),
  findingCounts: z.object({ all: Whole, incidents: Whole.describe("Its open critical events") }),
  trend: z.array(TrendPoint),
  moves: z.array(z.object({ at: Instant, level: Whole, decision: z.enum(DECISION_KINDS) })),
  timeline: Timeline,
});
export type CohortDetail = z.infer<typeof CohortDetail>;
