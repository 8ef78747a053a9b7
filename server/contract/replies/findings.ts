import * as z from "zod";
import { ATTENTION_SECTIONS, FINDING_STATES } from "@/server/contract/finding";
import { Timeline } from "./activity";
import { Gravity, Instant, ITEM, Ref, Words } from "./common";

export const FindingItem = z
  .object({
    ...ITEM,
    detector: z.string(),
    severity: Gravity,
    state: z.enum(FINDING_STATES),
    title: z.string(),
    detail: Words,
    subject: Ref,
    related: z.array(Ref),
    resource: Words,
    mission: Words,
    affectsAuthority: z.boolean(),
    escalated: z.boolean(),
    remediable: z.boolean(),
    observations: z.int(),
    firstObserved: Instant,
    openedAt: Instant.describe("When it last opened, which is what the list is sorted and filtered by"),
    lastObserved: Instant,
    suppressedUntil: Instant.nullable(),
    resolvedAt: Instant.nullable(),
    dismissible: z.boolean().describe("Acknowledging takes it out of Attention"),
  })
  .meta({ id: "Finding" });
export type FindingItem = z.infer<typeof FindingItem>;

export const FindingDetail = z.object({
  ...FindingItem.shape,
  covers: z
    .array(z.object({ id: z.string(), name: z.string() }))
    .describe("The first cohorts that it covers"),
  timeline: Timeline,
});
export type FindingDetail = z.infer<typeof FindingDetail>;

export const AttentionItem = z
  .object({
    ...ITEM,
    section: z.enum(ATTENTION_SECTIONS),
    severity: Gravity,
    status: z.string().describe("What kind of row it is: revoked, approval, a severity, not_run and so on"),
    title: z.string(),
    detail: z.string(),
    subject: Ref.describe("The item to act on. Its id and revision are this row's"),
    finding: FindingItem.nullable().describe("The finding that this row is or, for a revoke, its cause"),
    resource: Words,
    since: Instant,
  })
  .meta({ id: "Attention" });
export type AttentionItem = z.infer<typeof AttentionItem>;
