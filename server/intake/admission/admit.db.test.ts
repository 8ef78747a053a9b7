import { expect, test } from "vitest";
import { cohorts } from "@/db/schema/reliability";
import { DAY, MINUTE } from "@/server/lib/time";
import { useProjects } from "@/test/project";
import { attempt, goal, proof, unverified, verified } from "@/test/records";

const newProject = useProjects();

async function trusted() {
  const shop = await newProject();
  await shop.send(verified(10));
  return shop;
}

test("an agent asks only in its own name, and a viewer not at all", async () => {
  const shop = await newProject();
  expect(await shop.as("agent").admit(1)).toEqual({
    decision: "ask",
    ceiling: 1,
    reasons: ["needs_approval"],
  });
  await expect(shop.as("agent").admit(1, { agent: "other" })).rejects.toMatchObject({ code: "forbidden" });
  await expect(shop.as("viewer").admit(1)).rejects.toMatchObject({ code: "forbidden" });
});

test("denials and answers from level 3 are recorded, with repeats inside a minute folded", async () => {
  const shop = await trusted();
  for (const level of [0, 1, 2, 3, 3]) await shop.admit(level);
  await Promise.all([shop.admit(5), shop.admit(5), shop.admit(5)]);
  shop.pass(MINUTE);
  await shop.admit(5);
  const recorded = (await shop.entries("admission")).map(({ body }) => `${body.level} ${body.decision}`);
  expect(recorded).toEqual(["3 ask", "5 deny", "5 deny"]);
});

test("a new model, harness or config of a trusted set-up begins on probation, and nothing else does", async () => {
  const shop = await trusted();
  const changes = [
    { model: "new" },
    { harness: "2" },
    { config: "new" },
    { resource: "web" },
    { capability: "docs" },
    { agent: "new" },
  ];
  const ceilings = [];
  for (const change of changes) ceilings.push((await shop.admit(2, change)).ceiling);
  expect(ceilings).toEqual([2, 2, 2, 1, 1, 1]);

  await shop.send(attempt("a", { cohort: { model: "new" } }));
  expect((await shop.level({ model: "new" })).decision).toMatchObject({
    level: 2,
    probation: true,
    counts: { passed: 0 },
  });
});

test("a set-up that is capped or stale vouches for no new model", async () => {
  const [capped, stale] = [await trusted(), await trusted()];
  await capped.act("autonomy.cap", await capped.level(), { level: 1 });
  expect((await capped.admit(2, { model: "new" })).ceiling).toBe(1);
  stale.pass(15 * DAY);
  expect((await stale.admit(2, { model: "new" })).ceiling).toBe(1);
  expect(await stale.admit(2)).toMatchObject({ decision: "deny", reasons: ["evidence_stale"] });
});

test("a cohort on probation vouches for no other, so new labels cannot outlast a demotion", async () => {
  const shop = await trusted();
  await shop.send(attempt("a", { cohort: { model: "second" } }));
  await shop.send(verified(10, "failed"));
  expect((await shop.admit(2, { model: "second" })).ceiling).toBe(2);
  expect((await shop.admit(2, { model: "third" })).ceiling).toBe(1);
});

test("a bucket joins model names from its arrival on, and moves no history", async () => {
  const shop = await newProject();
  await shop.send(verified(3));
  await shop.setPolicy({ modelBuckets: [{ name: "family", models: ["small", "small-2"] }] });
  await shop.send(verified(5), verified(5, "passed", { cohort: { model: "small-2" } }));
  expect(await shop.rows(cohorts)).toHaveLength(2);
  expect(await shop.cohort({ model: "family" })).toMatchObject({
    models: ["small", "small-2"],
    allTime: { passed: 10 },
  });
  expect((await shop.admit(2, { model: "small-2" })).decision).toBe("allow");
});

test("a cap across dimensions covers future cohorts, and leaves the earned level alone", async () => {
  const shop = await trusted();
  const across = ["resource", "capability", "agent", "harness", "config"];
  await shop.act("autonomy.cap", await shop.level(), { level: 0, across });
  expect(await shop.admit(1, { agent: "new", resource: "web" })).toEqual({
    decision: "deny",
    ceiling: 0,
    reasons: ["above_cap"],
  });
  expect((await shop.admit(1, { model: "large" })).decision).toBe("ask");
  await shop.act("autonomy.uncap", await shop.level(), { across });
  expect((await shop.admit(2)).decision).toBe("allow");
});

test("a failing critical goal restricts the cohorts of its resource until it passes", async () => {
  const shop = await trusted();
  await shop.send(goal("build", { severity: "critical" }), proof("build", "c1", "failed"));
  expect(await shop.admit(2)).toEqual({ decision: "deny", ceiling: 1, reasons: ["critical_finding_open"] });
  await shop.send(proof("build", "c2", "passed"));
  expect((await shop.admit(2)).decision).toBe("allow");
});

test("the budget stops work until the next UTC day, and an agent cannot date its cost away", async () => {
  const shop = await trusted();
  await shop.setPolicy({ dailyBudgetUsd: 1 });
  await shop.send(
    unverified(9, { costUsd: 0.1 }),
    attempt("earlier", { costUsd: 50, occurredAt: shop.ago(DAY) }),
  );
  expect((await shop.admit(2)).decision).toBe("allow");
  await shop.as("agent").send(attempt("last", { costUsd: 0.1, occurredAt: shop.ago(DAY) }));
  expect(await shop.admit(1, { model: "other" })).toEqual({
    decision: "deny",
    ceiling: 0,
    reasons: ["budget_reached"],
  });
  shop.pass(DAY);
  expect((await shop.admit(2)).decision).toBe("allow");
});
