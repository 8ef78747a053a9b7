import * as z from "zod";
import { CLASSIFICATIONS } from "@/server/contract/access";
import { Instant, Reason, Ref, SnapshotReply, Words } from "./common";
import { PolicyItem } from "./policies";

export const EXPORT_VERSION = 1;

const EXPORT_HEAD = {
  schemaVersion: z.literal(EXPORT_VERSION),
  list: z.string(),
  snapshot: SnapshotReply,
  filters: z.record(z.string(), z.union([z.string(), z.number()])).describe("Those that were applied"),
  ignoredFilters: z.array(z.string()).describe("Those that were given and mean nothing for this list"),
  order: z.string().describe("As the sort parameter spells it"),
  projectionVersions: z.record(z.string(), z.int()).describe("By project, the version of its stored state"),
  policies: z.array(PolicyItem).describe("Each project's, at the snapshot"),
  classification: z.enum(CLASSIFICATIONS).describe("The highest among the projects"),
  redactions: z
    .array(z.object({ what: z.string(), text: z.string() }))
    .describe("What the export leaves out"),
};
export type ExportHead = z.infer<z.ZodObject<typeof EXPORT_HEAD>>;

export function exportReply(item: z.ZodType): z.ZodType {
  return z.object({ ...EXPORT_HEAD, items: z.array(item), nextCursor: Words });
}

export const RetractionPreview = z.object({
  refused: Reason.nullable().describe("Why the action would be denied"),
  records: z.int(),
  types: z.record(z.string(), z.int()).describe("The records, counted by type"),
  changes: z.array(z.object({ subject: Ref, name: z.string(), before: z.string(), after: z.string() })),
  moreChanges: z.int().describe("Those beyond the first 50"),
});
export type RetractionPreview = z.infer<typeof RetractionPreview>;

export const PartStatus = z.object({
  project: z.string(),
  kind: z.enum(["ledger", "projection", "sweep", "source"]),
  name: z.string(),
  state: z.enum(["current", "partial", "unavailable", "stale"]),
  version: z.int().nullable(),
  watermark: Instant.nullable().describe("The last entry that it has taken in"),
  lastGoodAt: Instant.nullable().describe("Its last good refresh, sweep or reading"),
  notes: z.array(z.string()),
  error: Words,
});
export type PartStatus = z.infer<typeof PartStatus>;

export const RetentionReply = z.object({
  project: z.string(),
  payloadDays: z.int().nullable(),
  kept: z.int(),
  keptBytes: z.int(),
  expired: z.int(),
  redacted: z.int(),
});
export type RetentionReply = z.infer<typeof RetentionReply>;

export const RebuildReply = z.object({ project: z.string(), entries: z.int(), error: Words });
export type RebuildReply = z.infer<typeof RebuildReply>;

export const Check = z.object({
  name: z.string(),
  project: Words,
  state: z.enum(["ok", "warning", "failed"]),
  detail: z.string(),
});
export type Check = z.infer<typeof Check>;
