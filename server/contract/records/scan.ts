import * as z from "zod";
import { Commit, Count, Name, RECORD_FIELDS, Severity, Text } from "@/server/contract/fields";

// Each result becomes a finding, and all of a scan's findings change in one commit.
export const SCAN_RESULTS_MAX = 5_000;

export const ScanResult = z.strictObject({
  key: Name.describe("The same in every scan that has this result, wherever its line moves"),
  formerKey: Name.nullish().describe("If its key has changed: the one that earlier scans gave it"),
  rule: Name.nullish(),
  severity: Severity,
  message: Text.nullish(),
  file: Text.nullish(),
  line: Count.nullish(),
});
export type ScanResult = z.output<typeof ScanResult>;

export const ScanCounts = z.strictObject({
  results: Count,
  error: Count,
  warning: Count,
  note: Count,
  none: Count,
  suppressed: Count,
});
export type ScanCounts = z.output<typeof ScanCounts>;

/** One tool's look at one resource. */
export const ScanRecord = z.strictObject({
  type: z.literal("scan"),
  ...RECORD_FIELDS,
  tool: Name,
  toolVersion: Name.nullish(),
  category: Name.nullish().describe("Keeps apart the scans that one tool makes of different parts"),
  resource: Name.nullish(),
  commit: Commit.nullish(),
  complete: z.boolean().default(true).describe("Only a complete scan resolves the results that it lacks"),
  counts: ScanCounts.nullish().describe("Every result by its level, the suppressed ones too"),
  results: z
    .array(ScanResult)
    .max(SCAN_RESULTS_MAX, `has more than the limit of ${SCAN_RESULTS_MAX} items`)
    .describe("The open results: those that are neither suppressed nor a pass"),
});
export type ScanRecord = z.output<typeof ScanRecord>;
