import { attentionList } from "@/server/reporting/attention/list";
import type { List } from "@/server/reporting/list";
import { activityList } from "./activity";
import { cohortList } from "./cohorts";
import { findingList } from "./findings";
import { policyList } from "./policies";
import { goalList } from "./proofs";
import { verificationList } from "./verifications";

export const LISTS: List<unknown>[] = [
  attentionList,
  goalList,
  verificationList,
  cohortList,
  findingList,
  activityList,
  policyList,
];

/** The list that holds each kind of item. */
export const LIST_OF_KIND: Record<string, List<unknown>> = {
  goal: goalList,
  attempt: verificationList,
  cohort: cohortList,
  finding: findingList,
  entry: activityList,
};
