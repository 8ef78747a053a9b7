import * as z from "zod";
import {
  Commit,
  Count,
  Duration,
  Level,
  Name,
  oneOf,
  ProjectKey,
  Text,
  Time,
} from "@/server/contract/fields";
import { Policy } from "@/server/contract/policy";
import { DIMENSIONS, Dimensions } from "@/server/contract/records/attempt";

const FIELDS = {
  requestId: Name.describe("Chosen by the caller. Sending it again returns the first answer"),
  subject: Name.describe("The id of an item"),
  expectedRevision: Count.describe("The item's revision that the caller saw"),
  reason: Text.trim().nullish(),
};

const EXPLAINED = { ...FIELDS, reason: Text.trim().min(1, "is empty; say why") };

const Across = z
  .array(oneOf(DIMENSIONS))
  .max(DIMENSIONS.length)
  .nullish()
  .describe("The dimensions left open");

const Previewed = Count.nullish().describe("How many records the preview showed. Another number is refused");

export const ActionRequest = z.discriminatedUnion("action", [
  z.strictObject({ action: z.literal("finding.acknowledge"), ...FIELDS }),
  z
    .strictObject({
      action: z.literal("finding.suppress"),
      ...EXPLAINED,
      until: Time.optional(),
      for: Duration.optional().describe("In place of until: how long, from when the request arrives"),
    })
    .refine((request) => (request.until === undefined) !== (request.for === undefined), {
      path: ["until"],
      message: "or for must be given, and not both",
    }),
  z.strictObject({ action: z.literal("finding.unsuppress"), ...FIELDS }),
  z.strictObject({ action: z.literal("finding.remediate"), ...EXPLAINED }),
  z.strictObject({ action: z.literal("finding.escalate"), ...FIELDS }),
  z.strictObject({ action: z.literal("autonomy.cap"), ...FIELDS, level: Level, across: Across }),
  z.strictObject({ action: z.literal("autonomy.uncap"), ...FIELDS, across: Across }),
  z.strictObject({ action: z.literal("autonomy.revoke"), ...FIELDS }),
  z.strictObject({ action: z.literal("autonomy.approve"), ...FIELDS, level: Level }),
  z.strictObject({ action: z.literal("autonomy.decline"), ...FIELDS, level: Level }),
  z.strictObject({ action: z.literal("autonomy.requalify"), ...FIELDS }),
  z.strictObject({ action: z.literal("proof.request"), ...FIELDS, commit: Commit.nullish() }),
  z.strictObject({ action: z.literal("verification.request"), ...FIELDS }),
  z.strictObject({ action: z.literal("check.accept"), ...FIELDS }),
  z.strictObject({ action: z.literal("check.reject"), ...FIELDS }),
  z.strictObject({ action: z.literal("goal.enable"), ...FIELDS }),
  z.strictObject({ action: z.literal("goal.disable"), ...FIELDS }),
  z.strictObject({ action: z.literal("goal.archive"), ...FIELDS }),
  z.strictObject({ action: z.literal("proposal.accept"), ...FIELDS }),
  z.strictObject({ action: z.literal("proposal.decline"), ...FIELDS }),
  z.strictObject({ action: z.literal("evidence.retract"), ...EXPLAINED }),
  z.strictObject({ action: z.literal("import.retract"), ...EXPLAINED, records: Previewed }),
  z.strictObject({ action: z.literal("payload.redact"), ...EXPLAINED }),
  z.strictObject({ action: z.literal("policy.update"), ...FIELDS, policy: Policy.partial() }),
]);

export type ActionRequest = z.output<typeof ActionRequest>;
export type ActionInput = z.input<typeof ActionRequest>;
export type ActionName = ActionRequest["action"];
export type RequestOf<Name extends ActionName> = Extract<ActionRequest, { action: Name }>;

export const ACTION_STATES = ["confirmed", "conflicted", "denied", "uncertain"] as const;
export type ActionState = (typeof ACTION_STATES)[number];

export const AdmissionRequest = z.strictObject({ project: ProjectKey, cohort: Dimensions, level: Level });
export type AdmissionRequest = z.output<typeof AdmissionRequest>;

export const ADMISSION_DECISIONS = ["allow", "ask", "deny"] as const;
export type AdmissionDecision = (typeof ADMISSION_DECISIONS)[number];
