import * as z from "zod";
import { SEVERITIES } from "@/server/contract/fields";
import { REASON_CODES } from "@/server/contract/reasons";

export const Instant = z.string().meta({ format: "date-time" });
export const Words = z.string().nullable();
export const Gravity = z.enum(SEVERITIES);

export const Reason = z
  .object({ code: z.enum(REASON_CODES), text: z.string(), next: z.string().describe("The next step") })
  .meta({ id: "Reason" });

/** Points at an item. The kind is `cohort`, `goal`, `attempt`, `finding`, `entry` and so on. */
export const Ref = z.object({ kind: z.string(), id: z.string() }).meta({ id: "Ref" });
export type Ref = z.infer<typeof Ref>;

const KINDS: Record<string, string> = {
  att: "attempt",
  coh: "cohort",
  gol: "goal",
  fnd: "finding",
  ent: "entry",
  src: "source",
  mis: "mission",
  prp: "proposal",
  ntc: "notice",
};

/** An id's prefix says what kind of thing it names. */
export function toRef(id: string | null | undefined): Ref | null {
  const kind = KINDS[/^([a-z]{3})_[0-9a-f]{24}$/.exec(id ?? "")?.[1] ?? ""];
  return id && kind ? { kind, id } : null;
}

export const OutsideLink = z.object({ kind: z.string(), ref: Words, url: Words });
export type OutsideLink = z.infer<typeof OutsideLink>;

/** The fields that every item has. */
export const ITEM = {
  id: z.string(),
  project: z.string(),
  revision: z.int(),
  reasons: z.array(Reason),
  evidence: z.array(z.string()).describe("Ids of entries in the activity list"),
};

export const SourceStatus = z.object({
  name: z.string(),
  state: z.enum(["current", "partial", "unavailable", "stale"]),
  watermark: Instant.nullable().describe("When it was last read well"),
  project: z.string().optional(),
  notes: z.array(z.string()).optional(),
});
export type SourceStatus = z.infer<typeof SourceStatus>;

export const SnapshotReply = z
  .object({
    asOf: Instant,
    watermark: Instant.describe("As at, with asOf, it gives this reply again"),
    historical: z.boolean(),
    projects: z.array(z.string()),
    partial: z.boolean(),
    sources: z.array(SourceStatus),
  })
  .meta({ id: "Snapshot" });
export type SnapshotReply = z.infer<typeof SnapshotReply>;

export type ListReply<Item> = {
  snapshot: SnapshotReply;
  items: Item[];
  nextCursor: string | null;
  ignoredFilters: string[];
};

export type ItemReply<Item> = { snapshot: SnapshotReply; item: Item };

export function listReply(item: z.ZodType, more: z.ZodRawShape = {}): z.ZodType {
  return z.object({
    snapshot: SnapshotReply,
    items: z.array(item),
    nextCursor: Words,
    ignoredFilters: z.array(z.string()).describe("Filters that were given and mean nothing for this list"),
    ...more,
  });
}

export function itemReply(item: z.ZodType): z.ZodType {
  return z.object({ snapshot: SnapshotReply, item });
}

/** For each filter, the values on offer. The count is null where it would cost a scan. */
export type Facets = Record<string, { value: string; count: number | null }[]>;

export const Updates = z.object({
  count: z.int().describe("New entries, up to 100"),
  critical: z.boolean().describe("A critical finding or a revoke is among them"),
});
export type Updates = z.infer<typeof Updates>;
