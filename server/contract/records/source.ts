import * as z from "zod";
import { listOf, Name, oneOf, RECORD_FIELDS, Text } from "@/server/contract/fields";

export const SOURCE_STATES = ["current", "partial", "unavailable"] as const;
export type SourceState = (typeof SOURCE_STATES)[number];

export const GOAL_GAPS = ["no_goal", "goal_uncommitted"] as const;
export type GoalGap = (typeof GOAL_GAPS)[number];

/** How the last reading of an outside source went. The latest record of a name stands. */
export const SourceRecord = z.strictObject({
  type: z.literal("source"),
  ...RECORD_FIELDS,
  name: Name,
  state: oneOf(SOURCE_STATES),
  notes: listOf(Text).nullish().describe("What was skipped or shortened, or why it could not be read"),
  gap: oneOf(GOAL_GAPS)
    .nullish()
    .describe("Of a repository's goal folder: why its branch is not proved as it should be"),
});
export type SourceRecord = z.output<typeof SourceRecord>;
