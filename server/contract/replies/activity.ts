import * as z from "zod";
import { ROLES } from "@/server/contract/access";
import { Instant, ITEM, OutsideLink, Ref, Words } from "./common";

export const ActivityItem = z
  .object({
    ...ITEM,
    type: z.string(),
    seq: z.int(),
    position: Instant.describe("When the workbench knew"),
    occurredAt: Instant.describe("When its source says that it happened"),
    sender: z.object({ kind: z.string(), id: z.string(), name: z.string(), role: z.enum(ROLES) }),
    import: z.object({ id: z.string(), label: z.string() }).nullable(),
    subject: Ref.nullable(),
    title: z.string(),
    detail: Words,
    result: Words,
  })
  .meta({ id: "Activity" });
export type ActivityItem = z.infer<typeof ActivityItem>;

export const PayloadState = z.object({
  state: z.enum(["kept", "expired", "redacted"]),
  digest: z.string(),
  bytes: z.int(),
  cut: z.boolean(),
});
export type PayloadState = z.infer<typeof PayloadState>;

export const ActivityDetail = z.object({
  ...ActivityItem.shape,
  schemaVersion: z.int(),
  hash: z.string(),
  bodyDigest: z.string(),
  body: z.record(z.string(), z.unknown()),
  links: z.array(OutsideLink),
  record: z.boolean().describe("It was sent in as evidence, and so can be retracted"),
  payload: PayloadState.nullable(),
});
export type ActivityDetail = z.infer<typeof ActivityDetail>;

export const Timeline = z.array(ActivityItem).describe("The latest entries about it, oldest first");
