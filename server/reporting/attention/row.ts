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

/**
 * Every page counts all rows, so a row holds only what orders and filters it, and makes its item when that is shown.
 * `time` is since when it has needed attention.
 */
export type AttentionRow = Pick<AttentionItem, "id" | "project" | "section" | "severity" | "status"> & {
  traits: Traits;
  item(): AttentionItem;
};

/** For the kinds of which there are few. */
export function toRow({ item, traits }: { item: AttentionItem; traits: Traits }): AttentionRow {
  const { id, project, section, severity, status } = item;
  return { id, project, section, severity, status, traits, item: () => item };
}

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
  return toRow({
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
  });
}

/** The fixed order: section; revocations, findings, approvals; severity; oldest first; id. */
export function attentionOrder({ id, section, severity, status, traits }: AttentionRow): SortKey {
  const band = status === "revoked" ? 0 : status === "approval" || status === "proposal" ? 2 : 1;
  return [ATTENTION_SECTIONS.indexOf(section), band, severityRank(severity), traits.time, id];
}
