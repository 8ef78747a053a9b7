import { AsyncLocalStorage } from "node:async_hooks";
import type { ServerResponse } from "node:http";
import { processWide } from "@/db/process-wide";

// The command's server has the response, and a page of the web app knows the status.
const responses = processWide("response", () => new AsyncLocalStorage<ServerResponse>());

export function forResponse<Result>(response: ServerResponse, work: () => Result): Result {
  return responses.run(response, work);
}

/** Next sets a status only for a page that throws, and such a page is blank without JavaScript. */
export function setPageStatus(status: number): void {
  const response = responses.getStore();
  // The router and the actions read their answer from a 200.
  if (response?.req.method === "GET" && !response.req.headers.rsc) response.statusCode = status;
}
