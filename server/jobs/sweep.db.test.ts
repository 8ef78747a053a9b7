import { expect, test } from "vitest";
import { cohorts } from "@/db/schema/reliability";
import { listProjects } from "@/server/access/projects";
import { plan } from "@/server/ledger/plan";
import { settle } from "@/server/ledger/settle";
import { groupBy } from "@/server/lib/collections";
import { DAY, HOUR, MINUTE } from "@/server/lib/time";
import { WORKBENCH } from "@/server/rules/entry";
import { useProjects } from "@/test/project";
import { seeded } from "@/test/random";
import { attempt, goal, proof, unverified, verified } from "@/test/records";
import { SWEEP_COHORTS_MAX, sweepDue } from "./sweep";

const newProject = useProjects();

test("each project is swept once a minute", async () => {
  const shop = await newProject();
  const sweptAfter = async (span: number) => {
    shop.pass(span);
    await sweepDue(shop.db);
    return (await listProjects(shop.db.queries, shop.callers.viewer))[0]?.sweptAt;
  };
  const first = await sweptAfter(MINUTE);
  expect([await sweptAfter(MINUTE / 2), await sweptAfter(MINUTE / 2)]).toEqual([first, first! + MINUTE]);
});

test("what time changes is recorded once, however many sweeps see it", async () => {
  const shop = await newProject();
  await shop.send(
    attempt("bad", { critical: true }),
    unverified(2),
    goal("build"),
    proof("build", "c", "passed"),
  );
  await shop.sweep(59 * MINUTE);
  expect(await shop.entries("finding.escalated")).toEqual([]);
  await Promise.all([shop.sweep(8 * DAY), shop.sweep()]);
  const recorded = await shop.entries();
  await shop.sweep(HOUR);
  expect(await shop.entries()).toEqual(recorded);
  expect(await shop.entries("finding.escalated")).toHaveLength(1);
  expect(await shop.openFindings()).toEqual(["critical_event", "proof_stale", "verification_gap"]);
});

test("a proposal lapses when its evidence goes stale", async () => {
  const shop = await newProject();
  await shop.send(verified(10));
  await shop.send(verified(12));
  await shop.sweep(15 * DAY);
  expect(await shop.level()).toMatchObject({
    waiting: false,
    decision: { level: 2, reasons: ["evidence_stale"] },
  });
});

test("a proposal lapses when the passes behind it leave the window", async () => {
  const shop = await newProject();
  await shop.send(verified(10, "passed", { occurredAt: shop.ago(89 * DAY) }), verified(1));
  await shop.send(verified(11));
  expect((await shop.level()).decision.proposed).toBe(3);
  await shop.sweep(2 * DAY);
  expect(await shop.level()).toMatchObject({ waiting: false, decision: { reasons: ["below_next_bar"] } });
});

test("time alone promotes nobody, though unverified work leaves the window", async () => {
  const shop = await newProject();
  await shop.send(unverified(10, { occurredAt: shop.ago(89 * DAY) }), verified(10));
  await shop.sweep(2 * DAY);
  expect((await shop.level()).decision.level).toBe(1);
  await shop.send(verified(1));
  expect((await shop.level()).decision.level).toBe(2);
});

test("a project with many cohorts is swept in several short commits, which miss none", async () => {
  const shop = await newProject();
  const count = SWEEP_COHORTS_MAX + 5;
  await shop.send(
    Array.from({ length: count }, (_, n) => unverified(2, { cohort: { capability: `c${n}` } })),
  );
  await shop.sweep(8 * DAY);
  const commits = groupBy(await shop.entries("finding.opened"), ({ position }) => position);
  expect([...commits.values()].map(({ length }) => length)).toEqual([SWEEP_COHORTS_MAX, 5]);
});

test.each([1, 2])(
  "sweeping only the cohorts that have aged leaves nothing for a sweep of all (seed %i)",
  async (seed) => {
    const shop = await newProject();
    const { pick, below } = seeded(seed);
    await shop.setPolicy({
      minDecided: 2,
      windowDays: 9,
      staleDays: 4,
      bars: { 2: 0.3, 3: 0.5, 4: 0.6, 5: 0.7 },
    });
    for (let round = 0; round < 24; round++) {
      const fields = { cohort: { model: `m${below(6)}` }, occurredAt: shop.ago(below(48) * HOUR) };
      if (round < 12)
        await shop.send(
          pick([verified(4, "passed", fields), verified(1, "failed", fields), unverified(2, fields)]),
        );
      await shop.sweep(below(round < 12 ? 40 : 160) * HOUR + 1);
      const cohortIds = (await shop.rows(cohorts)).map(({ id }) => id);
      const { result } = await plan(shop.db, (open) =>
        settle(open, shop.key, WORKBENCH, [], { cohortIds, allElse: true }),
      );
      expect(result.entries, `round ${round}`).toEqual([]);
    }
  },
);
