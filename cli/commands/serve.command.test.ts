import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { VIEWS } from "@/components/frame/views";
import { packagePath } from "@/db/package";
import { ewb, folderWith } from "@/test/command";
import { createStore, isEmbedded } from "@/test/database";
import { COHORT } from "@/test/records";
import { cookieOf } from "@/test/session";
import { startWorkbench } from "@/test/workbench";

const proof = (id) => ({
  type: "proof",
  project: "shop",
  id,
  occurredAt: "2026-03-04T12:00:00Z",
  goal: "unit",
  result: "passed",
});

function addressOf(url) {
  const { host, port } = postgres(url).options;
  return host[0].startsWith("/") ? `${host[0]}/.s.PGSQL.${port[0]}` : `${host[0]}:${port[0]}`;
}

async function newStore(options?) {
  const store = await createStore(options);
  onTestFinished(store.remove);
  return store;
}

async function start(store, options?) {
  const workbench = await startWorkbench(store, options);
  onTestFinished(async () => void (await workbench.stop()));
  return workbench;
}

test("a refreshing, then idle workbench connects to nothing but its database", async () => {
  const log = join(folderWith({ log: "" }), "log");
  const NODE_OPTIONS = `--import=${pathToFileURL(packagePath("test", "log-connections.mjs"))}`;
  const store = await newStore();
  const workbench = await start(store, { env: { NODE_OPTIONS, TEST_CONNECTION_LOG: log } });
  await workbench.client.sendEvidence([proof("p1")]);
  for (const path of ["/", "/signin", "/api/health", "/api/v1/openapi.json", "/api/v1/attention"]) {
    await fetch(workbench.url + path, { headers: { authorization: `Bearer ${workbench.token}` } });
  }
  const cookie = await cookieOf(workbench.signInLink);
  for (const path of [...VIEWS.map(({ view }) => view), "updates?since=2026-01-01T00:00:00Z"]) {
    const page = await fetch(`${workbench.url}/${path}`, { headers: { cookie }, redirect: "manual" });
    expect([page.status, await page.text()], path).toEqual([200, expect.stringMatching(/./)]);
  }
  // Long enough for the worker and the upkeep to come round again.
  await setTimeout(6_000);
  await workbench.stop();

  const targets = new Set(readFileSync(log, "utf8").trim().split("\n"));
  expect([...targets]).toEqual([
    isEmbedded ? expect.stringMatching(/\/ewb-\w+\/socket$/) : addressOf(store.url),
  ]);
});

if (isEmbedded) {
  test("a second start on the same folder is refused, and told where the first one is", async () => {
    const first = await start(await newStore());
    const second = await first.ewb(["serve", "--port", "0"]);
    expect(second.status).toBe(1);
    expect(second.stderr).toContain(`Another workbench is using the data folder ${first.dataDir}`);
    expect(second.stderr).toContain(first.url);
    expect((await first.client.sendEvidence([proof("p1")])).accepted).toBe(1);
  });

  test("a port in use and a wrong setting each end the start with their fix", async () => {
    const other = createServer().listen(0, "127.0.0.1");
    await once(other, "listening");
    onTestFinished(() => void other.close());
    const { port } = other.address();
    const { dataDir } = await newStore();
    const serve = (env) => ewb(["serve"], { env: { EWB_DATA_DIR: dataDir, PORT: `${port}`, ...env } });
    const ending = (status, text) => ({ status, stdout: "", stderr: expect.stringContaining(text) });

    expect(await serve({})).toEqual(ending(1, `Port ${port} is in use`));
    expect(await serve({ PORT: "http" })).toEqual(ending(2, "must be a number from 0 to 65535"));
    expect(await serve({ PORT: "4190" })).toEqual(
      ending(2, "Port 4190 cannot be used. Browsers and fetch refuse"),
    );
    expect(await serve({ AUTH_URL: "https://workbench.test:6000" })).toEqual(
      ending(2, "another with AUTH_URL"),
    );
    expect(await ewb(["status"], { env: { EWB_URL: "http://127.0.0.1:4190", EWB_TOKEN: "ewb_1" } })).toEqual(
      ending(1, "Browsers and fetch refuse that port"),
    );
    expect(await serve({ EWB_ADMIN_TOKEN: "short" })).toEqual(ending(2, "32 characters or more"));
    expect(await serve({ DATABASE_URL: "db:5432" })).toEqual(ending(2, "DATABASE_URL must look like"));
  });
}

test.skipIf(isEmbedded)("a client that goes away cancels its query, and its export", async () => {
  const store = await newStore();
  const { url, token, client } = await start(store, { args: ["--no-worker"] });
  await client.sendEvidence([proof("p")]);
  const sql = postgres(store.url!, { max: 2 });
  onTestFinished(() => sql.end());
  const waiting = async () =>
    (await sql`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`)
      .length;

  await sql.begin(async (tx) => {
    await tx`lock table attempts`;
    for (const path of ["verifications", "export?list=verifications&format=csv"]) {
      const leaving = new AbortController();
      const headers = { authorization: `Bearer ${token}` };
      const asked = fetch(`${url}/api/v1/${path}`, { headers, signal: leaving.signal }).then((reply) =>
        reply.text(),
      );
      await expect.poll(waiting, { timeout: 60_000 }).toBe(1);
      leaving.abort();
      await expect(asked).rejects.toThrow("aborted");
      // Short of the statement timeout, which would end the query too.
      await expect.poll(waiting, { timeout: 10_000 }).toBe(0);
    }
  });
});

test("a start upgrades what release 0.1.0 stored, says so once, and keeps its revoke", async () => {
  const store = await newStore({ migrated: false });
  const env = { EWB_DATA_DIR: store.dataDir, DATABASE_URL: store.url };
  const cwd = folderWith({
    "backup.gz": gzipSync(readFileSync(packagePath("test/fixtures/releases/0.1.0/backup.ndjson"))),
  });
  expect(await ewb(["restore", "backup.gz"], { cwd, env })).toMatchObject({ status: 0 });
  for (const isFirst of [true, false]) {
    const workbench = await startWorkbench(store, { args: ["--no-worker"] });
    const asked = { project: "sample", cohort: { ...COHORT, model: "large" }, level: 1 };
    const answer = await workbench.client.admission(asked);
    const { stderr } = await workbench.stop();
    expect(answer.reasons.map(({ code }) => code)).toContain("revoked");
    expect(stderr.includes("Bringing sample up to date")).toBe(isFirst);
  }
});
