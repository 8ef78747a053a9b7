import * as z from "zod";
import { OUTCOME_CLASSES } from "@/server/contract/outcome";
import {
  ATTEMPT_RESULTS,
  Conduct,
  CRITERION_STATES,
  STOP_REASONS,
  VERDICTS,
  VERIFIER_KINDS,
} from "@/server/contract/records/attempt";
import { ChangeSize, RecordedCheck } from "@/server/contract/records/check";
import { CHECK_VERDICTS, REVIEWS } from "@/server/contract/verdicts";
import { Timeline } from "./activity";
import { CohortDimensions } from "./cohorts";
import { Gravity, Instant, ITEM, OutsideLink, Reason, Words } from "./common";

const State = z.enum(CRITERION_STATES);
const Kind = z.enum(VERIFIER_KINDS);
const TryClass = z.enum(OUTCOME_CLASSES).nullable().describe("Null when it did not run");

export const AttemptItem = z
  .object({
    ...ITEM,
    attempt: z.string().describe("The sender's id"),
    title: Words,
    occurredAt: Instant,
    waiting: z.boolean().describe("Evidence names it, and it has not arrived"),
    retracted: z.boolean(),
    cohortId: Words,
    cohort: CohortDimensions.nullable(),
    mission: Words,
    workItem: Words,
    try: z.int().nullable(),
    result: z.enum(ATTEMPT_RESULTS).nullable(),
    stopReason: z.enum(STOP_REASONS).nullable(),
    class: TryClass,
    commit: Words,
    commits: z.array(z.string()),
    gate: State,
    criteria: z.array(
      z.object({
        key: z.string(),
        state: State,
        required: z.boolean(),
        verifier: Words,
        kind: Kind.nullable(),
      }),
    ),
    verifiers: z.array(z.object({ id: z.string(), kind: Kind, round: z.int() })),
    selfReported: z.int(),
    pending: z.boolean().describe("A re-verification was asked for"),
    requestedAt: Instant.nullable(),
    judgement: z.object({ verdict: z.enum(VERDICTS), by: Words, at: Instant }).nullable(),
    overridden: z.boolean(),
    criticalEvents: z.array(z.object({ reason: Reason, about: Words, cleared: z.boolean() })),
    verdict: z.enum(CHECK_VERDICTS).nullable().describe("Of its check, if it has one"),
    check: z
      .object({
        summary: z.string(),
        history: z.boolean(),
        size: ChangeSize.nullable(),
        review: z.object({ word: z.enum(REVIEWS), by: z.string(), at: Instant, reason: Words }).nullable(),
      })
      .nullable(),
  })
  .meta({ id: "Attempt" });
export type AttemptItem = z.infer<typeof AttemptItem>;

export const RoundReply = z.object({
  entry: z.string(),
  verifier: z.object({ id: z.string(), kind: Kind }),
  goalId: Words,
  round: z.int(),
  current: z.boolean(),
  independent: z.boolean(),
  gate: State.describe("What this round alone comes to"),
  criteria: z.array(z.object({ key: z.string(), state: State, required: z.boolean(), text: Words })),
  issues: z.array(z.object({ key: z.string(), severity: Gravity, status: z.string(), summary: Words })),
});
export type RoundReply = z.infer<typeof RoundReply>;

export const AttemptDetail = z.object({
  ...AttemptItem.shape,
  model: Words,
  costUsd: z.number().nullable(),
  durationMs: z.number().nullable(),
  conduct: Conduct.nullable().describe("What the agent was seen to do"),
  links: z.array(OutsideLink),
  change: z
    .object({ ...RecordedCheck.shape, entry: z.string().describe("Its payload is the diff") })
    .nullable()
    .describe("All of its check"),
  sentAs: Words.describe("Its agent and model as they were spelled, where the cohort names them otherwise"),
  rounds: z.array(RoundReply),
  tries: z.array(z.object({ id: z.string(), attempt: z.string(), try: z.int(), class: TryClass })),
  timeline: Timeline,
});
export type AttemptDetail = z.infer<typeof AttemptDetail>;
