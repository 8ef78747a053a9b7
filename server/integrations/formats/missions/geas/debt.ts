import type * as z from "zod";
import type { Draft } from "@/server/integrations/formats/missions/draft";
import {
  Sentences,
  severityOf,
  shape,
  vocabulary,
  Word,
} from "@/server/integrations/formats/missions/values";

export const DebtItem = shape({
  debt_id: Word,
  title: Word,
  description: Word,
  summary: Word,
  severity: Word,
  kind: Word,
  status: Word,
  introduced_by_task_id: Word,
  owner_type: Word,
  source_refs: Sentences,
  accepted_in_ref: Word,
});

const statusOf = vocabulary({ open: "", accepted: "", scheduled: "", resolved: "", dropped: "" });

export function debtFrom(
  draft: Draft,
  item: z.output<typeof DebtItem>,
  file: string,
  at: string | null,
): void {
  const key = item.debt_id ?? item.title ?? "debt";
  const [severity, status] = [severityOf(item.severity), statusOf(item.status)];
  if (item.severity && !severity)
    draft.unread.push({ file, problem: `${key} has the unknown severity "${item.severity}".` });
  if (item.status && !status)
    draft.unread.push({
      file,
      problem: `${key} has the unknown status "${item.status}", and counts as open.`,
    });
  draft.add({
    type: "debt",
    key,
    file,
    at,
    title: item.title ?? item.description ?? key,
    detail: item.description ?? item.summary,
    severity,
    kind: item.kind?.toLowerCase(),
    status: status ?? "open",
    task: item.introduced_by_task_id,
    owner: item.owner_type,
  });
}
