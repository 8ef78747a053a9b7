import { AsyncLocalStorage } from "node:async_hooks";
import type { Database, Queries } from "./database";
import { processWide } from "./process-wide";

// The command's server knows when a client goes, and the web app makes the query.
const requests = processWide("request", () => new AsyncLocalStorage<AbortSignal>());

/** Runs one request. The signal says that its client has gone away. */
export function forRequest<Result>(gone: AbortSignal, work: () => Result): Result {
  return requests.run(gone, work);
}

/** For reads, which are worth nothing once the client has gone. A write must run to its end. */
export function whileWanted(db: Database): Queries {
  const gone = requests.getStore();
  return gone ? db.until(gone) : db.queries;
}
