import { redirect } from "next/navigation";
import { returnPath } from "@/app/auth/address";
import { currentCaller, requireCaller } from "@/app/auth/caller";
import { type FormReply, withRequests } from "@/components/actions/reply";
import { sharedDatabase } from "@/db/database";
import { parseJson } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { inFull } from "@/server/contract/reasons";
import { capitalised } from "@/server/contract/wording";
import { act } from "@/server/intake/actions/act";

// The API's own words name its fields.
const ADVICE: Record<string, string> = {
  reason: "Give a reason, of at most 4,000 characters.",
  commit: inFull("not_a_commit"),
};

export type Fixed = Record<string, unknown>;

/**
 * Takes a form's actions through the same mechanism as the API, then goes to the page that reads their
 * answers back from the ledger. Nothing in the form is trusted: `act` authorizes and checks it all.
 */
export async function perform(form: FormData, requestsOf: (fixed: Fixed) => Fixed[]): Promise<FormReply> {
  // Going to the sign-in page would lose what was typed.
  if (form.has("scripted") && !(await currentCaller())) return { kind: "signed_out" };
  const caller = await requireCaller();
  const requestIds: string[] = [];
  let isDone = true;
  try {
    for (const request of requestsOf(Object(parseJson(String(form.get("request")))))) {
      const { state, requestId } = await act(sharedDatabase(), caller, request);
      if (state === "uncertain") return { kind: "uncertain" };
      requestIds.push(requestId);
      isDone &&= state === "confirmed";
    }
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (error.code === "request_id_conflict") return { kind: "resent" };
    return explainRefusal(error, requestIds.length);
  }
  const goTo = withRequests(returnPath((isDone && form.get("onward")) || form.get("back")), requestIds);
  return form.has("scripted") ? { kind: "recorded", goTo, isDone } : redirect(goTo);
}

/** For a button that takes no action, and leads back to its page with what the form held. */
export async function goOn(form: FormData, read: () => Record<string, string>): Promise<FormReply> {
  if (form.has("scripted") && !(await currentCaller())) return { kind: "signed_out" };
  await requireCaller();
  let goTo = returnPath(form.get("back"));
  try {
    goTo += `${goTo.includes("?") ? "&" : "?"}${new URLSearchParams(read())}`;
  } catch (error) {
    if (error instanceof Problem) return explainRefusal(error, 0);
    throw error;
  }
  return form.has("scripted") ? { kind: "recorded", goTo, isDone: false } : redirect(goTo);
}

function explainRefusal({ message, status, place: { field } }: Problem, answered: number): FormReply {
  const said = ADVICE[field ?? ""] ?? capitalised(message);
  return {
    kind: status === 400 ? "invalid" : "failed",
    message: answered > 0 ? `${said} The ${answered} before it were answered.` : said,
    field,
  };
}
