import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { ewb, folderWith, spawnEwb } from "@/test/command";
import { createStore, isEmbedded } from "@/test/database";
import { isRunning } from "@/test/processes";
import { createShop } from "@/test/shop";
import { startWorkbench } from "@/test/workbench";

const EVENTUALLY = { timeout: 60_000, interval: 200 };

test.runIf(isEmbedded)("a worker of its own needs a database server", async () => {
  expect(await ewb(["worker"])).toMatchObject({ status: 2, stderr: expect.stringContaining("DATABASE_URL") });
});

test.skipIf(isEmbedded).each([
  ["SIGTERM", /interrupted/],
  ["SIGKILL", /lease was lost/],
])(
  "a run whose worker gets %s ends as a runner failure, and leaves no process or work tree",
  async (signal, why) => {
    const store = await createStore();
    const { client, stop } = await startWorkbench(store, { args: ["--no-worker"] });
    const workers = [];
    const startWorker = () => workers.push(spawnEwb(["worker"], { env: { DATABASE_URL: store.url } }));
    onTestFinished(async () => {
      for (const { child } of workers) child.kill();
      await Promise.all([stop(), ...workers.map(({ finished }) => finished)]);
      await store.remove();
    });

    const note = join(folderWith(), "running");
    const command = ["sh", "-c", 'echo "$$ $PWD" > "$0.new"; mv "$0.new" "$0"; exec sleep 600', note];
    const { path } = createShop("shop", { ".evidence/goals/slow.json": { key: "slow", command } });
    await client.createProject({ key: "shop" });
    await client.addRepository({ project: "shop", resource: "shop", path, branch: "main" });
    const goal = async () => (await client.list("proofs")).items[0];
    startWorker();
    await expect.poll(goal, EVENTUALLY).toBeDefined();
    const { id: subject, revision: expectedRevision } = await goal();
    await client.act({ requestId: randomUUID(), action: "proof.request", subject, expectedRevision });
    await expect.poll(() => existsSync(note), EVENTUALLY).toBe(true);
    const [pid, tree] = readFileSync(note, "utf8").trim().split(" ");

    workers[0].child.kill(signal);
    await workers[0].finished;
    // Stands in for the minute that a lease lasts.
    const sql = postgres(store.url);
    await sql`update jobs set due_at = 0 where state = 'running'`;
    await sql.end();
    startWorker();

    await expect.poll(async () => (await goal()).current?.detail ?? "", EVENTUALLY).toMatch(why);
    expect([(await goal()).state, isRunning(pid), existsSync(tree)]).toEqual([
      "runner_failure",
      false,
      false,
    ]);
  },
);
