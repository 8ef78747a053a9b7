import * as z from "zod";
import { GOAL_STATES, GOAL_STATUSES, PROOF_RESULTS } from "@/server/contract/records/proof";
import { Timeline } from "./activity";
import { Gravity, Instant, ITEM, OutsideLink, Words } from "./common";
import { FindingItem } from "./findings";

const Whole = z.int();

export const ProofRun = z
  .object({
    id: z.string().describe("The sender's id"),
    entry: z.string(),
    goalVersion: Whole,
    result: z.enum(PROOF_RESULTS),
    detail: Words,
    branch: Words,
    commit: Words,
    parent: Words,
    occurredAt: Instant,
    counts: z
      .object({ tests: Whole, passed: Whole, failed: Whole, errors: Whole, skipped: Whole, flaky: Whole })
      .nullable(),
  })
  .meta({ id: "Proof" });
export type ProofRun = z.infer<typeof ProofRun>;

export const GoalItem = z
  .object({
    ...ITEM,
    key: z.string(),
    title: z.string(),
    version: Whole.nullable().describe("Null while proofs wait for their goal"),
    status: z.enum(GOAL_STATUSES),
    severity: Gravity.nullable(),
    resource: Words,
    branch: Words,
    cadence: Words,
    nextRun: Instant.nullable(),
    schedule: z.object({
      state: z
        .enum(["on_schedule", "overdue", "paused", "on_request", "external"])
        .describe("`external`: no registered repository has the goal, so the workbench never runs it"),
      lastOccurrence: Instant.nullable(),
      missed: Whole.describe("Occurrences that went by without a run, in all"),
      lastMissed: Whole.describe("Those just before the last occurrence"),
    }),
    state: z.enum(GOAL_STATES),
    stale: z.boolean(),
    freshUntil: Instant.nullable(),
    flaky: z.boolean(),
    current: ProofRun.nullable(),
    lastGreen: ProofRun.nullable(),
    firstFailing: ProofRun.nullable(),
    streak: z.object({ result: z.enum(["passed", "failed"]).nullable(), length: Whole }),
    strip: z.array(z.enum(PROOF_RESULTS)).describe("The latest results, oldest first"),
    requests: z
      .array(z.object({ id: z.string(), commit: Words, at: Instant }))
      .describe("Runs still pending"),
  })
  .meta({ id: "Goal" });
export type GoalItem = z.infer<typeof GoalItem>;

export const Case = z.object({ name: z.string(), suite: Words, status: z.string(), message: Words });
export type Case = z.infer<typeof Case>;

const Maker = z.object({ id: z.string(), attempt: z.string(), cohortId: z.string(), cohort: z.string() });

export const GoalDetail = z.object({
  ...GoalItem.shape,
  cases: z
    .array(Case)
    .describe("Failing in the open regression's latest failure; flaky in the current proof"),
  links: z.array(OutsideLink),
  suspects: z
    .array(z.object({ commit: z.string(), attempt: Maker.nullable() }))
    .describe("The known commits after last green, up to first failing"),
  suspectsComplete: z.boolean().describe("Their parents lead back to last green"),
  runs: z.array(
    z.object({ ...ProofRun.shape, history: z.boolean().describe("Pinned, or of another branch or version") }),
  ),
  findings: z.array(FindingItem),
  timeline: Timeline,
});
export type GoalDetail = z.infer<typeof GoalDetail>;
