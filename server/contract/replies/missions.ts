import * as z from "zod";
import { CRITERION_STATES } from "@/server/contract/records/attempt";
import { REPORT_KINDS } from "@/server/contract/records/mission/lessons";
import {
  FEEDBACK_CLASSES,
  INTEGRITY_STATES,
  Overview,
  PROPOSAL_STATES,
  Signal,
} from "@/server/contract/records/mission/state";
import { HANDOFF_STATUSES, MISSION_STATUSES, TASK_STATUSES } from "@/server/contract/records/mission/work";
import { Timeline } from "./activity";
import { Gravity, Instant, ITEM, OutsideLink, Words } from "./common";
import { FindingItem } from "./findings";

const Lines = z.array(z.string());
const Value = z.union([z.string(), z.number(), z.boolean()]);
const EntryId = Words.describe("The entry that says so");

export const ProposalItem = z
  .object({
    ...ITEM,
    state: z.enum(PROPOSAL_STATES),
    kind: z.string(),
    title: z.string(),
    detail: Words,
    quotes: Lines,
    missionId: z.string(),
    missions: Lines.describe("The keys of the missions whose evidence suggests it"),
    quiet: z.boolean().describe("It is listed with its mission, and not in Attention"),
    proposedAt: Instant,
    decision: z.object({ by: z.string(), at: Instant, reason: Words }).nullable(),
    feedback: z
      .object({
        class: z.enum(FEEDBACK_CLASSES),
        preview: Words.describe(
          "The draft that accepting would release. Null when the feedback is the project's own",
        ),
        released: z.boolean(),
        issueUrl: Words.describe("A prefilled issue, once the draft is released"),
      })
      .nullable(),
  })
  .meta({ id: "Proposal" });
export type ProposalItem = z.infer<typeof ProposalItem>;

export const ProposalDetail = z.object({ ...ProposalItem.shape, timeline: Timeline });
export type ProposalDetail = z.infer<typeof ProposalDetail>;

export const MissionItem = z
  .object({
    ...ITEM,
    ...Overview.shape,
    key: z.string(),
    title: z.string(),
    status: z.enum(MISSION_STATUSES),
    tool: Words,
    series: Words,
    resource: Words,
    updatedAt: Instant,
    signals: z.array(Signal).describe("All eight, over the missions of its series"),
  })
  .meta({ id: "Mission" });
export type MissionItem = z.infer<typeof MissionItem>;

export const MissionDetail = z.object({
  ...MissionItem.shape,
  goal: Words,
  phase: Words,
  stated: Words,
  layout: Words,
  startedAt: Instant.nullable(),
  finishedAt: Instant.nullable(),
  links: z.array(OutsideLink),
  seriesSize: z.int(),
  unread: z.array(z.object({ file: z.string(), problem: z.string() })),
  conflicts: Lines,
  taskList: z.array(
    z.object({
      key: z.string(),
      title: Words,
      status: z.enum(TASK_STATUSES),
      stated: Words,
      owner: Words,
      risk: Words,
      dependsOn: Lines,
      blocker: z.object({ kind: z.enum(["stopped", "stranded", "waiting"]), on: Lines }).nullable(),
      attempt: z.object({ id: z.string(), gate: z.enum(CRITERION_STATES) }).nullable(),
      entry: EntryId,
    }),
  ),
  debtList: z.array(
    z.object({
      key: z.string(),
      title: z.string(),
      detail: Words,
      severity: Gravity.nullable(),
      kind: Words,
      status: z.string(),
      entry: EntryId,
    }),
  ),
  undelivered: z.array(z.object({ what: z.string(), state: z.enum(["partial", "missing"]) })),
  outputGaps: z.array(z.object({ taskId: z.string(), missing: Lines })),
  reviews: z.array(
    z.object({
      key: z.string(),
      name: z.string(),
      kind: z.string(),
      task: Words,
      round: z.int().nullable(),
      current: z.boolean(),
      verdict: Words,
      stated: Words,
      findings: z.int(),
      entry: EntryId,
    }),
  ),
  handoffs: z.array(
    z.object({
      key: z.string(),
      task: Words,
      by: Words,
      status: z.enum(HANDOFF_STATUSES),
      summary: Words,
      defects: Lines,
      issues: Lines,
      followups: Lines,
      assumptions: Lines,
      entry: EntryId,
    }),
  ),
  checksums: z.object({
    verified: z.int(),
    total: z.int(),
    manifests: z.int(),
    mismatches: z.array(
      z.object({
        state: z.enum(INTEGRITY_STATES),
        file: z.string(),
        task: Words,
        expected: Words,
        actual: Words,
      }),
    ),
  }),
  claims: z.array(
    z.object({
      report: z.enum(REPORT_KINDS),
      source: z.string(),
      name: z.string(),
      claimed: Value,
      computed: Value.nullable(),
      agrees: z.boolean().nullable(),
    }),
  ),
  findings: z.array(FindingItem).describe("The open findings about it or its series"),
  proposals: z.array(ProposalItem),
  timeline: Timeline,
});
export type MissionDetail = z.infer<typeof MissionDetail>;

export const ReportValues = z
  .looseObject({
    report: z.enum(REPORT_KINDS),
    mission: z.string(),
    timestamp: Instant,
    partial: z.boolean(),
  })
  .meta({ id: "MissionReport" });
