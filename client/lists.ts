import type { ActivityDetail, ActivityItem } from "@/server/contract/replies/activity";
import type { CohortDetail, CohortItem } from "@/server/contract/replies/cohorts";
import type { ListReply } from "@/server/contract/replies/common";
import type { AttentionItem, FindingDetail, FindingItem } from "@/server/contract/replies/findings";
import type {
  MissionDetail,
  MissionItem,
  ProposalDetail,
  ProposalItem,
} from "@/server/contract/replies/missions";
import type { PolicyDetail, PolicyItem } from "@/server/contract/replies/policies";
import type { GoalDetail, GoalItem } from "@/server/contract/replies/proofs";
import type { AttemptDetail, AttemptItem } from "@/server/contract/replies/verifications";

/** What each list holds, and what it gives for one item. */
export type Lists = {
  attention: { item: AttentionItem; detail: AttentionItem };
  missions: { item: MissionItem; detail: MissionDetail };
  proposals: { item: ProposalItem; detail: ProposalDetail };
  proofs: { item: GoalItem; detail: GoalDetail };
  verifications: { item: AttemptItem; detail: AttemptDetail };
  cohorts: { item: CohortItem; detail: CohortDetail };
  findings: { item: FindingItem; detail: FindingDetail };
  activity: { item: ActivityItem; detail: ActivityDetail };
  policies: { item: PolicyItem; detail: PolicyDetail };
};

export type ListName = keyof Lists;

export type Page<Name extends ListName> = ListReply<Lists[Name]["item"]> &
  (Name extends "attention" ? { hiddenCritical: number } : unknown);
