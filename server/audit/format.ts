import * as z from "zod";
import { CLASSIFICATIONS, ROLES } from "@/server/contract/access";
import { Time } from "@/server/contract/fields";
import { CohortItem } from "@/server/contract/replies/cohorts";
import { SourceStatus } from "@/server/contract/replies/common";

export const AUDIT_FORMAT = "evidence-workbench-audit";
/** Of the file's layout. */
export const AUDIT_VERSION = 1;

const Hash = z.string().regex(/^[0-9a-f]{64}$/, "must be 64 hexadecimal digits");

export const HeaderLine = z.object({
  kind: z.literal("header"),
  format: z.literal(AUDIT_FORMAT),
  schemaVersion: z.int(),
  release: z.string(),
  /** The version of the entries that this release writes, and so of the rules behind its cohort lines. */
  entryVersion: z.int().positive(),
  project: z.string(),
  classification: z.enum(CLASSIFICATIONS),
  sample: z.boolean(),
  watermark: Time,
  asOf: Time,
  sources: z.array(SourceStatus),
  publicKey: z.string(),
});
export type HeaderLine = z.infer<typeof HeaderLine>;

/** Times are microseconds here, as they are hashed. */
const EntryLine = z.strictObject({
  kind: z.literal("entry"),
  project: z.string(),
  seq: z.int(),
  position: z.int(),
  id: z.string(),
  type: z.string(),
  schemaVersion: z.int().positive(),
  subject: z.string(),
  occurredAt: z.int(),
  sender: z.looseObject({ kind: z.string(), id: z.string(), name: z.string(), role: z.enum(ROLES) }),
  origin: z.looseObject({ id: z.string(), label: z.string() }).nullable(),
  body: z.unknown(),
  bodyDigest: Hash,
  payloadDigest: Hash.nullable(),
  hash: Hash,
});

/** What the workbench reported. It holds nothing that `ewb verify` does not work out again. */
export const CohortLine = z.object({
  kind: z.literal("cohort"),
  ...CohortItem.pick({
    id: true,
    cohort: true,
    state: true,
    window: true,
    allTime: true,
    criticalEvents: true,
  }).shape,
  autonomy: CohortItem.shape.autonomy.pick({
    earned: true,
    maximum: true,
    ceiling: true,
    decision: true,
    revoked: true,
  }),
});
export type CohortLine = z.infer<typeof CohortLine>;

/** `digest` is over every line before this one, and the signature over the digest's text. */
export const SignatureLine = z.strictObject({
  kind: z.literal("signature"),
  digest: Hash,
  signature: z.string().regex(/^[0-9a-f]{128}$/, "must be 128 hexadecimal digits"),
});
export type SignatureLine = z.infer<typeof SignatureLine>;

export const AuditLine = z.discriminatedUnion("kind", [HeaderLine, EntryLine, CohortLine, SignatureLine]);
export type AuditLine = z.infer<typeof AuditLine>;
