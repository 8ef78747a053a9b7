import type { ProjectPolicy } from "@/db/schema/autonomy";
import { PolicyItem } from "@/server/contract/replies/cohorts";
import { takePage } from "@/server/reporting/paging/in-memory";
import type { List, Page } from "@/server/reporting/paging/list";
import { projectsShown, visible } from "@/server/reporting/snapshot";
import { capReply, projectStates } from "./item";

/** One item for each project, under the project's key. Its revision is the policy's version. */
export const policyList: List<PolicyItem> = {
  name: "policies",
  filters: [],
  states: [],
  sorts: ["name"],
  schemas: { item: PolicyItem, detail: PolicyItem },

  async page(snapshot, slice): Promise<Page<PolicyItem>> {
    const { items, last } = takePage(projectsShown(snapshot), ({ key }) => [key], slice);
    const findProjectState = await projectStates(snapshot);
    return { items: items.map(({ key }) => policyItem(findProjectState(key))), last };
  },

  async detail(snapshot, project): Promise<PolicyItem | undefined> {
    return visible(snapshot, { project }) && policyItem((await projectStates(snapshot))(project));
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
