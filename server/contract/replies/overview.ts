import * as z from "zod";
import { CHANGE_VERDICTS } from "@/server/contract/outcome";
import { CohortDimensions } from "./cohorts";
import { Instant, Reason, SnapshotReply, Words } from "./common";
import { AttentionItem } from "./findings";

const Whole = z.int();
const PERIOD = { since: Instant, until: Instant.describe("Its last microsecond") };

const Part = z.object({ count: Whole, of: Whole });
export type Part = z.infer<typeof Part>;

const CHANGES = {
  changes: Whole.describe("Included outcomes: all tries at one piece of work count once"),
  verdicts: z.record(z.enum(CHANGE_VERDICTS), Whole),
};

const Week = z.object({ ...PERIOD, ...CHANGES });
export type Week = z.infer<typeof Week>;

const Cost = z.object({
  usd: z.number().nullable().describe("Of the changes whose cost is known. Null when there is none"),
  known: Whole,
  unknown: Whole,
});
export type Cost = z.infer<typeof Cost>;

const SetUp = z.object({
  id: z.string(),
  project: z.string(),
  cohort: CohortDimensions,
  ceiling: Whole,
  revoked: z.boolean(),
  paused: z.boolean(),
  proposed: Whole.nullable(),
  next: z.string().describe("What would raise its level"),
  ...CHANGES,
  passed: Whole,
  failed: Whole,
  rate: z.number().describe("Passed ÷ changes"),
  interval: z.tuple([z.number(), z.number()]).describe("The 95% Wilson interval"),
  minDecided: Whole.describe("Under this many that passed or failed, show counts and not a percentage"),
  trend: z.object({
    direction: z.enum(["better", "worse"]).nullable().describe("Null when the evidence cannot tell"),
    reason: Reason,
    earlier: Part.describe("Passed, of its changes"),
    later: Part,
  }),
  falselyDone: Part.describe(
    "It said done and the work failed, of the times that its word was put to the test",
  ),
  sentBack: Part.describe("Of the changes at which the hook or ewb run followed it"),
  cost: z.object({
    ...Cost.shape,
    passes: Whole.describe("Among the changes whose cost is known"),
    perPassedUsd: z.number().nullable().describe("Failures are paid for too"),
  }),
});
export type SetUp = z.infer<typeof SetUp>;

const Rollback = z.object({
  id: z.string(),
  project: z.string(),
  title: z.string(),
  cohort: CohortDimensions,
  by: Words,
  at: Instant,
});

export const OverviewReply = z.object({
  snapshot: SnapshotReply,
  period: z.object({ ...PERIOD, zone: z.string() }),
  total: z.object({ ...CHANGES, cost: Cost }),
  weeks: z.array(Week).describe("Oldest first. The first and the last may be parts of a week"),
  trend: z
    .object({ earlier: z.object(PERIOD), later: z.object(PERIOD) })
    .describe("The two spans that each set-up's trend compares"),
  setUps: z.array(SetUp).describe("The busiest cohorts of the period"),
  rolledBack: z
    .object({ count: Whole, items: z.array(Rollback).describe("The latest") })
    .describe("In the period, whenever they were made"),
  waiting: z
    .object({
      count: Whole,
      critical: Whole,
      oldest: Instant.nullable(),
      approvals: Whole.describe("Cohorts that have earned a level, and wait for an operator"),
      items: z.array(AttentionItem).describe("The first in Attention's order, and the first approvals"),
    })
    .describe("At the snapshot, whatever the period"),
});
export type OverviewReply = z.infer<typeof OverviewReply>;
