import { severityRank } from "@/server/contract/fields";
import { ATTENTION_SECTIONS } from "@/server/contract/finding";
import { deriveId } from "@/server/contract/ids";
import type { ReasonCode } from "@/server/contract/reasons";
import { explain } from "@/server/contract/reasons";
import type { AttentionItem } from "@/server/contract/replies/findings";
import type { SortKey } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import { formatTime } from "@/server/lib/time";
import type { Traits } from "@/server/reporting/paging/in-memory";

/** An item, and what the filters see of it. `time` is since when it has needed attention. */
export type AttentionRow = { item: AttentionItem; traits: Traits };

type Notice = Pick<AttentionItem, "project" | "section" | "severity" | "status" | "title"> & {
  code: ReasonCode;
  detail: string | null;
  time: Micros;
  resource?: string;
};

/** A row about the workbench's own state, which has no other item behind it. */
export function noticeRow({ code, time, resource, detail: particulars, ...said }: Notice): AttentionRow {
  const id = deriveId("ntc", said.project, code, resource ?? null);
  const detail = [particulars, explain(code).next].filter(Boolean).join(" ");
  return {
    item: {
      ...said,
      id,
      revision: 1,
      reasons: [explain(code)],
      evidence: [],
      detail,
      subject: { kind: "notice", id },
      finding: null,
      resource: resource ?? null,
      since: formatTime(time),
    },
    traits: { resource, state: said.section, severity: said.severity, time, text: [id, said.title, detail] },
  };
}

/** The fixed order: section; revocations, findings, approvals; severity; oldest first; id. */
export function attentionOrder({ item, traits }: AttentionRow): SortKey {
  const band = item.status === "revoked" ? 0 : ["approval", "proposal"].includes(item.status) ? 2 : 1;
  return [ATTENTION_SECTIONS.indexOf(item.section), band, severityRank(item.severity), traits.time, item.id];
}
