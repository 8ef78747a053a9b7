import { drizzle } from "drizzle-orm/postgres-js";
import type { Sql } from "postgres";
import type { Database, Queries } from "./database";

export function databaseOver(client: Sql, embedded: boolean): Database {
  /** All that Drizzle uses of a client. Left to itself, it spends a second round trip on each statement. */
  function adapt(each: Sql, signal?: AbortSignal): Sql {
    // Inside a transaction, the driver makes this a savepoint.
    const begin = (work: (tx: Sql) => unknown): unknown =>
      each.begin((tx) => work(adapt(tx as unknown as Sql, signal)));
    return {
      options: client.options,
      unsafe: (text: string, parameters: never[] = []) => {
        signal?.throwIfAborted();
        const query = each.unsafe(text, parameters, { prepare: parameters.length > 0 });
        // The embedded database cannot interrupt a query, and stops at the next.
        return signal && !embedded ? query.signal(signal) : query;
      },
      begin,
      savepoint: begin,
    } as unknown as Sql;
  }

  const until = (signal?: AbortSignal): Queries => drizzle(adapt(client, signal), { casing: "snake_case" });
  return { queries: until(), embedded, until };
}
