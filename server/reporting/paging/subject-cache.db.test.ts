import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { cohorts } from "@/db/schema/reliability";
import { allAt } from "@/server/ledger/state";
import { sortBy } from "@/server/lib/collections";
import { formatTime } from "@/server/lib/time";
import { rebuildProject } from "@/server/maintenance/rebuild";
import { read, type Snapshot } from "@/server/reporting/snapshot";
import { isEmbedded } from "@/test/database";
import { type TestProject, useProjects } from "@/test/project";
import { seeded } from "@/test/random";
import { verified } from "@/test/records";
import { loadSubjects } from "./subject-cache";

const newProject = useProjects();

async function agrees(snapshot: Snapshot) {
  const inOrder = (rows: { id: string }[]) => sortBy(rows, ({ id }) => [id]);
  const stored = await allAt(snapshot, cohorts, snapshot.projects);
  expect(inOrder(await loadSubjects(snapshot, cohorts, snapshot.projects))).toEqual(inOrder(stored));
}

const look = (shop: TestProject, at?: string) => read(shop.db, shop.callers.viewer, { at }, agrees);

test("it gives what the database holds, in whatever order the present and the past are read", async () => {
  const shop = await newProject();
  const random = seeded(1);
  const instants = [formatTime(shop.now())];
  for (let step = 0; step < 30; step++) {
    instants.push(
      (await shop.send(verified(1, "passed", { cohort: { model: `m${random.below(6)}` } }))).watermark,
    );
    await look(shop, random.chance(0.6) ? random.pick(instants) : undefined);
  }
});

test("a rebuild's rows replace those that were remembered", async () => {
  const shop = await newProject();
  await shop.send(verified(1));
  await shop.db.queries.execute(sql`update cohorts set critical_events = 9 where project = ${shop.key}`);
  await look(shop);
  await rebuildProject(shop.db, shop.callers.admin, shop.key);
  expect((await shop.cohort()).criticalEvents).toBe(0);
  await look(shop);
});

test.skipIf(isEmbedded)("a snapshot is not shown what a later one has remembered", async () => {
  const shop = await newProject();
  await shop.send(verified(1));
  await read(shop.db, shop.callers.viewer, {}, async (older) => {
    await shop.send(verified(1), verified(1, "passed", { cohort: { model: "new" } }));
    await look(shop);
    await agrees(older);
  });
});
