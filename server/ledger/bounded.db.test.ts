import { sql } from "drizzle-orm";
import { expect, test, vi } from "vitest";
import { cohorts } from "@/db/schema/reliability";
import { systemCaller } from "@/server/access/caller";
import { prepare } from "@/server/intake/evidence/prepare";
import { receive, receiveIn } from "@/server/intake/evidence/receive";
import { SECOND } from "@/server/lib/time";
import { examine } from "@/server/maintenance/doctor";
import { WORKBENCH } from "@/server/rules/entry";
import { apiOf } from "@/test/api";
import { fleetOf } from "@/test/fleet";
import { type TestProject, useProjects } from "@/test/project";
import { attempt, freshId, stamped, verified } from "@/test/records";
import { commitBounded } from "./bounded";
import type { Commit } from "./commit";
import { borrowing } from "./loan";

const newProject = useProjects();
const ADMIN = systemCaller("Test");
const TOO_MUCH = 1e6;

const note = (open: Commit, { key }: TestProject) =>
  open.append(key, WORKBENCH, [{ type: "access.changed", subject: key, body: { summary: "Planned" } }]);
const notes = async (shop: TestProject) =>
  (await shop.entries("access.changed")).filter(({ body }) => body.summary === "Planned");
const expectWhole = async ({ db, key }: TestProject) =>
  expect((await examine(db, ADMIN, key)).filter(({ state }) => state === "failed")).toEqual([]);

test("a request too large to hold the lock for gives the state that a fresh fold gives, or nothing", async () => {
  const shop = await newProject();
  await shop.send(verified(30), attempt("late"));
  const large = [
    verified(1400),
    verified(100, "failed", { cohort: { model: "large" } }),
    attempt("bad", { critical: true }),
  ];
  await expect(shop.send(large, attempt("late", { title: "Changed" }))).rejects.toThrow("sent before");
  expect((await shop.cohort()).allTime.passed).toBe(30);

  const { watermark } = await shop.send(large);
  expect((await shop.cohort()).allTime).toMatchObject({ passed: 1430, failed: 1 });
  const revoke = (await shop.entries("autonomy.decided")).find(({ body }) => body.kind === "revoke");
  expect(revoke.position).toBe(Date.parse(watermark) * 1000);
  await expectWhole(shop);
});

test("an ordinary batch of mixed records is worked out once", async () => {
  const shop = await newProject();
  const fleet = fleetOf({ projects: 1, cohorts: 60 });
  for (const records of fleet.first(shop.now)) await receive(shop.db, ADMIN, records);
  await receive(shop.db, ADMIN, fleet.next(1000, shop.pass(SECOND)));
  const records = prepare(ADMIN, fleet.next(1000, shop.pass(SECOND)).slice(0, 1000));
  const work = vi.fn((open: Commit) => receiveIn(open, records));
  await commitBounded(shop.db, work, true);
  expect(work).toHaveBeenCalledOnce();
});

test("one request creates many projects, and an agent's limit on cohorts holds in a plan", async () => {
  const shop = await newProject();
  const keys = Array.from({ length: 60 }, () => freshId("team"));
  await receive(
    shop.db,
    ADMIN,
    keys.flatMap((key) => stamped([verified(1)], key, shop.now())),
  );
  const { items } = await apiOf(shop, "admin").read(`/cohorts?project=${keys.at(-1)}`);
  expect(items).toMatchObject([{ allTime: { passed: 1 } }]);
  await expectWhole({ ...shop, key: keys[30] });

  const many = Array.from({ length: 2000 }, (_, index) =>
    attempt(freshId("a"), { cohort: { config: `c${index % 201}` } }),
  );
  await expect(shop.as("agent").send(many)).rejects.toThrow("more than the 200 cohorts");
  expect(await shop.rows(cohorts)).toEqual([]);
});

test.each([
  ["another project's revoke takes its position", false],
  ["a revoke changes its own project", true],
])("a plan is made again when %s, and the revoke does not wait for it", async (_, isOwn) => {
  const shop = await newProject();
  const other = isOwn ? shop : await newProject();
  await other.send(verified(1));
  const seen = [];
  await commitBounded(shop.db, async (open) => {
    open.charge(TOO_MUCH);
    await note(open, shop);
    seen.push((await open.store(shop.key).find("levels", { waiting: true, project: shop.key })).length);
    if (seen.length === 1)
      expect((await other.act("autonomy.revoke", await other.level())).state).toBe("confirmed");
  });
  expect(seen).toEqual([0, Number(isOwn)]);
  const [written, ...again] = await notes(shop);
  expect(again).toEqual([]);
  expect(written.position).toBeGreaterThan((await other.level()).decidedAt);
  await expectWhole(shop);
});

test("work that is overtaken every time is at last done under the lock", async () => {
  const shop = await newProject();
  await shop.send(verified(1));
  let plans = 0;
  await commitBounded(shop.db, async (open) => {
    open.charge(TOO_MUCH);
    await note(open, shop);
    if (++plans <= 3) await shop.act("autonomy.cap", await shop.level(), { level: plans });
  });
  expect([plans, (await notes(shop)).length]).toEqual([4, 1]);
});

test("an agent is answered in the middle of a bulk commit, from what held before it, and the record follows", async () => {
  const shop = await newProject();
  await shop.send(verified(10));
  const { admit } = apiOf(shop, "agent");
  const answers = await commitBounded(
    shop.db,
    async (open) => {
      await receiveIn(
        open,
        prepare(ADMIN, stamped([attempt("bad", { critical: true })], shop.key, shop.now())),
      );
      return [await admit(2), await admit(2, { model: "new" }), await admit(5), await admit(5)];
    },
    true,
  );
  expect(answers.map(({ decision }) => decision)).toEqual(["allow", "allow", "deny", "deny"]);
  await expect.poll(() => shop.entries("admission")).toMatchObject([{ body: { level: 5, ceiling: 2 } }]);
  const [{ occurredAt, position }] = await shop.entries("admission");
  expect(occurredAt).toBeLessThan(position);
  expect((await admit(2)).decision).toBe("deny");
});

test("a question that began just before a bulk commit does not wait for its end", async () => {
  const { db } = await newProject();
  const question = borrowing(db, async () => {
    await db.queries.execute(sql`select 1`);
    return db.queries.execute(sql`select 2 as answer`);
  });
  expect(await commitBounded(db, () => question, true)).toMatchObject([{ answer: 2 }]);
});
