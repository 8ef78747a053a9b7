import type { ReactNode } from "react";
import { EntryPane } from "@/components/activity/entry-pane";
import { NoticePane } from "@/components/attention/notice-pane";
import { CohortPane } from "@/components/autonomy/cohort-pane";
import { ChangePane } from "@/components/change/change-pane";
import { FindingPane } from "@/components/findings/finding-pane";
import { MissionPane } from "@/components/missions/mission-pane";
import { ProposalPane } from "@/components/missions/proposal-pane";
import { Pane, type PaneProps } from "@/components/pane/pane";
import { GoalPane } from "@/components/proofs/goal-pane";
import { Status } from "@/components/status";
import { AttemptPane } from "@/components/verification/attempt-pane";
import { may } from "@/server/access/caller";
import { toRef } from "@/server/contract/replies/common";
import { cohortName, shortKey } from "@/server/contract/wording";
import { activityList, selectPayload } from "@/server/reporting/activity/list";
import { attentionList } from "@/server/reporting/attention/list";
import { cohortDetail, selectAdmission } from "@/server/reporting/autonomy/detail";
import { findingList } from "@/server/reporting/findings/list";
import { missionDetail } from "@/server/reporting/missions/detail";
import { proposalList } from "@/server/reporting/missions/proposals";
import { goalDetail } from "@/server/reporting/proofs/detail";
import { selectSince } from "@/server/reporting/since";
import type { Snapshot } from "@/server/reporting/snapshot";
import { selectChangeParts } from "@/server/reporting/verification/change";
import { verificationList } from "@/server/reporting/verification/list";
import { missing } from "./refusal";
import type { Drawing } from "./render";
import { RetractionPart } from "./retraction";

type DrawnPane = { title: string; node: ReactNode };

/** The detail of each kind of item. Any view can open any of them, as Attention does. */
const PANES: Record<
  string,
  (snapshot: Snapshot, id: string, props: PaneProps) => Promise<DrawnPane | undefined>
> = {
  async cohort(snapshot, id, props): Promise<DrawnPane | undefined> {
    const cohort = await cohortDetail(snapshot, id);
    const admission = await selectAdmission(snapshot, id);
    return (
      cohort && {
        title: cohortName(cohort.cohort),
        node: <CohortPane {...props} cohort={cohort} admission={admission} />,
      }
    );
  },
  async goal(snapshot, id, props): Promise<DrawnPane | undefined> {
    const goal = await goalDetail(snapshot, id);
    return goal && { title: goal.title, node: <GoalPane {...props} goal={goal} /> };
  },
  async attempt(snapshot, id, props): Promise<DrawnPane | undefined> {
    const attempt = await verificationList.detail(snapshot, id);
    if (!attempt?.change)
      return (
        attempt && { title: shortKey(attempt.attempt), node: <AttemptPane {...props} attempt={attempt} /> }
      );
    const parts = await selectChangeParts(snapshot, attempt, attempt.change);
    return {
      title: attempt.title ?? shortKey(attempt.attempt),
      node: <ChangePane {...props} {...parts} attempt={attempt} change={attempt.change} />,
    };
  },
  async finding(snapshot, id, props): Promise<DrawnPane | undefined> {
    const finding = await findingList.detail(snapshot, id);
    const goal =
      finding?.subject.kind === "goal" ? await goalDetail(snapshot, finding.subject.id) : undefined;
    return (
      finding && { title: finding.title, node: <FindingPane {...props} finding={finding} goal={goal} /> }
    );
  },
  async mission(snapshot, id, props): Promise<DrawnPane | undefined> {
    const mission = await missionDetail(snapshot, id);
    return mission && { title: mission.title, node: <MissionPane {...props} mission={mission} /> };
  },
  async proposal(snapshot, id, props): Promise<DrawnPane | undefined> {
    const proposal = await proposalList.detail(snapshot, id);
    return proposal && { title: proposal.title, node: <ProposalPane {...props} proposal={proposal} /> };
  },
  async notice(snapshot, id, props): Promise<DrawnPane | undefined> {
    const notice = await attentionList.detail(snapshot, id);
    const title = notice?.title ?? "This no longer needs attention";
    const node = notice ? (
      <NoticePane {...props} notice={notice} />
    ) : (
      <Pane {...props} status={<Status status="resolved" />} title={title} scope="">
        <p>What it spoke of is not so at this instant.</p>
      </Pane>
    );
    return { title, node };
  },
  async entry(snapshot, id, props): Promise<DrawnPane | undefined> {
    const entry = await activityList.detail(snapshot, id);
    if (!entry) return undefined;
    const opens = may(snapshot.caller, "act", entry.project);
    const open = opens && entry.payload?.state === "kept" && props.scene.params.payload === id;
    const text = open ? await selectPayload(snapshot, id) : null;
    return {
      title: entry.title,
      node: (
        <EntryPane {...props} entry={entry} payload={{ opens, text }}>
          <RetractionPart caller={snapshot.caller} scene={props.scene} entry={entry} />
        </EntryPane>
      ),
    };
  },
};

export async function drawPane({ snapshot, scene, answers }: Drawing): Promise<DrawnPane | undefined> {
  const id = scene.selected;
  if (!id) return undefined;
  const props = { scene, answers, since: await selectSince(snapshot, id) };
  const pane = await PANES[toRef(id)?.kind ?? ""]?.(snapshot, id, props);
  if (pane) return pane;
  if (!snapshot.historical) missing();
  const title = "Not known at this time";
  const node = (
    <Pane {...props} status={<Status status="unknown" />} title={title} scope={<code>{id}</code>}>
      <p>The workbench had nothing under this id then, in the projects that you can see.</p>
    </Pane>
  );
  return { title, node };
}
