import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { cohorts } from "@/db/schema/reliability";
import { attempts } from "@/db/schema/verification";
import { verifyAudit } from "@/server/audit/verify";
import { RECORD_TYPES } from "@/server/contract/records/record";
import { chainHash } from "@/server/ledger/chain";
import { DAY } from "@/server/lib/time";
import { LISTS } from "@/server/reporting/lists";
import { seedSample } from "@/server/sample";
import { apiOf, type Json } from "@/test/api";
import { behindTrigger, eventfulHistory, stateOf } from "@/test/ledger";
import { type TestProject, useProjects } from "@/test/project";
import { attempt, unverified, verified } from "@/test/records";
import { furnish } from "@/test/tour";
import { COMPARED_ROWS_MAX, firstDifference } from "./difference";
import { headPosition, refold, withShadow } from "./refold";

const newProject = useProjects();

const rebuild = async (shop: TestProject) =>
  (await apiOf(shop, "admin").post(`/projects/${shop.key}/rebuild`, {})).body;

async function failures(shop: TestProject, project = shop.key) {
  const { items } = (await apiOf(shop, "admin").post(`/doctor?project=${project}`, {})).body;
  return Object.fromEntries(
    items.flatMap(({ state, name, detail }: Json) => (state === "failed" ? [[name, detail]] : [])),
  );
}

test("a rebuild gives the same rows at every position, adds no entry, and leaves other projects alone", async () => {
  const [shop, other] = [await newProject(), await newProject()];
  await furnish(other);
  await eventfulHistory(shop, 3);
  const [state, others, ledger] = [
    await stateOf(shop.db, shop.key),
    await stateOf(shop.db, other.key),
    await shop.entries(),
  ];
  await shop.db.queries.execute(sql`update cohorts set critical_events = 99 where project = ${shop.key}`);
  await shop.db.queries.execute(sql`delete from findings where project = ${shop.key}`);
  expect(await failures(shop)).toEqual({
    state: expect.stringMatching(/In cohorts, .* differs from a fresh fold in critical_events/),
  });

  expect(await rebuild(shop)).toEqual({ project: shop.key, entries: ledger.length, error: null });
  expect(await stateOf(shop.db, shop.key)).toEqual(state);
  expect(await stateOf(shop.db, other.key)).toEqual(others);
  expect(await shop.entries()).toEqual(ledger);
});

test("evidence that arrives during a rebuild is in its result", async () => {
  const shop = await newProject();
  for (let count = 0; count < 8; count++) await shop.send(verified(1));
  const sending = (async () => {
    for (let count = 0; count < 8; count++) await shop.send(verified(1));
  })();
  await Promise.all([rebuild(shop), sending]);
  expect((await shop.cohort()).allTime.passed).toBe(16);
  expect(await failures(shop)).toEqual({});
});

test("requests are answered in the middle of a fresh fold, from the real state", async () => {
  const shop = await newProject();
  await shop.send(verified(10));
  const midway = await withShadow(shop.db, async ({ tx }) => {
    const fresh = await tx.$count(cohorts);
    await shop.send(verified(1));
    return [fresh, (await shop.admit(2)).decision, (await shop.cohort()).allTime.passed];
  });
  expect(midway).toEqual([0, "allow", 11]);
});

test("the doctor finds no fault in what arrives while it runs, or beside another doctor and a rebuild", async () => {
  const shop = await newProject();
  await shop.send(verified(1));
  const difference = await withShadow(shop.db, async (shadow) => {
    const watermark = await headPosition(shadow.tx);
    await shop.send(verified(1));
    await refold({ tx: shadow.tx, project: shop.key, watermark });
    await shop.send(verified(1));
    return firstDifference(shadow, shop.key, watermark);
  });
  expect(difference).toBeNull();
  expect((await shop.cohort()).allTime.passed).toBeGreaterThan(1);
  const results = await Promise.all([failures(shop), failures(shop), rebuild(shop)]);
  expect(results).toEqual([{}, {}, expect.objectContaining({ error: null })]);
});

test("the doctor finds a row at either end of a long table, and one from the future", async () => {
  const shop = await newProject();
  await shop.send(unverified(COMPARED_ROWS_MAX + 1));
  const ids = (await shop.rows(attempts)).map(({ id }) => id);
  for (const [change, id] of [
    [sql`revision = 99`, ids.at(-1)],
    [sql`valid_to = 9e15`, ids.at(-2)],
    [sql`valid_from = 9e15`, ids[0]],
  ]) {
    await shop.db.queries.execute(sql`update attempts set ${change} where id = ${id}`);
    expect((await failures(shop)).state).toContain(`In attempts, the row ${id}`);
  }
});

test("a failed rebuild leaves the last good state, marked in replies, exports and the status, until one succeeds", async () => {
  const shop = await newProject();
  await furnish(shop);
  const { queries } = shop.db;
  // Sound state is not replaced.
  await queries.execute(sql`update outcomes set tries = 9 where project = ${shop.key}`);
  const state = await stateOf(shop.db, shop.key);
  // It strikes late, when other tables have already been replaced.
  await queries.execute(
    sql`create trigger fault before insert on outcomes for each row execute function refuse_change()`,
  );
  const { error } = await rebuild(shop).finally(() => queries.execute(sql`drop trigger fault on outcomes`));
  expect(error).toMatch(/INSERT is refused/);
  expect(await stateOf(shop.db, shop.key)).toEqual(state);

  const api = apiOf(shop, "viewer");
  const mark = {
    name: "state",
    state: "stale",
    project: shop.key,
    watermark: null,
    notes: [expect.stringContaining(error)],
  };
  for (const path of ["/cohorts", "/export"])
    expect((await api.read(path)).snapshot.sources).toContainEqual(mark);
  expect(await api.read("/export?format=csv")).toContain(`${shop.key}/state: stale`);
  expect(await api.read("/export?format=audit")).toContain('"name":"state","state":"stale"');
  expect(await api.items("/status")).toMatchObject([
    { kind: "ledger", state: "current", version: 2 },
    { kind: "projection", state: "stale", error: expect.stringContaining(error) },
    { kind: "sweep" },
    { kind: "source", state: "partial" },
  ]);

  await rebuild(shop);
  expect((await api.read("/cohorts")).snapshot.sources.map(({ name }: Json) => name)).not.toContain("state");
});

test("while the state is marked stale, a revoke still shows at once and nothing suggests authority", async () => {
  const shop = await newProject();
  await shop.send(verified(10));
  expect(await shop.admit(2)).toMatchObject({ decision: "allow" });
  await shop.db.queries.execute(
    sql`update projects set rebuild_error = 'The disk is full.' where key = ${shop.key}`,
  );
  await shop.send(attempt("bad", { critical: true }));

  const api = apiOf(shop);
  const revoked = { autonomy: { earned: 0, ceiling: 0, revoked: true } };
  for (const path of ["/cohorts", "/export"]) expect(await api.items(path)).toMatchObject([revoked]);
  const { item } = await api.read(`/cohorts/${shop.cohortId()}`);
  expect([item.trend.at(-1).level, item.moves.at(-1).level]).toEqual([0, 0]);
  expect(await api.items("/attention")).toMatchObject([{ status: "revoked" }]);
  expect(await shop.admit(1)).toMatchObject({ decision: "deny" });
});

test("a cohort of an older state version is marked until it is rebuilt", async () => {
  const shop = await newProject();
  await shop.send(verified(1));
  await shop.db.queries.execute(sql`update projects set state_version = 0 where key = ${shop.key}`);
  const [old] = await apiOf(shop).items("/cohorts");
  expect([old.outdated, old.reasons[0].code]).toEqual([true, "state_outdated"]);
  expect(await failures(shop)).toEqual({ state: expect.stringMatching(/version 0/) });
  await rebuild(shop);
  expect(await apiOf(shop).items("/cohorts")).toMatchObject([{ outdated: false }]);
});

test("a rebuild refuses an entry from a newer release", async () => {
  const shop = await newProject();
  const [before, last] = (await shop.entries()).slice(-2);
  const hash = chainHash(before!.hash, { ...last!, schemaVersion: 3 });
  await behindTrigger(
    shop.db,
    sql`update entries set schema_version = 3, hash = ${hash} where id = ${last!.id}`,
  );
  expect((await rebuild(shop)).error).toMatch(/schema version 3, and this release reads up to 2/);
});

test.each([
  [`update entries set body = jsonb_set(body, '{result}', '"failed"')`, /body of entry \d+ does not match/],
  [`update entries set sender = jsonb_set(sender, '{role}', '"admin"')`, /does not match its hash/],
  ["update entries set occurred_at = occurred_at - 1", /does not match its hash/],
  ["delete from entries", /stands where entry \d+ should/],
])("the doctor finds what is done behind the trigger: %s", async (statement, named) => {
  const shop = await newProject();
  await shop.send(verified(1));
  expect(await failures(shop)).toEqual({});
  await behindTrigger(shop.db, sql`${sql.raw(statement)} where project = ${shop.key} and type = 'attempt'`);
  expect((await failures(shop)).chain).toMatch(named);
  expect((await rebuild(shop)).error).toMatch(named);
});

test("the doctor finds a dropped last entry, a changed payload and a disabled trigger", async () => {
  const shop = await newProject();
  await shop.send(attempt("a1", { payload: "A log", critical: true }));
  await behindTrigger(shop.db, sql`delete from entries where id = ${(await shop.entries()).at(-1)!.id}`);
  await shop.db.queries.execute(sql`update payloads set text = 'Another' where project = ${shop.key}`);
  await shop.db.queries.execute(sql`alter table entries disable trigger entries_append_only`);
  const found = await failures(shop);
  await shop.db.queries.execute(sql`alter table entries enable trigger entries_append_only`);
  expect(Object.keys(found)).toEqual(["trigger", "payloads", "state"]);
});

test("the sample passes the doctor and verifies, also after a record of each type is retracted", async () => {
  const shop = await newProject();
  shop.pass(60 * DAY);
  await seedSample(shop.db);
  const admin = apiOf(shop, "admin");
  for (const type of RECORD_TYPES) {
    for (const record of await admin.items(`/activity?project=sample&state=${type}&limit=1`))
      expect((await admin.act("evidence.retract", record)).body.state, type).toBe("confirmed");
  }
  for (const { name } of LISTS) await admin.read(`/${name}?project=sample`);
  expect(await failures(shop, "sample")).toEqual({});
  const audit = await admin.read("/export?format=audit&project=sample");
  expect((await verifyAudit(audit.split("\n"))).decisions).toBeGreaterThan(10);
  expect(await admin.items("/retention?project=sample")).toMatchObject([{ expired: 1 }]);
  expect(await admin.items("/verifications?project=sample&q=dry-run")).toMatchObject([{ retracted: true }]);
});

test("only an admin rebuilds, examines, backs up, sets retention or reads metrics", async () => {
  const shop = await newProject();
  const api = apiOf(shop);
  const replies = [
    ...(await Promise.all(
      [`/projects/${shop.key}/rebuild`, "/doctor", "/backup"].map((path) => api.post(path, {})),
    )),
    await api.request("PUT", `/projects/${shop.key}/retention`, { payloadDays: 1 }),
    await api.get("/metrics"),
  ];
  expect(replies.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403]);
});

test("metrics count what needs attention, and keep a source's name inside its label", async () => {
  const shop = await newProject();
  await shop.send(attempt("bad", { critical: true }), {
    type: "source",
    id: "s",
    name: 'C"I\\\n',
    state: "unavailable",
  });
  const lines = (await apiOf(shop, "admin").read("/metrics")).split("\n");
  expect(lines).toEqual(
    expect.arrayContaining([
      `ewb_ledger_entries_total{project="${shop.key}"} ${(await shop.entries()).length}`,
      `ewb_attention_items{project="${shop.key}",severity="critical"} 1`,
      `ewb_part_current{project="${shop.key}",kind="source",name="C\\"I\\\\\\n"} 0`,
    ]),
  );
});
