"use server";

import type { FormReply } from "@/components/actions/reply";
import { rowRequestId } from "@/components/actions/reply";
import { PAGE_ROWS_MAX } from "@/server/contract/limits";
import { invalid } from "@/server/contract/parse";
import { isHash } from "@/server/lib/commits";
import type { Fixed } from "./perform";
import { perform } from "./perform";

export async function submitAction(_previous: FormReply, form: FormData): Promise<FormReply> {
  return perform(form, (fixed) => [{ ...fixed, ...readTyped(form) }]);
}

/** One action on each ticked row, each with its own revision, request id and answer. */
export async function submitForEach(_previous: FormReply, form: FormData): Promise<FormReply> {
  return perform(form, (fixed) => {
    const ticked = form.getAll("subject").slice(0, PAGE_ROWS_MAX).map(String);
    if (ticked.length === 0) throw invalid("Tick at least one row first", "subject");
    const action = form.get("choice") ?? fixed.action;
    const { reason, ...period } = readTyped(form);
    return ticked.map((row) => {
      const [subject, revision] = row.split("@");
      return {
        action,
        reason,
        ...(action === "finding.suppress" && period),
        requestId: rowRequestId(String(fixed.requestId), row),
        subject,
        expectedRevision: Number(revision),
      };
    });
  });
}

function readTyped(form: FormData): Fixed {
  const text = (name: string): string | undefined => form.get(name)?.toString().trim() || undefined;
  if (form.has("commit") && !isHash(text("commit")?.toLowerCase() ?? ""))
    throw invalid("is no hash", "commit");
  const typed = {
    reason: text("reason"),
    for: text("for"),
    commit: text("commit"),
    level: text("level") && Number(text("level")),
    across: text("across")?.split(","),
  };
  return Object.fromEntries(Object.entries(typed).filter(([, value]) => value !== undefined));
}
