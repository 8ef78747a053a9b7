import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { statSync, watch } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createStore } from "@/test/database";
import { createLoad, expectOutage, health, PATIENTLY } from "@/test/load";
import type { Store } from "@/test/templates";
import { startWorkbench, type Workbench } from "@/test/workbench";

const KILLS = { database: 4, server: 2 };

// One database takes every fault in turn, since each start costs seconds.
let store: Store;
let workbench: Workbench;
const load = createLoad();

beforeAll(async () => {
  store = await createStore();
  workbench = await startWorkbench(store);
});
afterAll(async () => {
  await workbench.stop();
  await store.remove();
});

function databasePid() {
  return Number(execFileSync("pgrep", ["-P", `${workbench.pid}`, "-f", "host.mjs"], { encoding: "utf8" }));
}

/** Kills as a commit reaches the write-ahead log. `cut` says that a request under way was never acknowledged. */
async function killInWrite(pid: number) {
  const { failures } = await load.start(workbench.client);
  const log = watch(join(store.dataDir, "database", "pg_wal"));
  await once(log, "change");
  const underWay = load.inFlight();
  process.kill(pid, "SIGKILL");
  log.close();
  return { failures: await failures, cut: underWay.some(({ outcome }) => outcome !== "acknowledged") };
}

/** The log lies further into its file than this, so no commit can be written. */
function limitFileSize(...pids: number[]) {
  for (const pid of pids) execFileSync("prlimit", ["--pid", `${pid}`, "--fsize=4096"]);
}

const comesBack = () => expect.poll(() => health(workbench), PATIENTLY).toBe(200);

test("the database's process is killed in the middle of writes: requests get 503, it comes back, and nothing is lost", async () => {
  for (let cuts = 0; cuts < KILLS.database; ) {
    const { failures, cut } = await killInWrite(databasePid());
    expectOutage(failures);
    await comesBack();
    if (cut) cuts++;
  }
  expect(workbench.output.stderr).toContain("stopped (its process ended with SIGKILL), and is being started");
  await load.expectNothingLost(workbench.client);
}, 300_000);

test("the server is killed in the middle of writes: every acknowledged record is there, and the chain verifies", async () => {
  const { token } = workbench;
  for (let cuts = 0; cuts < KILLS.server; ) {
    const { cut } = await killInWrite(workbench.pid);
    await workbench.exited;
    workbench = await startWorkbench(store);
    if (cut) cuts++;
  }
  await load.expectNothingLost(workbench.client);
  // The commands on this machine go on with the credential that they had.
  expect(workbench.token).toBe(token);
  expect(statSync(join(store.dataDir, "credential.json")).mode & 0o777).toBe(0o600);
});

/**
 * A table that cannot grow fails only its request, and the log that cannot be written stops the database.
 * Either may come first. A read of the present instant moves the ledger's head, which needs only the log.
 */
function writeLogUntil(said: RegExp) {
  const write = async () => {
    await workbench.client.list("policies", { at: new Date().toISOString() }).catch(() => {});
    return workbench.output.stderr;
  };
  return expect.poll(write).toMatch(said);
}

test.runIf(process.platform === "linux")(
  "a write that fails is refused; the database comes back if it can, and else the server exits and says why",
  async () => {
    const passing = await load.start(workbench.client);
    limitFileSize(databasePid());
    expectOutage(await passing.failures);
    await writeLogUntil(/stopped \(could not write .*File too large\)/);
    await comesBack();

    // Each new process of the database now inherits the limit.
    const lasting = await load.start(workbench.client);
    limitFileSize(workbench.pid, databasePid());
    expectOutage(await lasting.failures);
    await writeLogUntil(/did not open again/);
    const { status, stderr } = await workbench.finished;
    expect(status).toBe(1);
    expect(stderr.trim().split("\n").at(-1)).toMatch(
      /^error: The database in .* did not open again \(could not write .*\)\. Check that its disk has room/,
    );

    workbench = await startWorkbench(store);
    await load.expectNothingLost(workbench.client);
    expect(await workbench.stop("SIGINT")).toMatchObject({ status: 0, stderr: "" });
  },
);
