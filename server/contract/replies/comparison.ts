import * as z from "zod";
import { DIMENSIONS } from "@/server/contract/records/attempt";
import { SPANS } from "@/server/contract/requests/inquiries";
import { CohortItem, Rate } from "./cohorts";
import { Reason, SnapshotReply } from "./common";

export const Side = z.object({
  cohort: CohortItem,
  rate: Rate,
  cost: z.object({
    perPassedUsd: z
      .number()
      .nullable()
      .describe("What the outcomes of known cost took, over the passes among them"),
    known: z.int(),
    unknown: z.int(),
  }),
});
export type Side = z.infer<typeof Side>;

export const Pair = z.object({
  a: Side,
  b: Side,
  span: z.enum(SPANS),
  differsIn: z.array(z.enum(["project", ...DIMENSIONS])),
  difference: z
    .object({ value: z.number(), interval: z.tuple([z.number(), z.number()]) })
    .nullable()
    .describe("a's rate less b's, with its 95% Newcombe interval"),
  ahead: z.enum(["a", "b"]).nullable().describe("Null when the evidence cannot tell yet"),
  reason: Reason,
});
export type Pair = z.infer<typeof Pair>;

export const ComparisonReply = z.object({
  snapshot: SnapshotReply,
  items: z.array(Pair),
  unpaired: z.array(CohortItem).describe("Cohorts of either model that the other has no match for"),
  omitted: z.int().describe("Pairs and unpaired cohorts past the first 50 of each"),
});
export type ComparisonReply = z.infer<typeof ComparisonReply>;

/** For the page's form, and no part of the API. */
export type Choices = { options: { value: string; label: string }[]; a?: string; b?: string };
