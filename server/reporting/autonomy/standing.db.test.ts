import { expect, test } from "vitest";
import { DAY } from "@/server/lib/time";
import { apiOf } from "@/test/api";
import { useProjects } from "@/test/project";
import { attempt, unverified, verified } from "@/test/records";

const newProject = useProjects();

test("one sentence says what a cohort may do, why, and what would change that", async () => {
  const shop = await newProject();
  const standing = async () => (await apiOf(shop).read(`/cohorts/${shop.cohortId()}`)).item.standing;
  const working = "It may edit and run commands in its work tree, because";
  const supervised = "It may edit and run commands, each after approval, because";

  await shop.send(unverified(1));
  expect(await standing()).toBe(
    `${supervised} that is where a set-up starts, and none of its recent changes is verified; level 2 needs 14 more passes in a row.`,
  );
  await shop.send(verified(14));
  expect(await standing()).toBe(
    `${working} 14 of its last 15 changes passed verification; level 3 needs 19 more passes in a row and an approval.`,
  );
  await shop.send(verified(20));
  expect(await standing()).toContain("it has earned level 3, which waits for an operator's approval.");
  await shop.act("autonomy.cap", await shop.level(), { level: 0 });
  expect(await standing()).toBe(
    "It may only read and plan, because operator paused it; an operator can resume it.",
  );
  await shop.act("autonomy.uncap", await shop.level());
  await shop.sweep(15 * DAY);
  expect(await standing()).toBe(
    `${supervised} its newest decided outcome is too old to rely on; to lift that, have new work verified.`,
  );
  await shop.send(attempt("wreck", { critical: true }));
  expect(await standing()).toContain("It may only read and plan, because it was revoked;");
});
