import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { openDatabase } from "@/db/open";
import { DAY, formatTime } from "@/server/lib/time";
import { LISTS } from "@/server/reporting/lists";
import type { Json } from "@/test/api";
import { ewb, folderWith } from "@/test/command";
import { useWorkbench } from "@/test/database";
import { behindTrigger } from "@/test/ledger";
import { findPostgres, startCluster } from "@/test/postgres";
import { cookieOf } from "@/test/session";
import { copyTemplate } from "@/test/templates";
import { startWorkbench } from "@/test/workbench";

// Without a worker, so that nothing is recorded between a reply and its comparison.
const demo = useWorkbench({ args: ["--demo", "--no-worker"] });
const folder = folderWith();
const run = (...args: string[]) => demo().ewb(args, { cwd: folder });
const cleanUps: (() => Promise<unknown>)[] = [];

afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

async function emptyServerDatabase() {
  const given = process.env.TEST_DATABASE_URL;
  const server = given ? { url: given, stop: async () => {} } : await startCluster(findPostgres()!);
  cleanUps.push(server.stop);
  const store = await copyTemplate({ serverUrl: server.url, name: "" }, { migrated: false });
  cleanUps.push(store.remove);
  return store;
}

test("an export to a file named .csv is CSV, unless a format is given", async () => {
  await run("export", "cohorts", "-o", "named.CSV");
  await run("export", "cohorts", "-o", "given.csv", "--format", "json");
  expect(readFileSync(join(folder, "named.CSV"), "utf8")).toMatch(/^id,project,/);
  expect(JSON.parse(readFileSync(join(folder, "given.csv"), "utf8")).list).toBe("cohorts");
});

test("an auditor exports, and verifies with no server; a changed file fails with its line", async () => {
  writeFileSync(join(folder, "key.pem"), (await run("export", "--public-key")).stdout);
  const at = formatTime(Date.now() * 1000 - 7 * DAY);
  await run("export", "--format", "audit", "--at", at, "-o", "older.ndjson");
  const { stdout: text } = await run("export", "--format", "audit");
  const verify = (input: string) =>
    ewb(["verify", "-", "--public-key", "key.pem", "--extends", "older.ndjson"], { cwd: folder, input });

  expect(await verify(text)).toMatchObject({
    status: 0,
    stderr: "",
    stdout: expect.stringMatching(/^Verified: sample.*Extends/s),
  });
  expect(await verify(text.replace('"result":"failed"', '"result":"passed"'))).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/Line \d+: The body of entry \d+ does not match its digest/),
  });
  expect((await ewb(["verify", "missing.ndjson"])).status).toBe(2);
});

test("a list is exported page by page from one snapshot", async () => {
  const first = await run("export", "cohorts", "--limit", "2");
  const rest = await run("export", "cohorts", "--cursor", first.stderr.trim().split(" ").at(-1)!);
  const items = [first, rest].flatMap(({ stdout }) => JSON.parse(stdout).items);
  expect(items.map(({ id }) => id)).toEqual((await demo().client.list("cohorts")).items.map(({ id }) => id));
  expect(await run("export", "nothing", "-o", "none.json")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("list must be one of"),
  });
  expect(existsSync(join(folder, "none.json"))).toBe(false);
});

test("a record is retracted only when a reason is given", async () => {
  const { items } = await demo().client.list("activity", { state: "attempt", q: "docs-301" });
  const retract = async (...args: string[]) => (await run("retract", items[0]!.id, ...args)).stdout;
  expect(await retract()).toMatch(/^This would retract 1 attempt.*docs-agent.*Nothing was changed/s);
  expect(await retract("--reason", "A test")).toMatch(/^Retracted 1 attempt/);
  expect(await run("retract", items[0]!.id)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("already so"),
  });
});

test.skipIf(!process.env.TEST_DATABASE_URL && !findPostgres())(
  "a backup of the embedded demo, restored into a server, gives the same replies now and in the past",
  async () => {
    const { client } = demo();
    const { token } = await client.createToken({ name: "Reader", role: "operator", projects: ["sample"] });
    const get = async (url: string, path: string): Promise<Json> => {
      const response = await fetch(`${url}/api/v1${path}`, { headers: { authorization: `Bearer ${token}` } });
      expect(response.status, path).toBe(200);
      return response.json();
    };
    const { snapshot, nextCursor } = await get(demo().url, "/activity?limit=5");
    const past = [1, 12].map((days) => `at=${formatTime(Date.now() * 1000 - days * DAY)}`);
    const paths = [`/activity?cursor=${nextCursor}`, "/export/key", "/retention"];
    for (const moment of [`at=${snapshot.watermark}&asOf=${snapshot.asOf}`, ...past]) {
      for (const { name } of LISTS) {
        const list = `/${name}?${moment}&limit=200`;
        const { items } = await get(demo().url, list);
        paths.push(list, ...items.slice(0, 2).map(({ id }: Json) => `/${name}/${id}?${moment}`));
      }
    }
    const replies = async (url: string) => {
      const found: Json = {};
      for (const path of paths) found[path] = await get(url, path);
      // A goal's next run moves with the clock.
      for (const { name } of LISTS)
        found[name] = (await get(url, `/${name}`)).items.map(({ nextRun: _, ...item }: Json) => item);
      return found;
    };
    const original = await replies(demo().url);
    const link = new URL(await client.createSignInLink("admin"));

    expect(await run("backup", "demo.gz")).toMatchObject({ status: 0 });
    expect(await run("backup", "demo.gz")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--force"),
    });
    writeFileSync(join(folder, "older.gz"), "older");
    expect(await run("backup", "older.gz", "--force")).toMatchObject({ status: 0 });
    expect(statSync(join(folder, "older.gz")).size).toBeGreaterThan(1000);
    const file = join(folder, "demo.gz");
    expect(statSync(file).mode & 0o777).toBe(0o600);
    const store = await emptyServerDatabase();
    const onServer = (...args: string[]) => ewb(args, { cwd: folder, env: { DATABASE_URL: store.url } });
    writeFileSync(join(folder, "cut.gz"), readFileSync(file).subarray(0, -100));
    expect(await onServer("restore", "cut.gz")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("damaged"),
    });
    expect(await onServer("restore", file)).toMatchObject({ status: 0 });
    expect(await onServer("restore", file)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("not empty"),
    });
    expect(await onServer("rebuild")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Rebuilt sample"),
    });

    const restored = await startWorkbench(store, { args: ["--no-worker"], env: { EWB_LOG_LEVEL: "info" } });
    cleanUps.push(restored.stop);
    expect(await replies(restored.url)).toEqual(original);

    const cookie = await cookieOf(restored.url + link.pathname + link.search);
    const [cohort] = original[`/cohorts?${past[1]}&limit=200`].items;
    const page = await fetch(`${restored.url}/autonomy/${cohort.id}?${past[1]}`, {
      headers: { cookie },
      redirect: "manual",
    });
    expect([page.status, await page.text()]).toEqual([
      200,
      expect.stringMatching(`id="pane-title"[^>]*>${cohort.cohort.agent}`),
    ]);

    const metrics = await restored.client.send("GET", "/metrics");
    expect(metrics.text).toMatch(
      /^ewb_http_request_duration_seconds_count\{area="api",method="GET",status="200"\} \d+$/m,
    );
    const log = restored.output.stderr
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
    expect(log).toContainEqual(expect.objectContaining({ level: "info", path: link.pathname }));
    for (const secret of [token, link.searchParams.get("token")])
      expect(restored.output.stderr).not.toContain(secret);

    expect(await restored.ewb(["doctor"])).toMatchObject({ status: 0 });
    const database = await openDatabase(store);
    await behindTrigger(
      database,
      sql`update entries set occurred_at = 1 where project = 'sample' and seq = 40`,
    ).finally(database.close);
    expect(await restored.ewb(["doctor"])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/failed +chain +sample +Entry 40 does not match its hash/),
    });
  },
);
