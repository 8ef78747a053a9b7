import { expect, test } from "vitest";
import { systemCaller } from "@/server/access/caller";
import { removeSample } from "@/server/access/removal";
import { activityList } from "@/server/reporting/activity/list";
import { attentionList } from "@/server/reporting/attention/list";
import { cohortList } from "@/server/reporting/autonomy/list";
import { readAt, selectList } from "@/server/reporting/paging/list";
import { goalList } from "@/server/reporting/proofs/list";
import { seedSample } from "@/server/sample";
import { useDatabase } from "@/test/database";

const db = useDatabase();

async function items(list, query = {}) {
  const reply = await readAt(db(), systemCaller("Test"), list, query, (snapshot, place) =>
    selectList(snapshot, list, place),
  );
  return reply.items;
}

test("the sample tells its story, has a past, is made once, and comes back after its removal", async () => {
  await seedSample(db());

  const attention = (await items(attentionList)).map(({ status, title }) => `${status}: ${title}`);
  expect(attention[0]).toBe("revoked: api-agent · atlas-2 lost its autonomy");
  expect(attention).toEqual(
    expect.arrayContaining([
      "critical: The goal “Checkout works” is failing",
      "approval: web-agent · atlas-2 has earned level 3",
      "runner_failure: The goal “The docs build” could not be run",
      "blocked: docs-agent · atlas-2 is blocked on refund-policy",
      "not_tested: 7 changes by agents have not been checked",
      "needs_review: Review “Round half a cent down”",
      "stale: The goal “Pages meet contrast rules” has no fresh proof",
      "medium: sample-scanner reports unvalidated-redirect in src/sign-in.ts",
      "critical: Outputs of gift-cards do not match their manifest",
      "high: gift-cards has open high debt",
      "blocked: A task of gift-cards cannot go on",
      "medium: The signal “worker low confidence” is triggered in shop planner",
      "proposal: Improve the skill planner-split",
      "flaky: The goal “The cart keeps its items” is flaky",
    ]),
  );
  expect(await items(cohortList, { model: "atlas-3" })).toMatchObject([
    { autonomy: { earned: 2, probation: true } },
  ]);
  expect(await items(cohortList, { model: "birch-1" })).toMatchObject([
    { autonomy: { earned: 1, previous: 2 } },
  ]);
  expect(await items(goalList, { q: "catalogue" })).toMatchObject([
    { schedule: { state: "on_schedule", missed: 2 } },
  ]);
  const at = new Date(Date.now() - 86_400_000).toISOString();
  expect(await items(cohortList, { agent: "api-agent", at })).toMatchObject([{ autonomy: { ceiling: 3 } }]);

  const before = await items(activityList);
  await seedSample(db());
  expect(await items(activityList)).toEqual(before);

  const shown = await items(attentionList);
  await removeSample(db(), systemCaller("Test"), "sample");
  expect(await items(attentionList)).toEqual([]);
  await seedSample(db());
  expect(await items(attentionList)).toEqual(shown);
});
