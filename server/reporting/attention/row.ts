import { severityRank } from "@/server/contract/fields";
import { ATTENTION_SECTIONS } from "@/server/contract/finding";
import type { AttentionItem } from "@/server/contract/replies/findings";
import type { SortKey } from "@/server/lib/collections";
import type { Traits } from "@/server/reporting/paging/in-memory";

/** An item, and what the filters see of it. `time` is since when it has needed attention. */
export type AttentionRow = { item: AttentionItem; traits: Traits };

/** The fixed order: section; revocations, findings, approvals; severity; oldest first; id. */
export function attentionOrder({ item, traits }: AttentionRow): SortKey {
  const band = item.status === "revoked" ? 0 : ["approval", "proposal"].includes(item.status) ? 2 : 1;
  return [ATTENTION_SECTIONS.indexOf(item.section), band, severityRank(item.severity), traits.time, item.id];
}
