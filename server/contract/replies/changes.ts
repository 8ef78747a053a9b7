import * as z from "zod";
import { Instant, Ref, SnapshotReply, Words } from "./common";

/** `passing` is a setback that began and ended between the two instants. */
export const DIRECTIONS = ["worse", "passing", "better", "other"] as const;
export type Direction = (typeof DIRECTIONS)[number];

export const Change = z.object({
  direction: z.enum(DIRECTIONS),
  subject: Ref,
  project: z.string(),
  status: z.string(),
  title: z.string(),
  detail: Words,
  before: Words.describe("Null for what is new"),
  after: z.string(),
});
export type Change = z.infer<typeof Change>;

export const ChangesReply = z.object({
  snapshot: SnapshotReply,
  since: Instant,
  items: z.array(Change).describe("By direction, the gravest first, and at most 100 of each"),
  totals: z.record(z.enum(DIRECTIONS), z.int()),
  arrived: z.record(z.string(), z.int()).describe("New ledger entries, by type"),
  arrivedCapped: z.boolean().describe("Counting stopped early, so there are more"),
});
export type ChangesReply = z.infer<typeof ChangesReply>;
