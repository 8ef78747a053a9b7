import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { systemCaller } from "@/server/access/caller";
import { read, type Snapshot } from "@/server/reporting/snapshot";
import { isEmbedded, useDatabase } from "@/test/database";
import { forRequest } from "./cancel";

const db = useDatabase();

const reading = (gone: AbortController, select: (snapshot: Snapshot) => Promise<unknown>) =>
  forRequest(gone.signal, () => read(db(), systemCaller("Test"), {}, select));

test("a read whose client has gone stops at its next query, and frees the connection", async () => {
  const gone = new AbortController();
  const stopped = reading(gone, async ({ tx }) => {
    gone.abort();
    return tx.execute(sql`select 1`);
  });
  await expect(stopped).rejects.toMatchObject({ cause: { name: "AbortError" } });
  expect(await reading(new AbortController(), async ({ projects }) => projects)).toEqual([]);
});

test.skipIf(isEmbedded)("on a server, the query that is running is cancelled", async () => {
  const gone = new AbortController();
  const failure = reading(gone, ({ tx }) => tx.execute(sql`select pg_sleep(100)`)).catch((error) => error);
  const sleepers = async () =>
    (
      await db().queries.execute(
        sql`select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'`,
      )
    ).length;
  await expect.poll(sleepers, { timeout: 60_000 }).toBe(1);
  gone.abort();
  expect((await failure).cause.message).toMatch(/due to user request/);
  expect(await sleepers()).toBe(0);
});
