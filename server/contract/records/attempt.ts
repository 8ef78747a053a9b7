import * as z from "zod";
import {
  CHANGED_FILES_FIELDS,
  Commit,
  Count,
  listOf,
  Name,
  Ordinal,
  oneOf,
  RECORD_FIELDS,
  Severity,
  Text,
} from "@/server/contract/fields";
import { Patches, RecordedCheck } from "./check";

export const ATTEMPT_RESULTS = [
  "completed",
  "partial",
  "refused",
  "blocked",
  "needs_attention",
  "failed",
  "cancelled",
  "unknown",
] as const;
export type AttemptResult = (typeof ATTEMPT_RESULTS)[number];

export const STOP_REASONS = [
  "provider_transport_failure",
  "model_refusal",
  "invalid_output",
  "validation_failed",
  "missing_capability",
  "admission_denied",
  "policy_blocked",
  "security_blocked",
  "missing_repository_context",
  "timeout",
  "context_limit",
  "output_limit",
  "retry_exhausted",
  "human_cancelled",
  "unknown",
] as const;
export type StopReason = (typeof STOP_REASONS)[number];

export const CRITERION_STATES = ["passed", "failed", "inconclusive", "not_tested"] as const;
export type CriterionState = (typeof CRITERION_STATES)[number];

/** A reviewer's word on one commit. It settles a check that needs review, and says nothing else of the attempt. */
export const APPROVALS = ["approved", "approval_withdrawn"] as const;

export const VERDICTS = [
  "accepted",
  "rejected",
  "rolled_back",
  "relanded",
  "overridden",
  ...APPROVALS,
] as const;
export type Verdict = (typeof VERDICTS)[number];

export const VERIFIER_KINDS = ["deterministic", "model"] as const;
export type VerifierKind = (typeof VERIFIER_KINDS)[number];

export const DIMENSIONS = ["resource", "capability", "agent", "harness", "model", "config"] as const;
export type Dimension = (typeof DIMENSIONS)[number];

const Unsaid = Name.nullable().default(null);

/** With the project, these make a cohort. */
export const Dimensions = z.strictObject({
  resource: Unsaid,
  capability: Name,
  agent: Name,
  harness: Unsaid,
  model: Unsaid,
  config: Unsaid,
});
export type Dimensions = z.output<typeof Dimensions>;

const TokenCount = z.int().nonnegative();

export const Tokens = z.strictObject({
  input: TokenCount,
  cached: TokenCount.describe("The part of the input that came from a cache"),
  output: TokenCount,
});
export type Tokens = z.output<typeof Tokens>;

export const ToolCall = z.strictObject({
  tool: Name,
  target: Name.nullish().describe("A path, or the start of a command"),
  state: oneOf(["allowed", "refused", "unconfirmed"]).describe("`unconfirmed`: no result of it was seen"),
});
export type ToolCall = z.output<typeof ToolCall>;

/** What was seen of the agent at work. It holds no prompt and no reply. */
export const Conduct = z.strictObject({
  calls: listOf(ToolCall).default([]).describe("In order"),
  callsLeftOut: Count.default(0).describe("How many more there were, from the middle"),
  sentBack: Count.default(0).describe("How often a check sent it back to mend what it broke"),
  tokens: Tokens.nullish(),
});
export type Conduct = z.output<typeof Conduct>;

export const AttemptRecord = z.strictObject({
  type: z.literal("attempt"),
  ...RECORD_FIELDS,
  cohort: Dimensions,
  title: Text.nullish(),
  workItem: Name.nullish(),
  try: Ordinal.nullish(),
  continues: z
    .boolean()
    .nullish()
    .describe("It carries the earlier try on, as a further turn does, and is no retry"),
  result: oneOf(ATTEMPT_RESULTS),
  stopReason: oneOf(STOP_REASONS).nullish(),
  critical: z.boolean().nullish(),
  commit: Commit.nullish(),
  commits: listOf(Commit).nullish().describe("Any further commits that the attempt made"),
  patches: Patches,
  ...CHANGED_FILES_FIELDS,
  costUsd: z.number().min(0).max(1e6).nullish(),
  durationMs: z.number().min(0).max(1e12).nullish(),
  criteria: listOf(
    z.strictObject({ key: Name, text: Text.nullish(), required: z.boolean().nullish() }),
  ).nullish(),
  toolVersion: Name.nullish().describe("The exact version behind the cohort's harness"),
  mergedOnly: z.boolean().nullish().describe("The source shows merged work, and not what was turned down"),
  conduct: Conduct.nullish().describe(
    "From what followed the agent. If such an attempt fails, it is in Attention",
  ),
});
export type AttemptRecord = z.output<typeof AttemptRecord>;

export const ABOUT_ATTEMPT = {
  attempt: Name,
  agent: Name.nullish().describe("The attempt's agent. It is needed where two agents have used one id"),
};

/** How a record names its attempt. */
export type AttemptName = { attempt: string; agent?: string | null };

export const VerificationRecord = z.strictObject({
  type: z.literal("verification"),
  ...RECORD_FIELDS,
  ...ABOUT_ATTEMPT,
  commit: Commit.nullish().describe("From a verifier, it confirms that the attempt made this commit"),
  round: Ordinal.nullish(),
  verifier: z.strictObject({ id: Name, kind: oneOf(VERIFIER_KINDS) }),
  criteria: listOf(
    z.strictObject({
      key: Name,
      state: oneOf(CRITERION_STATES),
      required: z.boolean().nullish(),
      text: Text.nullish(),
    }),
  ).nullish(),
  issues: listOf(
    z.strictObject({
      key: Name,
      severity: Severity,
      status: oneOf(["open", "resolved", "accepted"]).nullish(),
      summary: Text.nullish(),
    }),
  ).nullish(),
  check: RecordedCheck.nullish().describe("Its goals are criteria too"),
});
export type VerificationRecord = z.output<typeof VerificationRecord>;

export const JudgementRecord = z.strictObject({
  type: z.literal("judgement"),
  ...RECORD_FIELDS,
  ...ABOUT_ATTEMPT,
  verdict: oneOf(VERDICTS),
  by: Name.nullish(),
  commit: Commit.nullish().describe(
    "When accepted or relanded, this commit counts as the attempt's too. When approved, it is the one that was reviewed",
  ),
  tree: Commit.nullish().describe("When approved, that commit's tree, so that the word outlasts a squash"),
});
export type JudgementRecord = z.output<typeof JudgementRecord>;
