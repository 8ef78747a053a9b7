import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { useProjects } from "@/test/project";
import { attempt } from "@/test/records";
import { upgradeProjects } from "./upgrade";

const newProject = useProjects();

test("new rules that count fewer critical events do not hide the next one", async () => {
  const shop = await newProject();
  await shop.send(attempt("fine"));
  // As if older rules had counted three events that today's do not, and an operator had requalified the cohort.
  await shop.db.queries.execute(
    sql`update levels set decision = jsonb_set(decision, '{seen,critical}', '3') where project = ${shop.key}`,
  );
  await shop.db.queries.execute(sql`update policies set rules = 1 where project = ${shop.key}`);
  await upgradeProjects(shop.db);
  await shop.send(attempt("bad", { critical: true }));
  expect((await shop.level()).decision.kind).toBe("revoke");
});
