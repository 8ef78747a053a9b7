import { attentionList } from "@/server/reporting/attention/list";
import type { List } from "@/server/reporting/list";
import { activityList } from "./activity";
import { cohortList } from "./cohorts";
import { findingList } from "./findings";
import { missionList } from "./missions";
import { policyList } from "./policies";
import { goalList } from "./proofs";
import { proposalList } from "./proposals";
import { verificationList } from "./verifications";

export const LISTS: List<unknown>[] = [
  attentionList,
  missionList,
  proposalList,
  goalList,
  verificationList,
  cohortList,
  findingList,
  activityList,
  policyList,
];

/** The list that holds each kind of item. */
export const LIST_OF_KIND: Record<string, List<unknown>> = {
  mission: missionList,
  proposal: proposalList,
  goal: goalList,
  attempt: verificationList,
  cohort: cohortList,
  finding: findingList,
  entry: activityList,
};
