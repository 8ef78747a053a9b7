import { AsyncLocalStorage } from "node:async_hooks";
import type { Sql } from "postgres";
import type { Database, Queries } from "./database";

// The command and the Next.js build are separate bundles in one process.
const SHARED = Symbol.for("evidence-workbench.request");
const holder = globalThis as { [SHARED]?: AsyncLocalStorage<AbortSignal> };
holder[SHARED] ??= new AsyncLocalStorage();
const requests = holder[SHARED];

/** Runs one request. The signal says that its client has gone away. */
export function forRequest<Result>(gone: AbortSignal, work: () => Result): Result {
  return requests.run(gone, work);
}

/** For reads, which are worth nothing once the client has gone. A write must run to its end. */
export function whileWanted(db: Database): Queries {
  const gone = requests.getStore();
  return gone ? db.until(gone) : db.queries;
}

/** All that Drizzle uses of a client. The embedded database cannot interrupt a query, and stops at the next. */
export function cancellable(client: Sql, signal: AbortSignal, embedded: boolean): Sql {
  return {
    options: client.options,
    unsafe: (...args: Parameters<Sql["unsafe"]>) => {
      signal.throwIfAborted();
      return embedded ? client.unsafe(...args) : client.unsafe(...args).signal(signal);
    },
    begin: (work: (tx: Sql) => unknown) =>
      client.begin((tx) => work(cancellable(tx as unknown as Sql, signal, embedded))),
  } as unknown as Sql;
}
