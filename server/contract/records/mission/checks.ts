import * as z from "zod";
import { Count, Name, Ordinal, oneOf, Severity, Text } from "@/server/contract/fields";
import { CRITERION_STATES } from "@/server/contract/records/attempt";
import { many, maybe, PART_FIELDS, Stated } from "./fields";

export const REVIEW_KINDS = [
  "self_check",
  "test",
  "gate",
  "integration",
  "review",
  "challenge",
  "verdict",
  "disposition",
] as const;
export type ReviewKind = (typeof REVIEW_KINDS)[number];

export const REVIEW_VERDICTS = [
  "passed",
  "failed",
  "escalated",
  "inconclusive",
  "unavailable",
  "pending",
] as const;
export type ReviewVerdict = (typeof REVIEW_VERDICTS)[number];

/** The modes whose passes are capped. A review may name any other. */
export const REVIEW_MODES = [
  "research-review",
  "clarification-review",
  "spec-challenge",
  "architectural-design-review",
  "visual-design-review",
  "plan-review",
  "task-review",
  "final",
];

/** Only the final mode is scored. */
export const FINAL_DIMENSIONS = [
  "correctness",
  "completeness",
  "wiring",
  "verification",
  "drift",
  "quality",
  "documentation",
];

const REVIEW_TIERS = ["internal", "cross_model", "reconciliation"] as const;
const ADOPTIONS = ["changed", "documented", "ignored"] as const;
export const DISPOSITIONS = ["open", "resolved", "accepted", "dismissed", "escalated"] as const;
export type Disposition = (typeof DISPOSITIONS)[number];

const ReviewFinding = z.strictObject({
  key: maybe(Name),
  summary: Text,
  severity: maybe(Severity),
  stated: Stated,
  sources: many(Name).describe("Who found it"),
  status: oneOf(DISPOSITIONS).default("open"),
  adoption: maybe(oneOf(ADOPTIONS)),
  round: maybe(Ordinal).describe("In a disposition, the round that raised it"),
  dimension: maybe(Name),
});
export type ReviewFinding = z.output<typeof ReviewFinding>;

/** Any check of the work: by its author, a test, a gate or a reviewer. */
export const ReviewRecord = z.strictObject({
  type: z.literal("review"),
  ...PART_FIELDS,
  kind: oneOf(REVIEW_KINDS).default("review"),
  task: maybe(Name),
  by: maybe(Name),
  mode: maybe(Name).describe("Reviews of one mode and task are the passes of one loop"),
  round: maybe(Ordinal),
  tier: maybe(oneOf(REVIEW_TIERS)),
  verdict: maybe(oneOf(REVIEW_VERDICTS)).describe("Pending when it was asked for and has not come"),
  stated: Stated,
  summary: maybe(Text),
  confidence: maybe(z.number().min(1).max(5)),
  criteria: many(z.strictObject({ key: Name, state: oneOf(CRITERION_STATES) })),
  blocking: many(Name).describe("The dimensions on which a gate failed"),
  scores: many(z.strictObject({ dimension: Name, score: z.number().min(0).max(10) })),
  total: maybe(z.number().min(0).max(70)).describe("A final review's total, as stated"),
  findings: many(ReviewFinding),
  warnings: many(Text),
});

export const GATE_VERDICTS = ["continue", "loop_back", "escalate"] as const;
export type GateVerdict = (typeof GATE_VERDICTS)[number];

export const PhaseRecord = z.strictObject({
  type: z.literal("phase"),
  ...PART_FIELDS,
  name: Name,
  stated: Stated,
  next: maybe(Name),
  summary: maybe(Text),
  unmet: many(Text),
  risks: many(z.strictObject({ summary: Text, severity: maybe(Severity) })),
  actions: many(z.strictObject({ summary: Text, outcome: oneOf(["success", "fail", "uncertain"]) })),
  metrics: maybe(
    z.strictObject({
      testsPassed: maybe(Count),
      testsFailed: maybe(Count),
      lintErrors: maybe(Count),
      typeErrors: maybe(Count),
      drift: maybe(Count),
    }),
  ),
  recommended: maybe(oneOf(GATE_VERDICTS)),
});

export const ConcernRecord = z.strictObject({
  type: z.literal("concern"),
  ...PART_FIELDS,
  summary: Text,
  task: maybe(Name),
  residual: z.boolean().default(false).describe("Left over when a review loop ended"),
  severity: maybe(Severity),
  requirement: maybe(Name).describe("The requirement that it bears on"),
  disposition: oneOf(DISPOSITIONS).default("open"),
});

export const DecisionRecord = z.strictObject({
  type: z.literal("mission_decision"),
  ...PART_FIELDS,
  summary: Text,
  task: maybe(Name),
  by: maybe(Name),
  outcome: maybe(Name),
  rationale: maybe(Text),
  verdict: maybe(oneOf(["accepted", "rejected"])).describe("A person's judgement of the task"),
});
