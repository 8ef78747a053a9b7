import { refresh } from "next/cache";
import type { ReactNode } from "react";
import { currentCaller, requireCaller } from "@/app/auth/caller";
import type { Drawing } from "@/app/workbench/render";
import { type Done, type FormResult, refusal } from "@/components/forms/result";
import { type Database, isUnwritable, sharedDatabase } from "@/db/database";
import type { Caller } from "@/server/access/caller";
import { Problem } from "@/server/contract/problem";
import { explain } from "@/server/contract/reasons";
import { capitalised } from "@/server/contract/wording";

/** One page of Settings. A new one is a file in sections/, and a line in its index. */
export type Section = {
  slug: string;
  title: string;
  adminsOnly: boolean;
  /** It can be shown at a past instant. */
  hasPast?: boolean;
  /** `db` reads inside the page's snapshot. The shared database would wait for that to end, for ever. */
  draw(drawing: Drawing & { db: Database }): Promise<ReactNode>;
};

/** `text` gives a field without its outer spaces, and undefined for an empty one. */
export type Submission = { db: Database; caller: Caller; text: (name: string) => string | undefined };

/** The body of a section's server action. What `work` calls must authorize the caller, as it does for the API. */
export async function submit(
  form: FormData,
  work: (submission: Submission) => Promise<Done>,
): Promise<FormResult> {
  // Going to the sign-in page would lose what was typed.
  if (form.has("scripted") && !(await currentCaller()))
    return refusal(form, [{ text: "Not saved.", isSignedOut: true }]);
  const caller = await requireCaller();
  const text = (name: string): string | undefined => form.get(name)?.toString().trim() || undefined;
  try {
    const done = await work({ db: sharedDatabase(), caller, text });
    refresh();
    return { id: crypto.randomUUID(), ...done };
  } catch (error) {
    if (isUnwritable(error)) return refusal(form, [{ text: `Not saved. ${explain("cannot_record").next}` }]);
    if (!(error instanceof Problem)) throw error;
    return refusal(form, [{ text: capitalised(error.message), field: error.place.field }]);
  }
}
