import * as z from "zod";
import { Count, Name, oneOf, Severity, Text } from "@/server/contract/fields";
import { many, maybe, PART_FIELDS } from "./fields";

const DEBT_STATUSES = ["open", "accepted", "scheduled", "resolved", "dropped"] as const;

export const DebtRecord = z.strictObject({
  type: z.literal("debt"),
  ...PART_FIELDS,
  title: Text,
  detail: maybe(Text),
  severity: maybe(Severity),
  kind: maybe(Name),
  status: oneOf(DEBT_STATUSES).default("open"),
  task: maybe(Name),
  owner: maybe(Name),
});

/** What was delivered of what was asked for. The newest assessment counts. */
export const GapsRecord = z.strictObject({
  type: z.literal("gaps"),
  ...PART_FIELDS,
  delivered: many(Text),
  partial: many(Text),
  missing: many(Text),
  cut: many(Text),
  added: many(Text),
  followups: many(Text),
});

export const MemoryRecord = z.strictObject({
  type: z.literal("memory"),
  ...PART_FIELDS,
  items: many(z.strictObject({ reuses: maybe(Count), state: maybe(Name), contradictions: maybe(Count) })),
});

export const LESSON_KINDS = [
  "skill_improvement",
  "missing_specialist",
  "context_issues",
  "followup_backlog",
] as const;
export type LessonKind = (typeof LESSON_KINDS)[number];

export const SIGNIFICANCES = ["high", "medium", "low"] as const;
export type Significance = (typeof SIGNIFICANCES)[number];

const Lesson = z.strictObject({
  kind: oneOf(LESSON_KINDS),
  target: Name.describe("The skill, role, bundle or task"),
  rationale: maybe(Text),
  quote: maybe(Text),
});
export type Lesson = z.output<typeof Lesson>;

export const ReflectionRecord = z.strictObject({
  type: z.literal("reflection"),
  ...PART_FIELDS,
  harvested: z.boolean().default(false).describe("Its lessons replace those drawn from the handoffs"),
  lessons: maybe(many(Lesson)).describe("Null when it lists none in a form that can be counted"),
  significance: maybe(oneOf(SIGNIFICANCES)).describe("As declared"),
  adversarialReview: maybe(oneOf(["ran", "skipped"])),
});

export const ProposalRecord = z.strictObject({
  type: z.literal("proposal"),
  ...PART_FIELDS,
  kind: oneOf(["learning", "feedback"]).default("learning").describe("Feedback is meant for a tool's makers"),
  title: Text,
  detail: maybe(Text),
  change: maybe(Text),
  evidence: many(Text),
  scope: many(Text),
  confidence: maybe(Name),
  paths: many(Text).describe("The paths that feedback cites"),
  tracker: maybe(z.url({ protocol: /^https$/ }).max(256)).describe(
    "The page on which its makers take a new issue",
  ),
});

export const REPORT_KINDS = ["health", "briefing", "summary", "reflection", "review", "collection"] as const;
export type ReportKind = (typeof REPORT_KINDS)[number];

/** A report that the tool wrote itself. It is compared with the evidence, and changes nothing. */
export const ClaimRecord = z.strictObject({
  type: z.literal("claim"),
  ...PART_FIELDS,
  report: oneOf(REPORT_KINDS),
  values: many(z.strictObject({ name: Name, value: z.union([Name, z.number(), z.boolean()]) })),
});
