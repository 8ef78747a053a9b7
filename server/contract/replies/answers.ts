import * as z from "zod";
import { CLASSIFICATIONS, PERSON_ROLES, ROLES } from "@/server/contract/access";
import { ACTION_STATES, ADMISSION_DECISIONS } from "@/server/contract/requests/action";
import { Instant, Reason, Words } from "./common";

export const ReceiptReply = z.object({ accepted: z.int(), duplicates: z.int(), watermark: Instant });
export type ReceiptReply = z.infer<typeof ReceiptReply>;

export const ActionReply = z.object({
  requestId: z.string(),
  action: z.string(),
  subject: z.string(),
  state: z.enum(ACTION_STATES),
  reasons: z.array(Reason),
  revision: z.int().nullable(),
  present: z.unknown().optional().describe("After a conflict: the subject's item as it is now"),
});
export type ActionReply = z.infer<typeof ActionReply>;

export const AdmissionReply = z.object({
  decision: z.enum(ADMISSION_DECISIONS),
  ceiling: z.int(),
  reasons: z.array(Reason),
});
export type AdmissionReply = z.infer<typeof AdmissionReply>;

export const ProjectReply = z.object({
  key: z.string(),
  classification: z.enum(CLASSIFICATIONS),
  sample: z.boolean(),
  createdAt: Instant,
});
export type ProjectReply = z.infer<typeof ProjectReply>;

export const TokenReply = z.object({
  id: z.string(),
  name: z.string(),
  role: z.enum(ROLES),
  projects: z.array(z.string()),
  agent: Words,
  createdAt: Instant,
  revokedAt: Instant.nullable(),
});
export type TokenReply = z.infer<typeof TokenReply>;

export const NewTokenReply = z.object({ ...TokenReply.shape, token: z.string().describe("Shown this once") });
export type NewTokenReply = z.infer<typeof NewTokenReply>;

export const UserReply = z.object({
  id: z.string(),
  login: z.string(),
  admin: z.boolean(),
  disabled: z.boolean(),
  hasPassword: z.boolean(),
  roles: z.record(z.string(), z.enum(PERSON_ROLES)),
  createdAt: Instant,
});
export type UserReply = z.infer<typeof UserReply>;

export const ProblemReply = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string(),
    detail: z.string(),
    index: z.int().optional().describe("The record's place in the request, from 0"),
    field: z.string().optional(),
  })
  .meta({ id: "Problem" });
export type ProblemReply = z.infer<typeof ProblemReply>;
