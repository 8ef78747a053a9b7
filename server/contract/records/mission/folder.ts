import * as z from "zod";
import { Cadence, Name, ProjectKey, Text } from "@/server/contract/fields";

export const MISSION_FORMATS = ["geas", "guild", "wazir", "collect"] as const;
export type MissionFormat = (typeof MISSION_FORMATS)[number];

export const NewFolder = z.strictObject({
  project: ProjectKey,
  path: Text.regex(/^\//, "must be an absolute path on the machine that runs the worker"),
  format: z.enum(MISSION_FORMATS).nullable().default(null).describe("By default, its content decides"),
  resource: Name.nullable().default(null),
  cadence: Cadence.default("*/5 * * * *").describe("When it is read again, as a cron expression in UTC"),
});
export type NewFolder = z.output<typeof NewFolder>;

export const FolderView = z.object({
  id: z.string(),
  project: z.string(),
  path: z.string(),
  format: z.enum(MISSION_FORMATS).nullable(),
  resource: z.string().nullable(),
  cadence: z.string(),
  source: z.string().nullable().describe("The name of its source, which those who are not admins see"),
  readAt: z.string().nullable().describe("When it was last tried"),
  problem: z.string().nullable().describe("Why that failed"),
});
export type FolderView = z.output<typeof FolderView>;
