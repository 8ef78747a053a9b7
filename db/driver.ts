import { setTimeout } from "node:timers/promises";
import { drizzle } from "drizzle-orm/postgres-js";
import type { PendingQuery, Row, Sql } from "postgres";
import type { Database, Queries } from "./database";
import { afterQuestions } from "./right-of-way";

const STEP_MS = 10;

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

  function stepwise(setUp: string): Queries {
    let current: Promise<Sql> | undefined;
    const open = (): Promise<Sql> =>
      new Promise((resolve, reject) => {
        const step = async (tx: unknown): Promise<void> => {
          await (tx as Sql).unsafe(setUp);
          resolve(adapt(tx as Sql));
          // The commit takes its place behind whatever has been sent by then.
          await setTimeout(STEP_MS);
          current = undefined;
        };
        afterQuestions()
          .then(() => client.begin(step))
          .catch(reject);
      });
    const unsafe = (text: string, parameters?: never[]): unknown => {
      const send = async (shape: (query: PendingQuery<Row[]>) => unknown): Promise<unknown> => {
        current ??= open();
        return shape((await current).unsafe(text, parameters));
      };
      return {
        // biome-ignore lint/suspicious/noThenProperty: like the driver's own, a query is sent when it is awaited.
        then: (...handlers: []) => send((query) => query).then(...handlers),
        values: () => send((query) => query.values()),
      };
    };
    return drizzle({ options: client.options, unsafe } as unknown as Sql, { casing: "snake_case" });
  }

  const until = (signal?: AbortSignal): Queries => drizzle(adapt(client, signal), { casing: "snake_case" });
  return { queries: until(), embedded, until, ...(embedded && { stepwise }) };
}
