import * as z from "zod";
import { VERDICTS } from "@/server/contract/records/attempt";
import { ActivityItem } from "./activity";
import { CohortItem } from "./cohorts";
import { Instant, Ref, SnapshotReply, Words } from "./common";
import { AttemptDetail } from "./verifications";

export const Hit = z.object({
  subject: Ref,
  project: z.string(),
  exact: z.boolean().describe("It has this very commit, pull request or id, and not only a name like it"),
  status: Words,
  title: z.string(),
  detail: Words,
  at: Instant.nullable(),
});
export type Hit = z.infer<typeof Hit>;

export const SearchReply = z.object({
  snapshot: SnapshotReply,
  items: z.array(Hit),
  more: z.array(z.string()).describe("The kinds of item that have more matches than are given"),
});
export type SearchReply = z.infer<typeof SearchReply>;

const Authority = CohortItem.shape.autonomy.pick({
  earned: true,
  maximum: true,
  restrictions: true,
  ceiling: true,
  revoked: true,
});

/** One change, as an auditor asks about it. */
export const ChangeAudit = z.object({
  attempt: AttemptDetail,
  report: ActivityItem.nullable().describe("The attempt's own entry, with its sender"),
  allowed: z
    .object({
      ...Authority.shape,
      at: Instant.describe("When the attempt was made, and before the workbench knew of it"),
      policyVersion: z.int(),
      newCohort: z.boolean().describe("It had no evidence yet, so this is where it began"),
      admissions: z.array(ActivityItem).describe("The cohort's recorded admissions in the day before"),
    })
    .nullable()
    .describe("Null when the attempt is older than the project"),
  revokedSince: Instant.nullable().describe("The cohort's first revoke after that instant"),
  judgements: z.array(z.object({ verdict: z.enum(VERDICTS), by: Words, entry: ActivityItem })),
});
export type ChangeAudit = z.infer<typeof ChangeAudit>;
