import { expect, test } from "vitest";
import { verifyAudit } from "@/server/audit/verify";
import { DAY, formatTime, HOUR, MINUTE } from "@/server/lib/time";
import { selectAnswers } from "@/server/reporting/activity/answers";
import { read } from "@/server/reporting/snapshot";
import { apiOf } from "@/test/api";
import { useProjects } from "@/test/project";
import { goal, proof, verified } from "@/test/records";

const newProject = useProjects();
const WHOLE_AGENT = ["resource", "capability", "harness", "model", "config"];

test("a cap on an agent covers each spelling of its name, and is changed or lifted from any", async () => {
  const shop = await newProject();
  const [lower, upper] = [{ agent: "capper" }, { agent: "Capper" }];
  await shop.send(
    verified(12, "passed", { cohort: lower }),
    verified(12, "passed", { cohort: upper }),
    verified(12),
  );
  const ceilings = async () => [
    (await shop.admit(0, lower)).ceiling,
    (await shop.admit(0, upper)).ceiling,
    (await shop.admit(0)).ceiling,
  ];

  await shop.act("autonomy.cap", await shop.level(lower), { level: 0, across: WHOLE_AGENT });
  expect(await ceilings()).toEqual([0, 0, 2]);
  await shop.act("autonomy.cap", await shop.level(upper), { level: 1, across: WHOLE_AGENT });
  expect(await ceilings()).toEqual([1, 1, 2]);
  await shop.act("autonomy.uncap", await shop.level(upper), { across: WHOLE_AGENT });
  expect(await ceilings()).toEqual([2, 2, 2]);
});

test("of two caps set at once from sibling cohorts, one holds, and the other's conflict names it", async () => {
  const shop = await newProject();
  const models = [{ model: "small" }, { model: "large" }];
  await shop.send(models.map((cohort) => verified(1, "passed", { cohort })));
  for (const cohort of models) {
    await shop.act("autonomy.cap", await shop.level(cohort), { level: 3 });
    await shop.act("autonomy.uncap", await shop.level(cohort));
  }
  const seen = await Promise.all(models.map((cohort) => shop.level(cohort)));

  const answers = await Promise.all(
    seen.map((level) =>
      shop.act("autonomy.cap", level, { level: 1, across: WHOLE_AGENT, reason: "Audit week" }),
    ),
  );

  expect(answers.map(({ state }) => state).sort()).toEqual(["confirmed", "conflicted"]);
  const lost = answers.find(({ state }) => state === "conflicted")!;
  const [told] = await read(shop.db, shop.callers.operator, {}, (snapshot) =>
    selectAnswers(snapshot, [lost.requestId]),
  );
  expect(told?.answer?.cause).toMatchObject({ title: "Capped at level 1: coder", detail: "Audit week" });
  const { item } = await apiOf(shop).read(`/cohorts/${lost.subject}`);
  expect(item.timeline.map(({ detail }) => detail)).toContain("Audit week");
});

test("a declined level is proposed again only after ten more outcomes, and the audit agrees", async () => {
  const shop = await newProject();
  await shop.send(verified(12));
  await shop.send(verified(12));
  const proposed = async () => (await shop.level()).decision.proposed;
  expect(await shop.act("autonomy.decline", await shop.level(), { level: 4 })).toMatchObject({
    state: "denied",
  });

  await shop.act("autonomy.decline", await shop.level(), { level: 3 });
  await shop.sweep(HOUR);
  await shop.send(verified(9));
  expect(await proposed()).toBeNull();
  await shop.send(verified(1));
  expect(await proposed()).toBe(3);

  const audit: string = await apiOf(shop).read("/export?format=audit");
  expect((await verifyAudit(audit.split("\n"))).decisions).toBe(
    (await shop.entries("autonomy.decided")).length,
  );
});

test("a suppression runs from its request, and its end is an update", async () => {
  const shop = await newProject();
  const api = apiOf(shop);
  await shop.send(goal("works", { severity: "critical" }), proof("works", "aaaaaaa", "failed"));
  const seen = await shop.finding("proof_regression");
  shop.pass(DAY);
  expect((await api.act("finding.suppress", seen)).body.field).toBe("until");

  await api.act("finding.suppress", seen, { for: "PT4H" });
  expect((await shop.finding("proof_regression")).suppressedUntil).toBe(shop.now() + 4 * HOUR);

  await shop.sweep(4 * HOUR - MINUTE);
  const updates = `/updates?since=${formatTime(shop.now())}`;
  expect(await api.read(updates)).toMatchObject({ count: 0 });
  await shop.sweep(MINUTE);
  await shop.sweep(MINUTE);
  expect(await api.read(updates)).toMatchObject({ critical: true });
  expect(await shop.entries("finding.unsuppressed")).toHaveLength(1);
});

test("an acknowledged regression is active again when more cases fail, and not when fewer do", async () => {
  const shop = await newProject();
  const fail = async (commit: string, failed: number) => {
    await shop.send(proof("works", commit, "failed", { counts: { tests: 10, failed, passed: 10 - failed } }));
    return shop.finding("proof_regression");
  };
  await shop.send(goal("works"));
  const early = await fail("c1", 1);
  const grown = await fail("c2", 2);
  expect(await shop.act("finding.acknowledge", early)).toMatchObject({ state: "conflicted" });

  await shop.act("finding.acknowledge", grown);
  expect((await fail("c3", 1)).state).toBe("acknowledged");
  expect((await fail("c4", 9)).state).toBe("active");
});
