import type { SQL } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import type { Queries } from "@/db/database";
import { giveWay } from "@/server/lib/pace";

/**
 * Lets the database write while the stages go on. Only two statements are sent at a time, so a read of another
 * table, or an agent's question on the embedded database, need not wait for the rest.
 */
export class Writes {
  private lastTwo: Promise<unknown>[] = [];
  private readonly lastOf = new Map<PgTable, Promise<unknown>>();
  private failure: { error: unknown } | undefined;

  constructor(private readonly tx: Queries) {}

  async add(table: PgTable, statements: Iterable<SQL>): Promise<void> {
    for (const statement of statements) {
      const done = Promise.resolve(this.lastTwo.at(-2))
        .then(() => this.failure ?? this.tx.execute(statement))
        .catch((error) => {
          this.failure ??= { error };
        });
      this.lastTwo = [...this.lastTwo.slice(-1), done];
      this.lastOf.set(table, done);
      await giveWay();
    }
  }

  /** Waits for those to one table, or for all. It throws the first failure, since any later one follows from that. */
  async done(table?: PgTable): Promise<void> {
    await Promise.all(table ? [this.lastOf.get(table)] : this.lastTwo);
    if (this.failure) throw this.failure.error;
  }
}
