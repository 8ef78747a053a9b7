"use server";

import type { FormReply } from "@/components/actions/reply";
import { PAGE_ROWS_MAX } from "@/server/contract/limits";
import { invalid } from "@/server/contract/parse";
import { perform } from "./perform";

export async function submitAction(_previous: FormReply, form: FormData): Promise<FormReply> {
  const text = (name: string): string | undefined => form.get(name)?.toString().trim() || undefined;
  const typed = {
    reason: text("reason"),
    until: text("until"),
    commit: text("commit"),
    level: text("level") && Number(text("level")),
    across: text("across")?.split(","),
  };
  return perform(form, (fixed) => [
    { ...fixed, ...Object.fromEntries(Object.entries(typed).filter(([, value]) => value !== undefined)) },
  ]);
}

/** One action on each ticked row, each with its own revision, request id and answer. */
export async function submitForEach(_previous: FormReply, form: FormData): Promise<FormReply> {
  return perform(form, (fixed) => {
    const ticked = form.getAll("subject").slice(0, PAGE_ROWS_MAX);
    if (ticked.length === 0) throw invalid("Tick at least one row first", "subject");
    return ticked.map((value) => {
      const [subject = "", revision] = String(value).split("@");
      return {
        ...fixed,
        requestId: `${String(fixed.requestId).slice(0, 13)}.${subject.slice(-12)}`,
        subject,
        expectedRevision: Number(revision),
      };
    });
  });
}
