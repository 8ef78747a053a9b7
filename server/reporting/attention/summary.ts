import type { AttentionSummary } from "@/server/contract/replies/page";
import type { ListQuery } from "@/server/contract/requests/query";
import { activityList } from "@/server/reporting/activity/list";
import { projectStates } from "@/server/reporting/autonomy/item";
import { cohortList } from "@/server/reporting/autonomy/list";
import { type List, parseSlice } from "@/server/reporting/paging/list";
import { goalList } from "@/server/reporting/proofs/list";
import type { Snapshot } from "@/server/reporting/snapshot";
import { verificationList } from "@/server/reporting/verification/list";
import { countSections } from "./list";

const ROWS = 5;

/** What still works, earned autonomy and recent evidence, under those of Attention's filters that name a scope. */
export async function selectSummary(snapshot: Snapshot, query: ListQuery): Promise<AttentionSummary> {
  const { resource, capability, agent, model, mission } = query;
  const scope = { resource, capability, agent, model, mission };
  const first = async <Item>(list: List<Item, unknown>, state?: string, limit = ROWS): Promise<Item[]> =>
    (await list.page(snapshot, { ...parseSlice(list, { ...scope, state }), after: null, limit })).items;
  const { state: states = [] } = await goalList.facets(snapshot, parseSlice(goalList, scope).filters);
  const count = (state: string): number => states.find(({ value }) => value === state)?.count ?? 0;
  // The revoked cohorts head their list, and have their own rows above.
  const findProjectState = await projectStates(snapshot);
  const revoked = snapshot.projects.flatMap((project) => findProjectState(project).revoked);
  const cohorts = await first(cohortList, undefined, revoked.length + ROWS);
  return {
    sectionCounts: await countSections(snapshot, query),
    working: await first(goalList, "working"),
    workingCount: count("working"),
    goalCount: count("enabled") + count("disabled"),
    doubtful: [
      ...(await first(verificationList, "broken")),
      ...(await first(verificationList, "awaiting_review", 4 * ROWS))
        .filter(({ check }) => check?.history)
        .slice(0, ROWS),
    ].filter(({ retracted }) => !retracted),
    earned: cohorts.filter(({ autonomy }) => !autonomy.revoked).slice(0, ROWS),
    // An event may be several entries.
    recent: await first(activityList, "evidence", 3 * ROWS),
  };
}
