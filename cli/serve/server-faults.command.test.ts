import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import postgres from "postgres";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { folderWith } from "@/test/command";
import { createLoad, EVENTUALLY, expectOutage, expectWhole, health, inShop, PATIENTLY } from "@/test/load";
import { listen } from "@/test/loopback";
import { findPostgres, startCluster } from "@/test/postgres";
import { goal, proof } from "@/test/records";
import { createRepository } from "@/test/repository";
import { goalFile } from "@/test/runner";
import { startWorkbench, type Workbench } from "@/test/workbench";
import { startWorker } from "@/test/worker";

const KILLS = { server: 4, worker: 40 };
const programs = findPostgres();

describe.skipIf(!programs)("on a PostgreSQL server with durable commits", () => {
  let cluster: Awaited<ReturnType<typeof startCluster>>;
  let sql: postgres.Sql;
  let workbench: Workbench;
  const load = createLoad();
  const dataDir = folderWith();
  const serve = () => startWorkbench({ url: cluster.url, dataDir }, { args: ["--no-worker"] });

  beforeAll(async () => {
    cluster = await startCluster(programs!, { durable: true });
    sql = postgres(cluster.url, { max: 2 });
    workbench = await serve();
  });
  afterAll(async () => {
    await Promise.all([workbench?.stop(), sql.end()]);
    await cluster.stop();
  });

  /** Holds a commit up as it reaches this table, and kills only once the database shows it half written. */
  function killInCommit(table: string, kill: () => Promise<unknown>, onceHeld = () => {}) {
    const halfWritten = () =>
      sql`select from pg_locks join pg_stat_activity using (pid)
        where relation = ${table}::regclass and not granted and backend_xid is not null`;
    return sql.begin(async (tx) => {
      await tx`lock table ${tx(table)} in share mode`;
      onceHeld();
      await expect.poll(halfWritten, EVENTUALLY).not.toHaveLength(0);
      await kill();
    });
  }

  test("the server is killed in the middle of writes: every acknowledged record is there, and the chain verifies", async () => {
    const tables = ["entries", "attempts", "outcomes", "cohorts"];
    for (let kill = 0; kill < KILLS.server; kill++) {
      const { failures } = await load.start(workbench.client);
      await killInCommit(tables[kill % tables.length], () => workbench.stop("SIGKILL"));
      await failures;
      workbench = await serve();
    }
    await load.expectNothingLost(workbench.client);
  }, 300_000);

  test("a worker is killed as it records a job: each try is on record once, and each job ends", async () => {
    const { client } = workbench;
    const received: string[] = [];
    let beforeAnswer = async () => {};
    const receiver = await listen(async ({ headers }, response) => {
      received.push(headers["webhook-id"]);
      await beforeAnswer();
      response.writeHead(204).end();
    });
    await client.createProject({ key: "alerts" });
    await client.addWebhook({ project: "alerts", url: receiver.url });
    const keys = Array.from({ length: 2 * KILLS.worker }, (_, n) => `goal-${n}`);
    const own = { project: "alerts" };
    await client.sendEvidence(inShop(keys.map((key) => [goal(key, own), proof(key, null, "failed", own)])));

    const tables = ["entries", "deliveries", "jobs"];
    for (let kill = 0; kill < KILLS.worker; kill++) {
      // Each worker records one message, and dies recording the next.
      const second = new Promise<() => void>((arrived) => {
        beforeAnswer = async () => {
          if (received.length % 2 === 0) await new Promise<void>((answer) => arrived(answer));
        };
      });
      const worker = await startWorker(cluster.url);
      await killInCommit(tables[kill % tables.length], () => worker.stop("SIGKILL"), await second);
    }

    beforeAnswer = async () => {};
    // Stands in for the minute that a lease lasts, and then for the pause before another try.
    await sql`update jobs set due_at = 0 where state = 'running'`;
    const last = await startWorker(cluster.url);
    onTestFinished(async () => void (await last.stop()));
    const unfinished = async () => {
      await sql`update jobs set due_at = 0 where state = 'queued'`;
      return sql`select from jobs where state <> 'done'`;
    };
    await expect.poll(unfinished, PATIENTLY).toHaveLength(0);

    const tries =
      await sql`select subject, body->>'state' as state from entries where type = 'notification.tried'`;
    const delivered = tries.filter(({ state }) => state === "delivered").map(({ subject }) => subject);
    expect(delivered).toHaveLength(keys.length);
    expect(delivered.sort()).toEqual([...new Set(received)].sort());
    expect(tries.map(({ subject }) => subject).sort()).toEqual(received.sort());
    await expectWhole(client);
  }, 600_000);

  async function restartUnderLoad(signal: "SIGINT" | "SIGQUIT", meanwhile = async () => {}) {
    const { failures } = await load.start(workbench.client);
    await cluster.halt(signal);
    expectOutage(await failures);
    expect(await health(workbench)).toBe(503);
    await meanwhile();
    await cluster.resume();
    await expect.poll(() => health(workbench), EVENTUALLY).toBe(200);
  }

  test("PostgreSQL restarts, then crashes, under load: requests get 503, nothing is lost, and a run that ended meanwhile is recorded", async () => {
    const { client } = workbench;
    const [note, go] = ["running", "go"].map((name) => join(folderWith(), name));
    const script = 'echo "$PWD" > "$0.new"; mv "$0.new" "$0"; until [ -e "$1" ]; do sleep 0.1; done';
    const repository = createRepository();
    repository.commit("Start", goalFile({ command: ["sh", "-c", script, note, go] }));
    await client.createProject({ key: "runs" });
    await client.addRepository({ project: "runs", resource: "api", path: repository.path, branch: "main" });
    const worker = await startWorker(cluster.url);
    onTestFinished(async () => void (await worker.stop()));

    await restartUnderLoad("SIGINT");
    const row = async () => (await client.list("proofs", { project: "runs" })).items[0];
    await expect.poll(row, PATIENTLY).toBeDefined();
    const { id: subject, revision: expectedRevision } = await row();
    await client.act({ requestId: randomUUID(), action: "proof.request", subject, expectedRevision });
    await expect.poll(() => existsSync(note), EVENTUALLY).toBe(true);

    await restartUnderLoad("SIGQUIT", async () => {
      writeFileSync(go, "");
      const workTree = readFileSync(note, "utf8").trim();
      await expect.poll(() => existsSync(workTree), EVENTUALLY).toBe(false);
    });
    await expect.poll(async () => (await row()).state, PATIENTLY).toBe("passed");
    await load.expectNothingLost(client);
    expect([(await worker.stop()).status, (await workbench.stop("SIGINT")).status]).toEqual([0, 0]);
  });
});
