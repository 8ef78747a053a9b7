import { activityList } from "./activity/list";
import { attentionList } from "./attention/list";
import { cohortList } from "./autonomy/list";
import { policyList } from "./autonomy/policies";
import { findingList } from "./findings/list";
import { missionList } from "./missions/list";
import { proposalList } from "./missions/proposals";
import type { List } from "./paging/list";
import { goalList } from "./proofs/list";
import { verificationList } from "./verification/list";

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
