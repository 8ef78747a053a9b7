import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { listTables } from "@/db/catalog";
import { systemCaller } from "@/server/access/caller";
import { commit } from "@/server/ledger/commit";
import { micros, SECOND } from "@/server/lib/time";
import { useDatabase } from "@/test/database";
import { fleetOf } from "@/test/fleet";
import { prepare } from "./prepare";
import { receive, receiveIn } from "./receive";

const ADMIN = systemCaller("Test");
const database = useDatabase();
const fleet = fleetOf({ projects: 1, cohorts: 3 });
let now = micros("2026-03-02T09:00:00Z");
const db = () => ({ ...database(), clock: () => now });
const tick = () => {
  now += SECOND;
  return now;
};

/** By table or index, the rows read for two batches, of which the second ends the work that the first began. */
async function rowsRead() {
  const read = new Map<string, number>();
  for (let batch = 0; batch < 2; batch++) {
    const records = prepare(ADMIN, fleet.next(600, tick()));
    await commit(db(), async (open) => {
      const add = async (sign: number) => {
        const counts = await open.tx.execute<{ name: string; rows: number }>(sql`
          select relname as name, pg_stat_get_xact_tuples_returned(oid)::int as rows
          from pg_class where relnamespace = 'public'::regnamespace`);
        for (const { name, rows } of counts) read.set(name, (read.get(name) ?? 0) + sign * rows);
      };
      await add(-1);
      await receiveIn(open, records);
      await add(1);
    });
  }
  return read;
}

// A table of a few hundred rows is rightly read whole, by each of some ten statements. The history has 18,000.
const mayRead = (before: number) => 2 * before + 5000;

test("in a first import, before any autovacuum, a batch does not read the history", async () => {
  for (const { name } of await listTables(db().queries))
    await db().queries.execute(sql`alter table ${sql.identifier(name)} set (autovacuum_enabled = false)`);
  for (const records of fleet.first(tick)) await receive(db(), ADMIN, records);
  const early = await rowsRead();
  for (let batch = 0; batch < 16; batch++) await receive(db(), ADMIN, fleet.next(1000, tick()));

  const grown = [...(await rowsRead())].filter(([name, rows]) => rows > mayRead(early.get(name)!));
  expect(grown.map(([name, rows]) => `${name}: ${early.get(name)} rows, then ${rows}`)).toEqual([]);
}, 300_000);
