import { expect, test } from "vitest";
import { findings } from "@/db/schema/sentinel";
import { DAY } from "@/server/lib/time";
import { type TestProject, useProjects } from "@/test/project";
import { asViewer } from "@/test/reading";
import { attempt, goal, proof, verified } from "@/test/records";
import { selectChanges } from "./changes";

const newProject = useProjects();

const changes = (shop: TestProject, since: number, at?: number) =>
  asViewer(shop, (snapshot) => selectChanges(snapshot, since), at);

async function lines(shop: TestProject, since: number, at?: number) {
  const { items } = await changes(shop, since, at);
  return items.map(
    ({ direction, subject, before, after }) => `${direction} ${subject.kind}: ${before} > ${after}`,
  );
}

test("a goal that breaks is one change, and its recovery another", async () => {
  const shop = await newProject();
  await shop.send(goal("checkout"), proof("checkout", "c1", "passed"));
  const green = shop.now();
  await shop.send(proof("checkout", "c2", "failed"));
  const red = shop.now();
  await shop.send(proof("checkout", "c3", "passed"));

  expect(await lines(shop, green, red)).toEqual(["worse goal: passed > failed"]);
  expect(await lines(shop, red)).toEqual(["better goal: failed > passed"]);
  expect(await lines(shop, green)).toEqual(["passing finding: high > resolved"]);
  expect(await changes(shop, shop.now())).toMatchObject({ items: [], arrived: {} });
  expect((await changes(shop, green)).arrived.proof).toBe(2);
});

test("a failure that turns into a runner failure, or into a new version, has not got better", async () => {
  const shop = await newProject();
  await shop.send(goal("a"), goal("b"), proof("a", "c1", "failed"), proof("b", "c1", "failed"));
  const red = shop.now();
  await shop.as("operator").send(proof("a", "c2", "runner_failure"), goal("b", { version: 2 }));
  expect((await lines(shop, red)).filter((line) => line.includes("goal"))).toEqual([
    "other goal: failed > runner failure",
    "other goal: failed > not run, version 2",
  ]);
});

test("a revoke comes first, and still shows once it has been made good", async () => {
  const shop = await newProject();
  await shop.send(verified(1));
  const calm = shop.now();
  await shop.send(attempt("a1", { critical: true }));
  expect(await lines(shop, calm)).toEqual([
    "worse cohort: level 1 > revoked",
    "worse finding: null > critical, active",
  ]);

  const revoked = shop.now();
  await shop.send(verified(12));
  expect(await lines(shop, revoked)).toEqual([]);
  await shop.send(attempt("a2", { critical: true }));
  expect(await lines(shop, revoked)).toContain("worse cohort: revoked > revoked again");

  for (const finding of await shop.rows(findings)) await shop.act("finding.remediate", finding);
  await shop.act("autonomy.requalify", await shop.level());
  expect((await lines(shop, calm))[0]).toBe("passing cohort: revoked > level 1");
});

test("what time alone changed is listed, with no new entry", async () => {
  const shop = await newProject();
  await shop.send(verified(12), goal("checkout"), proof("checkout", "c1", "passed"));
  const fresh = shop.now();
  shop.pass(15 * DAY);
  expect(await lines(shop, fresh)).toEqual([
    "worse goal: passed > passed, stale",
    "worse cohort: level 2 > level 1, earned 2",
  ]);
});

test("promotions, policy and sources are changes too", async () => {
  const shop = await newProject();
  await shop.send(verified(1));
  const start = shop.now();
  await shop.send(verified(11), { type: "source", id: "s1", name: "ci", state: "unavailable" });
  await shop.setPolicy({ maximum: 3 });
  expect(await lines(shop, start)).toEqual([
    "worse source: null > unavailable",
    "better cohort: level 1 > level 2",
    "other policy: version 1 > version 2",
  ]);
});

test("neither another project nor later evidence alters the answer", async () => {
  const shop = await newProject();
  const start = shop.now();
  await shop.send(verified(12), goal("g"), proof("g", "c1", "failed"));
  const end = shop.now();
  const [past, present] = [await changes(shop, start, end), await changes(shop, start)];

  await (await newProject()).send(attempt("a1", { critical: true }));
  expect(await changes(shop, start)).toEqual({ ...present, snapshot: expect.anything() });
  await shop.send(attempt("a1", { critical: true, occurredAt: shop.ago(DAY) }), proof("g", "c2", "passed"));
  expect(await changes(shop, start, end)).toEqual(past);
  await expect(changes(shop, shop.now(), end)).rejects.toThrow("since is after the instant shown");
});

test("a mission that stops is a change for the worse", async () => {
  const shop = await newProject();
  const mission = (id: string, status: string) => ({
    type: "mission",
    id,
    mission: "refunds",
    title: "Refunds",
    status,
  });
  await shop.send(mission("m1", "active"));
  const running = shop.now();
  await shop.send(mission("m2", "blocked"));
  expect(await lines(shop, running)).toEqual(["worse mission: active > blocked"]);
});

test("archiving a failing goal is no recovery, also when it broke within the period", async () => {
  const shop = await newProject();
  await shop.send(goal("checkout"), proof("checkout", "c1", "passed"));
  const green = shop.now();
  await shop.send(proof("checkout", "c2", "failed"));
  const red = shop.now();
  await shop.act("goal.archive", await shop.goal("checkout"));

  expect((await changes(shop, red)).totals).toEqual({ worse: 0, passing: 0, better: 0, other: 2 });
  expect((await changes(shop, green)).totals).toMatchObject({ passing: 0, better: 0 });
  expect((await shop.finding("proof_regression")).resolution).toBe("goal_archived");
});

test("a goal that was fixed and broke again shows its new break", async () => {
  const shop = await newProject();
  await shop.send(goal("checkout"), proof("checkout", "c1", "failed"));
  const red = shop.now();
  await shop.send(proof("checkout", "c2", "passed"));
  await shop.send(proof("checkout", "c3", "failed"));

  expect((await changes(shop, red)).items).toMatchObject([
    { direction: "worse", after: "high, opened again", detail: "Failing, since c3" },
  ]);
});

test("a changed policy shows its old and new values", async () => {
  const shop = await newProject();
  const before = shop.pass(DAY);
  await shop.setPolicy({ maximum: 3, probation: false, dailyBudgetUsd: 20 });

  expect((await changes(shop, before)).items[0]?.detail).toBe(
    "Maximum: from 4 to 3. Probation: from on to off. Daily budget (USD): from none to 20",
  );
});
