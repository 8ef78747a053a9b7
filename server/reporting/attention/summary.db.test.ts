import { expect, test } from "vitest";
import { read } from "@/server/reporting/snapshot";
import { useProjects } from "@/test/project";
import { attempt } from "@/test/records";
import { countAttention } from "./list";
import { selectSummary } from "./summary";

const newProject = useProjects();

test("revoked cohorts, however many, do not crowd the others out of earned autonomy", async () => {
  const shop = await newProject();
  const revoked = Array.from({ length: 12 }, (_, index) =>
    attempt(`r${index}`, { critical: true, cohort: { model: `m${index}` } }),
  );
  await shop.send(revoked, attempt("sound", { cohort: { agent: "steady" } }));
  const { earned, recent } = await read(shop.db, shop.callers.viewer, {}, (snapshot) =>
    selectSummary(snapshot, {}),
  );
  expect(earned.map(({ cohort }) => cohort.agent)).toEqual(["steady"]);
  expect(recent).toHaveLength(13);
});

test("a filter that Attention ignores is not said to hide anything", async () => {
  const shop = await newProject();
  await shop.send(attempt("bad", { critical: true }));
  await read(shop.db, shop.callers.viewer, {}, async (snapshot) => {
    expect((await countAttention(snapshot, { level: 2, freshness: "stale" })).hiddenCritical).toBe(0);
    expect((await countAttention(snapshot, { agent: "another" })).hiddenCritical).toBe(1);
  });
});
