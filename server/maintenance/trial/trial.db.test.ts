import { expect, test } from "vitest";
import { levels } from "@/db/schema/autonomy";
import { commit } from "@/server/ledger/commit";
import { DAY, HOUR } from "@/server/lib/time";
import { apiOf, type Json } from "@/test/api";
import { type TestProject, useProjects } from "@/test/project";
import { type Random, seeded } from "@/test/random";
import { attempt, verification, verified } from "@/test/records";
import { randomEvidence, simulate } from "@/test/simulation";
import { tryPolicy } from "./trial";

const newProject = useProjects();

async function tryOn(shop: TestProject, fields: object): Promise<Json> {
  const { status, body } = await apiOf(shop, "viewer").post(`/policies/${shop.key}/trial`, fields);
  expect(status, JSON.stringify(body)).toBe(200);
  return body;
}

const nameOf = ({ agent, model, resource }: Json) => [agent, model, resource].join();

async function presentLevels(shop: TestProject) {
  return Object.fromEntries(
    (await shop.rows(levels)).map(({ decision }) => [nameOf(decision.cohort), decision.level]),
  );
}

function randomPolicy({ pick, below, chance }: Random) {
  const lowest = pick([0.3, 0.5, 0.7]);
  return {
    startLevel: below(3),
    maximum: 2 + below(4),
    approvalFrom: 2 + below(4),
    bars: { 2: lowest, 3: lowest + 0.08, 4: lowest + 0.16, 5: lowest + 0.24 },
    minDecided: 2 + below(6),
    windowDays: pick([5, 90]),
    staleDays: pick([2, 14]),
    probation: chance(0.7),
    dailyBudgetUsd: pick([null, 6]),
  };
}

/** Evidence in batches of any size, while time passes and is swept. The same seed gives the same history. */
async function live(shop: TestProject, seed: number) {
  const random = seeded(seed);
  const evidence = randomEvidence(random, 70, shop.now()).map(({ occurredAt: _, ...record }: Json) => record);
  while (evidence.length > 0) {
    await shop.send(evidence.splice(0, 1 + random.below(14)));
    if (random.chance(0.25)) await shop.sweep(random.below(72) * HOUR);
  }
}

test.each([1, 2, 3, 4, 5, 6])(
  "the present policy gives the present levels, and another gives what a project that had it got (seed %i)",
  async (seed) => {
    const random = seeded(100 + seed);
    const [own, other] = [randomPolicy(random), randomPolicy(random)];
    const projects = [];
    for (const policy of [own, other]) {
      const shop = await newProject();
      // Both begin at the same hour of the day, which the budget goes by.
      shop.pass(DAY - (shop.now() % DAY));
      await shop.setPolicy(policy);
      await live(shop, seed);
      projects.push(shop);
    }
    const [shop, twin] = projects;
    const triedLevels = ({ cohorts }: Json) =>
      Object.fromEntries(cohorts.map(({ cohort, tried }) => [nameOf(cohort), tried.level]));

    const same = await tryOn(shop, {});
    expect(triedLevels(same)).toEqual(await presentLevels(shop));
    for (const { actual, tried, differences } of same.cohorts)
      expect([tried, differences]).toEqual([actual, []]);
    expect(same.approvals.saved).toBe(0);
    expect(same.failures.tried).toBe(same.failures.actual);

    // A level that one project got unasked would count as approved in a trial of a policy that asks sooner.
    const [asksSooner, asksLater, policy] =
      own.approvalFrom <= other.approvalFrom ? [shop, twin, other] : [twin, shop, own];
    expect(triedLevels(await tryOn(asksSooner, policy))).toEqual(await presentLevels(asksLater));
  },
);

test("operators' approvals, caps, revokes and requalifications are repeated", async () => {
  const shop = await newProject();
  await shop.setPolicy({ minDecided: 3, approvalFrom: 2, bars: { 2: 0.4, 3: 0.6, 4: 0.7, 5: 0.8 } });
  const random = seeded(7);
  await simulate(shop, random, randomEvidence(random, 80, shop.now()));
  const decided = (await shop.entries("autonomy.decided")).filter(({ sender }) => sender.role === "operator");
  expect(decided.map(({ body }) => body.kind)).toContain("promote");
  for (const { actual, tried, differences } of (await tryOn(shop, {})).cohorts)
    expect([tried.level, tried.revoked, differences]).toEqual([actual.level, actual.revoked, []]);
});

test("a looser policy: who would stand higher and since when, what it saves, and what it lets through", async () => {
  const shop = await newProject();
  for (let batch = 0; batch < 3; batch++) await shop.send(verified(10));
  const earned = shop.ago(0);
  await shop.admit(3);
  await shop.send(attempt("slip", { title: "A slip" }), verification("slip", "failed"));
  await shop.send(verified(10));
  const before = await shop.entries();

  const trial = await tryOn(shop, { approvalFrom: 4 });
  expect(trial).toMatchObject({
    cohorts: [
      {
        id: shop.cohortId(),
        actual: { level: 2, proposed: 3 },
        tried: { level: 3, proposed: null },
        differences: [{ since: earned, until: null, actual: 2, tried: 3 }],
      },
    ],
    approvals: {
      saved: 2,
      promotions: { actual: 1, tried: 0 },
      changes: { actual: 10, tried: 10 },
      requests: { actual: 1, tried: 0 },
    },
    failures: { actual: 0, tried: 1, items: [{ title: "A slip", actual: 2, tried: 3 }] },
    ifSaved: {
      fields: [{ label: "First level with approval", from: "3", to: "4" }],
      moves: [{ from: { earned: 2, ceiling: 2 }, to: { earned: 3, ceiling: 3 } }],
    },
  });
  expect(await shop.entries()).toEqual(before);

  expect((await tryOn(shop, { bars: { 2: 0.85 } })).approvals.changes).toEqual({ actual: 10, tried: 30 });

  await shop.setPolicy({ approvalFrom: 4 });
  const { item } = await apiOf(shop).read(`/policies/${shop.key}`);
  expect(item.lastChange).toMatchObject({ ...trial.ifSaved, by: "admin" });
});

test("a trial does not wait for the write lock", async ({ skip }) => {
  const shop = await newProject();
  skip(shop.db.embedded, "The embedded database has one connection.");
  await shop.send(verified(12));
  const { cohorts } = await commit(shop.db, () =>
    tryPolicy(shop.db, shop.callers.viewer, shop.key, { minDecided: 20 }),
  );
  expect(cohorts).toMatchObject([{ actual: { level: 2 }, tried: { level: 1 } }]);
});

test("fields that make no policy are refused by name, and a hidden project is not found", async () => {
  const [shop, hidden] = [await newProject(), await newProject()];
  const { post } = apiOf(shop, "viewer");
  expect((await post(`/policies/${shop.key}/trial`, { bars: { 2: 0.9 } })).body.detail).toContain(
    "must not fall",
  );
  expect((await post(`/policies/${shop.key}/trial`, { maximun: 3 })).body.detail).toContain("maximun");
  expect((await post(`/policies/${hidden.key}/trial`, {})).status).toBe(404);
  expect((await tryOn(shop, { modelBuckets: [{ name: "all", models: ["small"] }] })).limits.at(-1)).toContain(
    "buckets",
  );
});
