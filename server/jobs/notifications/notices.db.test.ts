import { expect, test } from "vitest";
import { HOUR } from "@/server/lib/time";
import { type TestProject, useProjects } from "@/test/project";
import { goal, proof } from "@/test/records";
import { buildNotice, NEWS_TYPES } from "./notices";

const newProject = useProjects();

async function notices(shop: TestProject) {
  const types = [];
  for (const entry of await shop.entries(...NEWS_TYPES))
    types.push((await buildNotice(shop.db.queries, entry, ""))?.type);
  return types;
}

test.each([
  ["finding.acknowledge", {}],
  ["finding.suppress", { for: "PT4H" }],
] as const)("an operator's escalation is told after %s too", async (action, fields) => {
  const shop = await newProject();
  await shop.send(goal("works"), proof("works", "aaaaaaa", "failed"));
  await shop.act(action, await shop.finding("proof_regression"), fields);
  await shop.act("finding.escalate", await shop.finding("proof_regression"));

  expect(await notices(shop)).toEqual(["finding.opened", "finding.escalated"]);
});

test("whoever heard of a finding hears when its suppression ends", async () => {
  const shop = await newProject();
  await shop.send(goal("works"), proof("works", "aaaaaaa", "failed"));
  await shop.act("finding.suppress", await shop.finding("proof_regression"), { for: "PT4H" });
  await shop.sweep(4 * HOUR);

  expect(await notices(shop)).toEqual(["finding.opened", "finding.unsuppressed"]);
});
