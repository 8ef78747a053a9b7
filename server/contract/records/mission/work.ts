import * as z from "zod";
import { Commit, Count, Name, oneOf, RECORD_FIELDS, Text, Time } from "@/server/contract/fields";
import { MISSION_PARTS_MAX } from "@/server/contract/limits";
import { many, maybe, PART_FIELDS, Stated } from "./fields";

export const MISSION_STATUSES = ["planned", "active", "blocked", "complete", "unknown"] as const;
export type MissionStatus = (typeof MISSION_STATUSES)[number];

/** The kinds of evidence that the health signals are computed from. */
export const TRACKS = [
  "memory",
  "reviews",
  "verdicts",
  "gates",
  "debt",
  "revalidations",
  "confidence",
] as const;
export type Track = (typeof TRACKS)[number];

export const DEPTHS = ["quick", "standard", "deep"] as const;
export type Depth = (typeof DEPTHS)[number];

export const MissionRecord = z.strictObject({
  type: z.literal("mission"),
  ...RECORD_FIELDS,
  mission: Name,
  title: maybe(Text),
  goal: maybe(Text),
  status: oneOf(MISSION_STATUSES).default("unknown"),
  stated: Stated,
  phase: maybe(Name),
  series: maybe(Name).describe("Signals, streaks and proposals span the missions of one series"),
  tool: maybe(Name).describe("What ran it. This is the harness of its attempts"),
  layout: maybe(Name),
  resource: maybe(Name),
  depth: maybe(oneOf(DEPTHS)).describe("Sets the cap on review passes"),
  startedAt: maybe(Time),
  finishedAt: maybe(Time),
  risks: many(Text),
  tracks: maybe(z.array(oneOf(TRACKS)).max(TRACKS.length)).describe(
    "What the source records, even when it has none yet. By default, whatever the mission has evidence of",
  ),
  counters: maybe(
    z.strictObject({
      errors: maybe(Count),
      filesChanged: maybe(Count),
      degradations: maybe(Count),
      tierViolations: maybe(Count),
      untiered: maybe(Count),
    }),
  ),
  reading: maybe(
    z.strictObject({
      records: z
        .array(Name)
        .max(MISSION_PARTS_MAX)
        .describe("The id of every part that the source now holds"),
      unread: many(z.strictObject({ file: Text, problem: Text })),
      narrowedTo: maybe(Name).describe("Only this phase was read, so nothing else is taken away"),
    }),
  ).describe(
    "Present when a whole source was read. What an earlier reading listed, and this does not, is gone",
  ),
});
export type MissionRecord = z.output<typeof MissionRecord>;

export const TASK_STATUSES = [
  "pending",
  "in_progress",
  "in_review",
  "blocked",
  "escalated",
  "completed",
  "failed",
  "cancelled",
  "unknown",
] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export const TaskRecord = z.strictObject({
  type: z.literal("task"),
  ...PART_FIELDS,
  title: maybe(Text),
  status: oneOf(TASK_STATUSES),
  stated: Stated,
  owner: maybe(Name),
  model: maybe(Name),
  capability: maybe(Name),
  risk: maybe(Name),
  phase: maybe(Name),
  dependsOn: many(Name),
  outputs: many(Text).describe("Paths that it is to deliver"),
  risks: many(Text),
  commit: maybe(Commit),
  startedAt: maybe(Time),
  finishedAt: maybe(Time),
});

export const HANDOFF_STATUSES = ["done", "blocked", "escalated", "failed", "unknown"] as const;
export type HandoffStatus = (typeof HANDOFF_STATUSES)[number];

export const HandoffRecord = z.strictObject({
  type: z.literal("handoff"),
  ...PART_FIELDS,
  task: maybe(Name),
  by: maybe(Name),
  status: oneOf(HANDOFF_STATUSES).default("unknown"),
  stated: Stated,
  summary: maybe(Text),
  form: many(Name).describe("The structured parts that it was read from"),
  defects: many(Text).describe("How the handoff falls short of its own format"),
  changed: many(Text),
  issues: many(Text),
  followups: many(Text),
  assumptions: many(Text),
  skills: many(Name).describe("The skills that its followups and assumptions name"),
});

const ARTIFACT_KINDS = [
  "output",
  "deliverable",
  "reference",
  "prerequisite",
  "context",
  "discussion",
  "commit",
  "session",
] as const;

const Sha256 = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[0-9a-f]{64}$/, "must be a SHA-256 in 64 hexadecimal digits");

export const ArtifactRecord = z.strictObject({
  type: z.literal("artifact"),
  ...PART_FIELDS,
  key: Name.describe("Its path"),
  kind: oneOf(ARTIFACT_KINDS).default("output"),
  task: maybe(Name),
  by: maybe(Name),
  present: z.boolean().default(true).describe("False when it was looked for and is not there"),
  sha256: maybe(Sha256).describe("Of its bytes as they are now"),
  summary: maybe(Text),
  tokens: maybe(Count),
  summarised: z.boolean().default(false),
  dropped: many(Text).describe("What was left out of a context bundle"),
});

const Checksum = z.strictObject({
  path: Name,
  sha256: maybe(Name).describe("Null for a file that was absent"),
});

export const ManifestRecord = z.strictObject({
  type: z.literal("manifest"),
  ...PART_FIELDS,
  task: maybe(Name),
  outputs: many(Checksum),
  upstream: many(Checksum).describe("What the work was built on"),
  chainValid: maybe(z.boolean()),
});

export const EVENT_KINDS = [
  "task_started",
  "task_finished",
  "approved",
  "revalidated",
  "gate",
  "decision",
  "escalation",
  "other",
] as const;
export type EventKind = (typeof EVENT_KINDS)[number];

export const LogRecord = z.strictObject({
  type: z.literal("log"),
  ...PART_FIELDS,
  events: many(
    z.strictObject({
      at: maybe(Time),
      kind: oneOf(EVENT_KINDS).default("other"),
      name: maybe(Name),
      task: maybe(Name),
      agent: maybe(Name),
      result: maybe(Name),
    }),
  ),
});
