import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { apiOf } from "@/test/api";
import { behindTrigger } from "@/test/ledger";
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

test("a project whose ledger is damaged is not upgraded, gives no permission, and holds up no other", async () => {
  const [damaged, whole] = [await newProject(), await newProject()];
  const { db } = damaged;
  await damaged.send(attempt("a"));
  await behindTrigger(
    db,
    sql`update entries set body = body || '{"title": "x"}' where project = ${damaged.key} and type = 'attempt'`,
  );
  await db.queries.execute(
    sql`update projects set state_version = 1 where key in (${damaged.key}, ${whole.key})`,
  );
  await db.queries.execute(sql`update policies set rules = 1 where project = ${damaged.key}`);
  const ended: Record<string, string | null> = {};
  await upgradeProjects(db, {
    onStart() {},
    onProgress() {},
    onEnd: (key, error) => Object.assign(ended, { [key]: error }),
  });
  expect(ended).toEqual({
    [damaged.key]: expect.stringContaining("does not match its digest"),
    [whole.key]: null,
  });
  expect(await apiOf(damaged).items("/cohorts")).toMatchObject([{ outdated: true }]);
  await expect(damaged.admit(1)).rejects.toMatchObject({ status: 503 });
  expect((await whole.admit(1)).decision).toBe("ask");
});
