import { expect, test } from "vitest";
import { cohorts } from "@/db/schema/reliability";
import { commit } from "@/server/ledger/commit";
import { settle } from "@/server/ledger/settle";
import { WORKBENCH } from "@/server/rules/entry";
import { apiOf } from "@/test/api";
import { useProjects } from "@/test/project";
import { attempt, COHORT, stamped, verification, verified } from "@/test/records";

const newProject = useProjects();
const USUAL = { agent: "claude-code", model: "claude-opus-5-6" };
const OLD = { agent: "claude", model: "Opus 5.6" };

test("every spelling of a set-up is one cohort, for a verifier and for the agent's token, and is kept", async () => {
  const shop = await newProject();
  await shop.send(verified(6, "passed", { cohort: OLD }), verified(6, "passed", { cohort: USUAL }));
  const agent = await shop.asAgent("claude");
  await agent.send(attempt("own", { cohort: { agent: "Claude Code", model: "claude-opus-5-6[1m]" } }));
  await shop.send(verification("own", "passed", { agent: "claude-code" }));

  expect(await shop.rows(cohorts)).toMatchObject([
    {
      dimensions: USUAL,
      allTime: { passed: 13 },
      models: ["Opus 5.6", "claude-opus-5-6", "claude-opus-5-6[1m]"],
    },
  ]);
  expect(await agent.admit(2, { ...USUAL, model: "Opus 5.6" })).toMatchObject({ decision: "allow" });
  const { item } = await apiOf(shop).read(`/verifications/${(await shop.attempt("own")).id}`);
  expect(item.sentAs).toBe("Claude Code · claude-opus-5-6[1m]");
});

test("a spelling that has a cohort keeps it, and its revoke and its caps cover the others", async () => {
  const shop = await newProject();
  // As release 0.1.0 stamped it.
  const [record] = stamped([attempt("old", { cohort: OLD })], shop.key, shop.now());
  const body = { ...record, cohortId: shop.cohortId(OLD), outcomeId: "out_old", bucket: null };
  await commit(shop.db, (open) =>
    settle(open, shop.key, WORKBENCH, [{ type: "attempt", subject: "att_old", body } as never]),
  );
  await shop.send(verified(15, "passed", { cohort: OLD }));
  expect((await shop.rows(cohorts)).map(({ dimensions }) => dimensions)).toEqual([{ ...COHORT, ...OLD }]);
  const ceilings = async () => [(await shop.admit(0, OLD)).ceiling, (await shop.admit(0, USUAL)).ceiling];
  expect(await ceilings()).toEqual([2, 1]);

  await shop.act("autonomy.cap", await shop.level(OLD), { level: 0 });
  expect(await ceilings()).toEqual([0, 0]);
  await shop.act("autonomy.uncap", await shop.level(OLD));
  await shop.act("autonomy.revoke", await shop.level(OLD));
  expect(await ceilings()).toEqual([0, 0]);
});
