import { STATUS_CODES } from "node:http";
import { isUnreachable, isUnwritable } from "@/db/database";
import { Problem } from "@/server/contract/problem";

/** RFC 9457. A fault of ours is logged, and tells the caller nothing of its cause. */
export function respondToError(error: unknown): Response {
  if (!(error instanceof Problem)) console.error(error);
  const { code, status, message, place } = error instanceof Problem ? error : fault(error);
  const headers = new Headers({ "content-type": "application/problem+json", "cache-control": "no-store" });
  if (status === 401) headers.set("www-authenticate", "Bearer");
  if (status === 503) headers.set("retry-after", "2");
  const body = { type: "about:blank", title: STATUS_CODES[status], status, code, detail: message, ...place };
  return new Response(JSON.stringify(body), { status, headers });
}

function fault(error: unknown): Problem {
  const again = "Sending the same request again is safe.";
  if (isUnwritable(error)) {
    const advice = "An admin should check that its disk has room, and that it is not read-only.";
    return new Problem("database_unavailable", `The database cannot write. ${advice} ${again}`);
  }
  return isUnreachable(error)
    ? new Problem("database_unavailable", `The database cannot be reached. ${again}`)
    : new Problem("internal_error", `The workbench failed, and its log says why. ${again}`);
}
