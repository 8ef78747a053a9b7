import { setImmediate as nextTurn } from "node:timers/promises";
import type { SQL } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { isAborted, type Queries } from "@/db/database";
import { afterGuests } from "./loan";

/**
 * Lets the database write while this thread goes on. Only two statements are sent at a time, so a read of another
 * table, or an agent's question on the embedded database, need not wait for the rest.
 */
export class Writes {
  private lastSent: Promise<unknown> | undefined;
  private lastTwo: Promise<unknown>[] = [];
  private readonly lastOf = new Map<PgTable | undefined, Promise<unknown>>();
  private failure: { error: unknown } | undefined;

  constructor(private readonly tx: Queries) {}

  async add(statements: Iterable<SQL>, table?: PgTable): Promise<void> {
    try {
      for (const statement of statements) {
        this.lastOf.set(table, this.enqueue(statement));
        await nextTurn();
      }
    } catch (error) {
      await this.finish(Promise.reject(error));
    }
  }

  /** Whether the work that adds them succeeds or not, none may be left to be sent after the transaction has ended. */
  async finish(work: Promise<unknown>): Promise<void> {
    await work.catch((error) => this.fail(error));
    await this.done();
  }

  /** Waits for those to one table, or for all. */
  async done(table?: PgTable): Promise<void> {
    await Promise.all(table ? [this.lastOf.get(table)] : this.lastTwo);
    if (this.failure) throw this.failure.error;
  }

  /** Once a statement has failed, every later one fails too, and says nothing of the cause. */
  private fail(error: unknown): void {
    if (!this.failure || isAborted(this.failure.error)) this.failure = { error };
  }

  private enqueue(statement: SQL): Promise<void> {
    this.lastSent = Promise.all([this.lastSent, this.lastTwo.at(-2)]).then(() => afterGuests(this.tx));
    const done = this.lastSent
      .then(async () => {
        if (!this.failure) await this.tx.execute(statement);
      })
      .catch((error) => this.fail(error));
    this.lastTwo = [...this.lastTwo.slice(-1), done];
    return done;
  }
}

export async function runAll(tx: Queries, statements: Iterable<SQL>): Promise<void> {
  const writes = new Writes(tx);
  await writes.add(statements);
  await writes.done();
}
