import * as z from "zod";
import { Name, oneOf } from "@/server/contract/fields";
import { EXPORT_ROWS_MAX } from "@/server/contract/limits";
import { ListQuery } from "./query";

export const EXPORT_FORMATS = ["json", "csv", "audit"] as const;

export const ExportQuery = z.object({
  ...ListQuery.shape,
  list: Name.toLowerCase().optional().describe("Default: cohorts"),
  format: oneOf(EXPORT_FORMATS).optional().describe("Default: json. An audit export takes project and at"),
  limit: z.coerce
    .number()
    .int()
    .min(1)
    .max(EXPORT_ROWS_MAX)
    .optional()
    .describe("Rows in a page. Default: the most"),
  all: z
    .stringbool()
    .optional()
    .describe("Stream every page as one file. The default for CSV without a limit or a cursor"),
});
export type ExportQuery = z.output<typeof ExportQuery>;

export const Retention = z.strictObject({
  payloadDays: z.int().min(1).max(3650).nullable().describe("Null keeps payloads for ever"),
});
export type Retention = z.output<typeof Retention>;

export const RETRACTIONS = ["evidence.retract", "import.retract"] as const;
export type Retraction = (typeof RETRACTIONS)[number];
