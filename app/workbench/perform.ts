import { redirect } from "next/navigation";
import { returnPath } from "@/app/auth/address";
import { requireCaller } from "@/app/auth/caller";
import { type FormReply, withRequests } from "@/components/actions/reply";
import { sharedDatabase } from "@/db/database";
import { parseJson } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { act } from "@/server/intake/actions/act";

export type Fixed = Record<string, unknown>;

/**
 * Takes a form's actions through the same mechanism as the API, then goes to the page that reads their
 * answers back from the ledger. Nothing in the form is trusted: `act` authorizes and checks it all.
 */
export async function perform(form: FormData, requestsOf: (fixed: Fixed) => Fixed[]): Promise<FormReply> {
  const caller = await requireCaller();
  const requestIds: string[] = [];
  try {
    for (const request of requestsOf(Object(parseJson(String(form.get("request")))))) {
      const { state, requestId } = await act(sharedDatabase(), caller, request);
      if (state === "uncertain") return { kind: "uncertain" };
      requestIds.push(requestId);
    }
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const message =
      requestIds.length > 0
        ? `${error.message} The ${requestIds.length} before it were answered.`
        : error.message;
    return { kind: error.status === 400 ? "invalid" : "failed", message, field: error.place.field };
  }
  const goTo = withRequests(returnPath(form.get("back")), requestIds);
  return form.has("scripted") ? { kind: "recorded", goTo } : redirect(goTo);
}
