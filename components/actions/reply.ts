/** What a form hears back. With `recorded`, the page at `goTo` reads the answer from the ledger. */
export type FormReply =
  | { kind: "recorded"; goTo: string; isDone: boolean }
  | { kind: "invalid" | "failed"; message: string; field?: string }
  | { kind: "uncertain" | "resent" | "signed_out" }
  | null;

export type Submit = (previous: FormReply, form: FormData) => Promise<FormReply>;

/** The parameter that makes a page show what became of some requests, for as long as that still holds. */
export const REQUEST_PARAM = "request";
/** The same, whatever has happened since. */
export const LOOK_UP_PARAM = "lookUp";

export function withRequests(path: string, requestIds: string[], param = REQUEST_PARAM): string {
  return `${path}${path.includes("?") ? "&" : "?"}${param}=${encodeURIComponent(requestIds.join())}`;
}

/** A form for several rows makes a request for each. A row's value is its id, an @ and its revision. */
export function rowRequestId(requestId: string, row: string): string {
  return `${requestId.slice(0, 13)}.${row.split("@")[0]?.slice(-12)}`;
}
