import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import postgres from "postgres";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Client } from "@/client";
import { folderWith } from "@/test/command";
import { inShop, PATIENTLY } from "@/test/load";
import { listen } from "@/test/loopback";
import { findPostgres, startCluster } from "@/test/postgres";
import { COHORT, goal, proof, verified } from "@/test/records";
import { createRepository } from "@/test/repository";
import { goalFile } from "@/test/runner";
import { cookieOf } from "@/test/session";
import { startWorkbench, type Workbench } from "@/test/workbench";
import { startWorker, type Worker } from "@/test/worker";

const programs = findPostgres();

describe.skipIf(!programs)("two web processes and two workers on one database", () => {
  let cluster: Awaited<ReturnType<typeof startCluster>>;
  let sql: postgres.Sql;
  let a: Workbench;
  let b: Workbench;
  let workers: Worker[] = [];

  beforeAll(async () => {
    cluster = await startCluster(programs!);
    const { url } = cluster;
    sql = postgres(url, { max: 1 });
    const serve = () => startWorkbench({ url, dataDir: folderWith() }, { args: ["--no-worker"] });
    [a, b, ...workers] = await Promise.all([serve(), serve(), startWorker(url), startWorker(url)]);
  });
  afterAll(async () => {
    await Promise.all([a, b, ...workers].map((each) => each?.stop()));
    await sql.end();
    await cluster.stop();
  });

  const act = (client: Client, action, { id, revision }, fields = {}) =>
    client.act({ requestId: randomUUID(), action, subject: id, expectedRevision: revision, ...fields });
  const entries = (project: string, type: string) =>
    sql`select subject, body from entries where project = ${project} and type = ${type} order by seq`;
  const queueIsDone = () =>
    expect.poll(() => sql`select from jobs where state <> 'done'`, PATIENTLY).toHaveLength(0);

  /** A project with one goal. Each run writes its worker's pid as a line, then does `rest`. */
  async function withGoal(project: string, rest: string, fields = {}) {
    const log = join(folderWith({ runs: "" }), "runs");
    const repository = createRepository();
    const command = ["sh", "-c", `echo $PPID >> "$0"; ${rest}`, log];
    repository.commit("Start", goalFile({ command, ...fields }));
    await a.client.createProject({ key: project });
    await a.client.addRepository({ project, resource: "api", path: repository.path, branch: "main" });
    const row = async () => (await b.client.list("proofs", { project })).items[0];
    await expect.poll(row, PATIENTLY).toBeDefined();
    return { row, runs: () => readFileSync(log, "utf8").split("\n").filter(Boolean).map(Number) };
  }

  test("all four start at once on an empty database, migrate it once, and make one admin", async () => {
    expect((await b.client.listUsers()).map(({ login }) => login)).toEqual(["admin"]);
    expect(await sql`select from head`).toHaveLength(1);
    expect([a.output.stderr, b.output.stderr]).toEqual(["", ""]);
  });

  test("a link from one signs in on the other, once, and the session holds on both", async () => {
    const signIn = ({ url }) => cookieOf(a.signInLink.replace(a.url, url));
    const open = async ({ url }, cookie) =>
      (await fetch(`${url}/attention`, { headers: { cookie }, redirect: "manual" })).status;
    const cookie = await signIn(b);
    expect([await open(a, cookie), await open(b, cookie)]).toEqual([200, 200]);
    expect(await open(a, await signIn(a))).toBe(307);
  });

  test("a cursor from one goes on at the other, in the same snapshot", async () => {
    await a.client.sendEvidence(inShop(verified(12)));
    const whole = await a.client.list("verifications");
    const [onA, onB] = [a, b].map(({ url }) => new Client({ url, token: a.token }));
    const first = await onA.list("verifications", { limit: 5 });
    await onB.sendEvidence(inShop(verified(3)));
    const second = await onB.list("verifications", { limit: 5, cursor: first.nextCursor });
    const third = await onA.list("verifications", { limit: 5, cursor: second.nextCursor });
    const ids = (...pages) => pages.flatMap(({ items }) => items.map(({ id }) => id));
    expect(ids(first, second, third)).toEqual(ids(whole));
    expect(ids(whole)).toHaveLength(12);
  });

  test("a revoke through one is felt by the next admission on the other, of a cohort and of a token", async () => {
    await a.client.sendEvidence(inShop(verified(10)));
    const { id, token } = await a.client.createToken({ name: "ci", role: "verifier", projects: ["shop"] });
    const ask = () =>
      new Client({ url: b.url, token }).admission({ project: "shop", cohort: COHORT, level: 2 });
    expect((await ask()).decision).toBe("allow");

    const [cohort] = (await a.client.list("cohorts", { project: "shop" })).items;
    expect((await act(a.client, "autonomy.revoke", cohort, { reason: "A drill" })).state).toBe("confirmed");
    expect((await ask()).decision).toBe("deny");

    await a.client.revokeToken(id);
    await expect(ask()).rejects.toMatchObject({ status: 401 });
  });

  test("both workers take jobs, and each job is done once", async () => {
    const received: string[] = [];
    const waiting: (() => void)[] = [];
    // A worker sends one message at a time, so the first is answered only when the other worker has joined in.
    const receiver = await listen(({ headers }, response) => {
      received.push(headers["webhook-id"]);
      waiting.push(() => response.writeHead(204).end());
      if (received.length > 1) for (const answer of waiting.splice(0)) answer();
    });
    const own = { project: "alerts" };
    await a.client.createProject({ key: "alerts" });
    await a.client.addWebhook({ ...own, url: receiver.url });
    const keys = Array.from({ length: 20 }, (_, n) => `goal-${n}`);
    await b.client.sendEvidence(inShop(keys.map((key) => [goal(key, own), proof(key, null, "failed", own)])));

    await expect.poll(() => new Set(received).size, PATIENTLY).toBe(keys.length);
    await queueIsDone();
    expect(received).toHaveLength(keys.length);
    expect(await entries("alerts", "notification.tried")).toHaveLength(keys.length);
  });

  test("a mission folder is read once, and one that cannot be read says why", async () => {
    await a.client.createProject({ key: "plans" });
    const good = folderWith({ ".guild/runs/run-20260101-090000/run.yaml": "status: open" });
    for (const path of [good, folderWith()]) await a.client.addFolder({ project: "plans", path });
    const read = async () => (await b.client.listFolders()).filter(({ readAt }) => readAt);
    await expect.poll(read, PATIENTLY).toHaveLength(2);

    expect((await read()).flatMap(({ problem }) => problem ?? [])).toEqual([
      expect.stringContaining("holds no mission"),
    ]);
    expect(await entries("plans", "mission")).toHaveLength(1);
  });

  test("each occurrence of a schedule runs once", async () => {
    const { row, runs } = await withGoal("often", "true", { cadence: "* * * * * *" });
    await expect.poll(() => runs().length, PATIENTLY).toBeGreaterThanOrEqual(3);
    // A run may change the goal's revision in between.
    const disable = async () =>
      (await act(a.client, "goal.disable", await row(), { reason: "Enough" })).state;
    await expect.poll(disable, PATIENTLY).toBe("confirmed");
    await queueIsDone();

    const fired = (await entries("often", "schedule.fired")).map(({ body }) => body.occurrence);
    expect(new Set(fired).size).toBe(fired.length);
    // The last occurrence does not run if the goal was disabled first.
    expect([fired.length - 1, fired.length]).toContain(runs().length);
    expect(await entries("often", "proof")).toHaveLength(runs().length);
  });

  test("a job whose worker is killed is not run again; the other worker records its end, and goes on", async () => {
    const { row, runs } = await withGoal("slow", '[ "$(wc -l < "$0")" -gt 1 ] || exec sleep 600');
    await act(a.client, "proof.request", await row());
    await expect.poll(runs, PATIENTLY).toHaveLength(1);
    const [victim, survivor] = workers[0].pid === runs()[0] ? workers : workers.toReversed();
    await victim.stop("SIGKILL");
    // Stands in for the minute that a lease lasts.
    await sql`update jobs set due_at = 0 where state = 'running'`;
    await queueIsDone();
    await act(b.client, "proof.request", await row());
    await expect.poll(async () => (await row()).state, PATIENTLY).toBe("passed");

    expect((await entries("slow", "proof")).map(({ body }) => body.result)).toEqual([
      "runner_failure",
      "passed",
    ]);
    expect(runs()).toEqual([victim.pid, survivor.pid]);
  });
});
