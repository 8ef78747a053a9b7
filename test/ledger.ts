import { type SQL, sql } from "drizzle-orm";
import { listTables } from "@/db/catalog";
import type { Database } from "@/db/database";
import { DAY } from "@/server/lib/time";
import type { TestProject } from "./project";
import { seeded } from "./random";
import { verified } from "./records";
import { randomEvidence, simulate } from "./simulation";

/** What someone with the database's own password can do. */
export function behindTrigger({ queries }: Database, statement: SQL) {
  return queries.transaction(async (tx) => {
    await tx.execute(sql`alter table entries disable trigger entries_append_only`);
    await tx.execute(statement);
    await tx.execute(sql`alter table entries enable trigger entries_append_only`);
  });
}

/** Every version of every row of a project's state, by table. */
export async function stateOf({ queries }: Database, project: string) {
  const state: Record<string, unknown[]> = {};
  for (const { name } of (await listTables(queries)).filter((table) => table.state)) {
    const query = sql`select * from ${sql.identifier(name)} where project = ${project} order by id, valid_from`;
    state[name] = [...(await queries.execute(query))];
  }
  return state;
}

/** Retracts the record that was sent under this id. */
export async function retractRecord(shop: TestProject, id: string) {
  const entry = (await shop.entries()).find(({ body }) => "id" in body && body.id === id)!;
  return shop.act("evidence.retract", { id: entry.id, revision: 1 });
}

/** A history with promotions, revokes, an operator's actions and retractions, from a seed. */
export async function eventfulHistory(shop: TestProject, seed: number) {
  const random = seeded(seed);
  const evidence = randomEvidence(random, 40, shop.now()) as { id: string }[];
  await shop.send(verified(10, "passed", { occurredAt: shop.ago(DAY) }));
  await shop.send(verified(12));
  await shop.act("autonomy.approve", await shop.level(), { level: 3 });
  await simulate(shop, random, evidence);
  for (let count = 0; count < 6; count++) await retractRecord(shop, random.pick(evidence).id);
  await shop.setPolicy({ minDecided: 5, dailyBudgetUsd: 5 });
  await shop.sweep(20 * DAY);
}
