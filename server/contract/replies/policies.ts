import * as z from "zod";
import { FieldChange, Policy } from "@/server/contract/policy";
import { CapReply, CohortDimensions } from "./cohorts";
import { Instant, ITEM, SnapshotReply } from "./common";

const Whole = z.int();

export const PolicyItem = z
  .object({ ...ITEM, policy: Policy, caps: z.array(CapReply) })
  .meta({ id: "ProjectPolicy" });
export type PolicyItem = z.infer<typeof PolicyItem>;

const Levels = z.object({ earned: Whole, ceiling: Whole });

const Move = z.object({ id: z.string(), cohort: CohortDimensions, from: Levels, to: Levels });
export type Move = z.infer<typeof Move>;

const PolicyChange = z.object({
  fields: z.array(FieldChange),
  moves: z.array(Move).describe("The cohorts whose level it moves at once"),
});
export type PolicyChange = z.infer<typeof PolicyChange>;

export const PolicyDetail = z.object({
  ...PolicyItem.shape,
  lastChange: z.object({ ...PolicyChange.shape, at: Instant, by: z.string() }).nullable(),
});
export type PolicyDetail = z.infer<typeof PolicyDetail>;

const Earned = z.object({
  level: Whole.describe("Earned"),
  proposed: Whole.nullable(),
  revoked: z.boolean(),
});
const Both = z.object({ actual: Whole, tried: Whole });
export type Both = z.infer<typeof Both>;

const TriedCohort = z.object({
  id: z.string(),
  cohort: CohortDimensions,
  actual: Earned,
  tried: Earned,
  differences: z
    .array(z.object({ since: Instant, until: Instant.nullable(), ...Both.shape }))
    .describe("When its levels would have differed, oldest first"),
});
export type TriedCohort = z.infer<typeof TriedCohort>;

export const TrialReply = z.object({
  snapshot: SnapshotReply,
  project: z.string(),
  policy: Policy.describe("The one that was tried, in full"),
  ifSaved: PolicyChange.describe("Saving it applies it from now on, and replays nothing"),
  cohorts: z.array(TriedCohort),
  approvals: z.object({
    saved: Whole.describe("Over the three kinds. Below 0, it would have needed more"),
    promotions: Both.describe("Levels that waited for an operator"),
    changes: Both.describe("Changes made at level 1 or 0, each of which needed a person at least once"),
    requests: Both.describe("Recorded requests for level 3 or above that were passed to a person"),
  }),
  failures: z
    .object({
      ...Both.shape,
      items: z
        .array(
          z.object({
            id: z.string().describe("Of the attempt"),
            title: z.string(),
            cohortId: z.string(),
            cohort: CohortDimensions,
            at: Instant,
            ...Both.shape,
          }),
        )
        .describe("Up to 100 under the tried policy, with both levels. Those that it adds come first"),
    })
    .describe("Failed changes made at level 3 or above"),
  limits: z.array(z.string()).describe("What a replay cannot know"),
});
export type TrialReply = z.infer<typeof TrialReply>;
