import { isDeepStrictEqual } from "node:util";
import type { ProjectPolicy } from "@/db/schema/autonomy";
import { cohorts } from "@/db/schema/reliability";
import { listFieldChanges } from "@/server/contract/policy";
import type { Move } from "@/server/contract/replies/policies";
import { PolicyDetail, PolicyItem } from "@/server/contract/replies/policies";
import { cohortName } from "@/server/contract/wording";
import { loadEntries } from "@/server/ledger/history";
import { policyAt } from "@/server/ledger/queries/autonomy";
import { sortBy } from "@/server/lib/collections";
import { formatTime, type Micros } from "@/server/lib/time";
import { earlier } from "@/server/reporting/earlier";
import { takePage } from "@/server/reporting/paging/in-memory";
import type { List, Page } from "@/server/reporting/paging/list";
import { loadSubjects } from "@/server/reporting/paging/subject-cache";
import type { Snapshot } from "@/server/reporting/snapshot";
import { projectsShown, visible } from "@/server/reporting/snapshot";
import { type Entry, ofType } from "@/server/rules/entry";
import { type Assessed, assess, capReply, projectStates } from "./item";

/** One item for each project, under the project's key. Its revision is the policy's version. */
export const policyList: List<PolicyItem, PolicyDetail> = {
  name: "policies",
  filters: [],
  states: [],
  sorts: ["name"],
  schemas: { item: PolicyItem, detail: PolicyDetail },

  async page(snapshot, slice): Promise<Page<PolicyItem>> {
    const { items, last } = takePage(projectsShown(snapshot), ({ key }) => [key], slice);
    const findProjectState = await projectStates(snapshot);
    return { items: items.map(({ key }) => policyItem(findProjectState(key))), last };
  },

  async detail(snapshot, project): Promise<PolicyDetail | undefined> {
    if (!visible(snapshot, { project })) return undefined;
    const item = policyItem((await projectStates(snapshot))(project));
    const [entry] = ofType(await loadEntries(snapshot.tx, item.evidence), "policy.updated");
    return { ...item, lastChange: entry ? await describeChange(snapshot, entry) : null };
  },

  facets: async () => ({}),
};

function policyItem({ id, project, version, policy, caps, entry }: ProjectPolicy): PolicyItem {
  return {
    id,
    project,
    revision: version,
    reasons: [],
    evidence: entry ? [entry] : [],
    policy,
    caps: caps.map(capReply),
  };
}

async function describeChange(
  snapshot: Snapshot,
  { project, position, sender, body }: Entry<"policy.updated">,
): Promise<PolicyDetail["lastChange"]> {
  const assessAt = async (at: Micros): Promise<Assessed[]> => {
    const then = earlier(snapshot, at);
    return assess(then, await loadSubjects(then, cohorts, [project]));
  };
  const before = (await policyAt(earlier(snapshot, position - 1), project)).policy;
  return {
    at: formatTime(position),
    by: sender.name,
    fields: listFieldChanges(before, body.policy),
    moves: listMoves(await assessAt(position - 1), await assessAt(position)),
  };
}

export type Held = Pick<Assessed, "cohort" | "authority">;

export function listMoves(before: Held[], after: Held[]): Move[] {
  const levels = ({ authority: { earned, ceiling } }: Held): Move["to"] => ({ earned, ceiling });
  const earlierLevels = new Map(before.map((each) => [each.cohort.id, levels(each)]));
  return sortBy(after, ({ cohort }) => [cohortName(cohort.dimensions), cohort.id]).flatMap((each) => {
    const { id, dimensions } = each.cohort;
    const [from, to] = [earlierLevels.get(id), levels(each)];
    return from && !isDeepStrictEqual(from, to) ? [{ id, cohort: dimensions, from, to }] : [];
  });
}
