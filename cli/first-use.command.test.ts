import { expect, test } from "vitest";
import { cookieOf } from "@/scripts/session.mjs";
import { ewb, folderWith } from "@/test/command";
import { useWorkbench } from "@/test/database";
import { listen } from "@/test/loopback";

const PUBLIC = { AUTH_URL: "https://workbench.example.com" };
const workbench = useWorkbench({ args: ["--no-worker"], env: PUBLIC });
const refusal = (status, text) => ({ status, stdout: "", stderr: expect.stringMatching(text) });

test("without git, a command that needs it says so, and a test report still goes in", async () => {
  const cwd = folderWith({ "junit.xml": '<testsuite><testcase name="adds"/></testsuite>' });
  const run = (...args) => workbench().ewb(args, { cwd, env: { PATH: folderWith() } });
  for (const args of [["init"], ["import", ".", "--format", "git"]])
    expect(await run(...args)).toEqual(refusal(1, /^error: git is not installed.*Install it/));
  expect(await run("import", "junit.xml", "--project", "shop", "--goal", "unit")).toMatchObject({
    status: 0,
  });
  expect(await workbench().ewb(["init"], { cwd })).toEqual(refusal(2, /not in a git repository.*git init/));
});

test("a DATABASE_URL at which nothing answers ends the start with what to check, and without its password", async () => {
  const gone = await listen(() => {});
  await gone.stop();
  const DATABASE_URL = `postgres://ewb:sample-password@${new URL(gone.url).host}/ewb`;
  const started = await ewb(["serve", "--port", "0"], { env: { DATABASE_URL } });
  expect(started).toEqual(refusal(1, /DATABASE_URL.*Check the host and the port/));
  expect(started.stderr).not.toContain("sample-password");
});

test("the start says how to replace a lost link, and both links name the address that people open", async () => {
  const { output, signInLink, url } = workbench();
  await expect.poll(() => output.stdout).toContain("`ewb user link` prints another");
  expect(output.stdout).toMatch(/^Evidence Workbench is running/);
  const link = (await workbench().ewb(["user", "link"], { env: PUBLIC })).stdout.trim();
  for (const each of [signInLink, link]) expect(new URL(each).origin).toBe(PUBLIC.AUTH_URL);

  const open = () => cookieOf(link.replace(PUBLIC.AUTH_URL, url));
  expect([await open(), await open()]).toEqual([expect.stringMatching(/\.session=[^;]/), ""]);
  expect(await workbench().ewb(["user", "link"], { env: { AUTH_URL: "workbench.example.com" } })).toEqual(
    refusal(2, /AUTH_URL must be the address that people open/),
  );
});

test("Ctrl-C says that the data is kept, and a command then says how to start again", async () => {
  expect(await workbench().stop("SIGINT")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Stopped\. The data is kept.*\n$/),
  });
  expect(await workbench().ewb(["status"])).toEqual(refusal(1, /Start the workbench with `ewb serve`/));
});
