import type { IncomingMessage, ServerResponse } from "node:http";
import { requestDurations } from "@/server/maintenance/traffic";
import { log } from "./log";

// What nginx logs for a client that left before its answer.
const CLIENT_GONE = 499;

/** Logs and counts a request when it ends. The signal aborts if its client goes away first. */
export function observe({ method = "", url = "" }: IncomingMessage, response: ServerResponse): AbortSignal {
  const gone = new AbortController();
  const start = performance.now();
  // A query can hold a sign-in token, a cursor or someone's search.
  const [path = ""] = url.split("?");
  response.once("close", () => {
    if (!response.writableFinished) gone.abort();
    const status = response.writableFinished ? response.statusCode : CLIENT_GONE;
    const durationMs = performance.now() - start;
    requestDurations.observe(
      { area: path.startsWith("/api/") ? "api" : "page", method, status },
      durationMs / 1000,
    );
    log[status >= 500 ? "warn" : "info"]({
      message: "request",
      method,
      path,
      status,
      durationMs: Math.round(durationMs),
    });
  });
  return gone.signal;
}
