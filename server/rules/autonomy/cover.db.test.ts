import { expect, test } from "vitest";
import { verifyAudit } from "@/server/audit/verify";
import { apiOf } from "@/test/api";
import { useProjects } from "@/test/project";
import { COHORT, freshId, goal, proof, verified } from "@/test/records";

const newProject = useProjects();

test("a goal that fails holds every cohort of its resource, and decides only on those that it changes", async () => {
  const shop = await newProject();
  const api = apiOf(shop);
  const [idle, busy] = [{ model: "idle" }, { model: "busy" }];
  await shop.send(
    goal("works"),
    verified(10),
    verified(10, "passed", { cohort: idle }),
    verified(9, "passed", { cohort: busy }),
  );
  await shop.send(verified(12), verified(1, "passed", { cohort: idle }));
  await shop.sweep();
  const decidedOn = async (work: () => Promise<unknown>) => {
    const before = (await shop.entries("autonomy.decided")).length;
    await work();
    return (await shop.entries("autonomy.decided"))
      .slice(before)
      .map(({ body }) => [body.cohort.model, body.proposed])
      .sort();
  };
  const shown = async () => (await api.read(`/cohorts/${shop.cohortId(idle)}`)).item;

  expect(await decidedOn(() => shop.send(proof("works", "aaaaaaa", "failed")))).toContainEqual([
    COHORT.model,
    null,
  ]);
  await shop.sweep();
  expect((await shop.level(idle)).decision.kind).toBe("maintain");
  expect(await shown()).toMatchObject({
    autonomy: { decision: "hold" },
    reasons: [{ code: "covered_by_finding" }],
  });
  await verifyAudit((await api.read("/export?format=audit")).split("\n"));

  await shop.send(verified(12, "passed", { cohort: busy }));
  const earned = (await shop.level(busy)).decision.level;
  expect(await decidedOn(() => shop.send(proof("works", "bbbbbbb", "passed")))).toEqual([
    ["busy", null],
    ["small", 3],
  ]);
  expect([earned, (await shop.level(busy)).decision.level]).toEqual([1, 2]);
  expect((await shown()).autonomy.decision).toBe("maintain");
});

test("among many findings, a critical one restricts until the last is resolved, and the cohort counts them all", async () => {
  const shop = await newProject();
  const scan = (...severities: string[]) => ({
    type: "scan",
    id: freshId("s"),
    tool: "scanner",
    resource: COHORT.resource,
    results: severities.map((severity, index) => ({ key: `r${index}`, severity })),
  });
  const high = Array(40).fill("high");
  await shop.send(verified(10), scan());
  for (const [severities, decision] of [
    [high, "allow"],
    [[...high, "critical", "critical"], "deny"],
    [[...high, "high", "critical"], "deny"],
    [high, "allow"],
  ] as const) {
    await shop.send(scan(...severities));
    const { item } = await apiOf(shop).read(`/cohorts/${shop.cohortId()}`);
    expect([(await shop.admit(2)).decision, item.autonomy.ceiling]).toEqual([
      decision,
      decision === "allow" ? 2 : 1,
    ]);
    expect([item.findings.length, item.findingCounts.all]).toEqual([severities.length, severities.length]);
  }
  expect((await shop.admit(2, { resource: "other" })).reasons).not.toContain("critical_finding_open");
});
