/** What a form hears back when there is no recorded answer to show. */
export type FormReply =
  | { kind: "recorded"; goTo: string }
  | { kind: "invalid" | "failed"; message: string; field?: string }
  | { kind: "uncertain" }
  | null;

export type Submit = (previous: FormReply, form: FormData) => Promise<FormReply>;

/** The parameter that makes a page show what became of some requests. */
export const REQUEST_PARAM = "request";

export function withRequests(path: string, requestIds: string[]): string {
  return `${path}${path.includes("?") ? "&" : "?"}${REQUEST_PARAM}=${encodeURIComponent(requestIds.join())}`;
}
