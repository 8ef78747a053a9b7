import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { afterEach, expect, test, vi } from "vitest";
import { isRunning } from "@/test/processes";
import { runProcess } from "./process";

const run = (command, options = {}) =>
  runProcess(command, { cwd: tmpdir(), run: randomUUID(), timeoutMs: 60_000, ...options });
const node = (script, options) => run([process.execPath, "-e", script], options);
const HANG = "setInterval(() => {}, 1000)";
const fork = (detached) => `
  const child = require("child_process").spawn(process.execPath, ["-e", "${HANG}"], { detached: ${detached}, stdio: "inherit" });
  console.log(child.pid);
  child.unref();`;

afterEach(() => vi.unstubAllEnvs());

test("a command's code and output come back, and its arguments are never a shell's", async () => {
  const script = "console.error(process.argv[1]); process.exitCode = 3";
  expect(await run([process.execPath, "-e", script, "$HOME; exit"])).toEqual({
    code: 3,
    fault: null,
    output: "$HOME; exit\n",
  });
});

test("the workbench's secrets are not in the environment", async () => {
  for (const name of ["EWB_TOKEN", "EWB_ADMIN_TOKEN", "DATABASE_URL", "AUTH_SECRET", "GITHUB_TOKEN"])
    vi.stubEnv(name, "hidden-value");
  vi.stubEnv("JAVA_HOME", "kept-value");
  const { output } = await node(
    "console.log(Object.values(process.env).filter((value) => value.endsWith('-value')).join())",
  );
  expect(output).toBe("kept-value\n");
});

test.each([
  [["no-such-command"], /no-such-command was not found/],
  [[tmpdir()], /could not start \(EACCES\)/],
  [["sh", "-c", "no-such-command"], /not found or could not start \(exit 127\)/],
  [["sh", "-c", "kill -9 $$"], /killed by SIGKILL/],
])("%j is a fault", async (command, fault) => {
  expect((await run(command)).fault).toMatch(fault);
});

test("a hang ends at the time limit, even when it ignores SIGTERM", async () => {
  expect((await node(`process.on("SIGTERM", () => {}); ${HANG}`, { timeoutMs: 300 })).fault).toMatch(
    /time limit of 0.3 s/,
  );
});

test("a flood is stopped, and only its two ends are kept", async () => {
  const { fault, output } = await run(["sh", "-c", "echo first; yes"]);
  expect(fault).toMatch(/over 64 MiB/);
  expect(output).toMatch(/^first\n[y\n]+\[\d+ bytes left out\]\n[y\n]+$/);
  expect(output.length).toBeLessThan(1024 * 1024);
});

test.each(process.platform === "linux" ? [false, true] : [false])(
  "a fork (own session: %s) is a fault, and is killed",
  async (detached) => {
    const { fault, output } = await node(fork(detached));
    expect(fault).toMatch(/left processes running/);
    expect(output).toMatch(/^\d+\n$/);
    expect(isRunning(output)).toBe(false);
  },
);

test("an interruption ends the run", async () => {
  expect((await node(HANG, { signal: AbortSignal.timeout(50) })).fault).toMatch(/interrupted/);
});
