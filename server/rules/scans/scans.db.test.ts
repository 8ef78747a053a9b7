import { expect, test } from "vitest";
import { findings } from "@/db/schema/sentinel";
import { commit } from "@/server/ledger/commit";
import { settle } from "@/server/ledger/settle";
import { DAY } from "@/server/lib/time";
import { WORKBENCH } from "@/server/rules/entry";
import { useProjects } from "@/test/project";
import { freshId, verified } from "@/test/records";

const newProject = useProjects();

function scan(severities, fields = {}) {
  const results = Object.entries(severities).map(([key, severity]) => ({ key, rule: key, severity }));
  return { type: "scan", id: freshId("s"), tool: "lint", resource: "api", results, ...fields };
}

/** The open findings by rule, each marked if it is kept out of Attention. */
async function open(shop) {
  const all = (await shop.rows(findings)).filter(({ state }) => state !== "resolved");
  return all
    .map(({ observation: { title, quiet } }) => title.split(" ").at(-1) + (quiet ? " (baseline)" : ""))
    .sort();
}

test("the first scan is a baseline, but for its critical results, which restrict the resource's cohorts", async () => {
  const shop = await newProject();
  await shop.send(verified(12), verified(12, "passed", { cohort: { resource: "web" } }));
  await shop.send(scan({ old: "high", grave: "critical" }));
  await shop.send(scan({ old: "high", grave: "critical", fresh: "high" }));

  expect(await open(shop)).toEqual(["fresh", "grave", "old (baseline)"]);
  expect((await shop.admit(2)).decision).toBe("deny");
  expect((await shop.admit(2, { resource: "web" })).decision).toBe("allow");
});

test("only a later, complete scan by the same tool of the same part resolves a result", async () => {
  const shop = await newProject();
  await shop.send(scan({ leak: "critical" }));
  const others = [
    { complete: false },
    { tool: "other" },
    { resource: "web" },
    { category: "python" },
    { occurredAt: shop.ago(DAY) },
  ];
  await shop.send(others.map((fields) => scan({}, fields)));
  await shop.sweep();
  expect(await open(shop)).toEqual(["leak"]);

  await shop.send(scan({}));
  expect(await open(shop)).toEqual([]);
});

test("a baseline result that was fixed is news when it comes back", async () => {
  const shop = await newProject();
  for (const results of [{ old: "high" }, {}, { old: "high" }]) await shop.send(scan(results));
  expect(await open(shop)).toEqual(["old"]);
});

test("a result whose key changes keeps its finding, and its place in the baseline", async () => {
  const shop = await newProject();
  const keyed = (keys) => scan({}, { results: [{ ...keys, rule: "old", severity: "high" }] });
  await shop.send(keyed({ key: "before" }));
  await shop.send(keyed({ key: "after", formerKey: "before" }));
  await shop.send(keyed({ key: "after" }));
  expect(await open(shop)).toEqual(["old (baseline)"]);
  expect(await shop.rows(findings)).toHaveLength(1);
});

test("retracting a scan restores what the earlier ones said", async () => {
  const shop = await newProject();
  await shop.send(scan({ old: "high" }));
  await shop.send(scan({ wrong: "critical" }));
  const [, { id, subject }] = await shop.entries("scan");
  const retraction = { type: "evidence.retracted", subject, body: { entries: [id], reason: null } };
  await commit(shop.db, (made) => settle(made, shop.key, WORKBENCH, [retraction]));
  expect(await open(shop)).toEqual(["old (baseline)"]);
});

test("an agent may not send a scan", async () => {
  await expect((await newProject()).as("agent").send(scan({}))).rejects.toMatchObject({ code: "forbidden" });
});
