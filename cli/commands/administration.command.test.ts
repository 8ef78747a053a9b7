import { once } from "node:events";
import { createServer } from "node:http";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { ewb, folderWith } from "@/test/command";
import { useWorkbench } from "@/test/database";
import { COHORT, stamped, verified } from "@/test/records";
import { cookieOf } from "@/test/session";

const workbench = useWorkbench();
const run = (line, options?) => workbench().ewb(line.split(" "), options);
const refusal = (status, text) => ({ status, stdout: "", stderr: expect.stringContaining(text) });

async function json(line, options?) {
  const { status, stdout, stderr } = await run(`${line} --json`, options);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

beforeAll(() => workbench().client.createProject({ key: "shop" }));

test("a project is created once, and can be restricted", async () => {
  await json("project create Bank");
  expect(await run("project create bank")).toEqual(refusal(2, "exists already"));
  await json("project classify bank restricted");
  expect((await run("project")).stdout).toMatch(/^bank +restricted/m);
});

test("a token works from elsewhere within its role, until it is revoked", async () => {
  const { stdout, stderr } = await run("token create ci --role viewer --project shop");
  const elsewhere = { env: { EWB_URL: workbench().url, EWB_TOKEN: stdout } };
  expect((await ewb(["status"], elsewhere)).stdout).toContain("Nothing needs attention");
  expect((await ewb(["token", "list"], elsewhere)).status).toBe(1);
  await json(`token revoke ${/tok_\w+/.exec(stderr)[0]}`);
  expect(await ewb(["status"], elsewhere)).toEqual(refusal(1, "unknown or revoked"));
});

test("a person gets a role, a password and links that sign them in", async () => {
  expect(await json("user create reviewer --role operator --project shop")).toMatchObject({
    roles: { shop: "operator" },
  });
  expect(await run("user password reviewer", { input: "short\n" })).toEqual(
    refusal(2, "at least 12 characters"),
  );
  expect(await json("user password reviewer", { input: "a long enough one\n" })).toMatchObject({
    hasPassword: true,
  });
  expect((await json("user role reviewer none --project shop")).roles).toEqual({});
  expect(await json("user disable reviewer")).toMatchObject({ disabled: true });

  const { login, signInLink } = await json("user link");
  expect([login, await cookieOf(signInLink)]).toEqual(["admin", expect.stringContaining("session")]);
});

test("a policy changes only where it is told to, and setting it again is no failure", async () => {
  const before = await json("policy show --project shop");
  const after = await json("policy set maximum=3 bars.2=0.75 --project shop");
  expect(after.policy).toEqual({ ...before.policy, maximum: 3, bars: { ...before.policy.bars, 2: 0.75 } });
  expect((await json("policy set maximum=3 --project shop")).revision).toBe(after.revision);
  expect(await run("policy set maximum=9 --project shop")).toEqual(refusal(2, "maximum must be at most 5"));
  expect(await run("policy set ceiling=3 --project shop")).toEqual(
    refusal(2, "one of these names: startLevel"),
  );
});

test("a policy is tried from a file as people save it, and the week is reported", async () => {
  await workbench().client.sendEvidence(
    stamped(verified(12, "passed", { costUsd: 0.5 }), "trial", Date.now() * 1000),
  );
  const cwd = folderWith({
    "strict.json": '\ufeff{\r\n  "minDecided": 20\r\n}\r\n',
    "shown.json": (await run("policy show --project trial --json")).stdout,
    "slip.json": '{"maximun": 2}',
  });
  const tried = async (file) => (await json(`policy try ${file} --project trial`, { cwd })).cohorts;
  expect(await tried("strict.json")).toMatchObject([
    { cohort: COHORT, actual: { level: 2 }, tried: { level: 1 } },
  ]);
  expect(await tried("shown.json")).toMatchObject([{ actual: { level: 2 }, tried: { level: 2 } }]);
  expect((await run("policy try strict.json --project trial", { cwd })).stdout).toContain(
    "1 of 1 set-up would be at another level now.",
  );
  expect(await run("policy try slip.json --project trial", { cwd })).toEqual(refusal(2, "slip.json"));

  const { stdout } = await run("report --weekly --project trial", { env: { TZ: "Asia/Tokyo" } });
  expect(stdout).toMatch(/^# Agents in trial, .*Asia\/Tokyo.*What did it cost\? \$6\.00\. For 12 changes/s);
  expect(await run("report")).toEqual(refusal(2, "Name a mission, or give --weekly"));
  expect((await run("policy set maximum=1 --project trial")).stdout).toContain(
    "Maximum: from 4 to 1\ncoder · small · api: from level 2 to 1",
  );
});

test("status exits with 1 for a critical item, tells of it from another project, and keeps its title as text", async () => {
  const common = { project: "outage", occurredAt: new Date().toISOString() };
  await workbench().client.sendEvidence([
    { ...common, type: "goal", id: "g", key: "pay", severity: "critical", title: "Pay\x1b[2J\nworks" },
    { ...common, type: "proof", id: "p", goal: "pay", result: "failed" },
  ]);
  const { status, stdout } = await run("status");
  expect([status, stdout]).toEqual([1, expect.stringContaining("Pay\\u001b[2J works")]);
  expect(await run("status --project shop")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("1 critical item"),
  });
});

test("the local credential never goes to another address, and a stranger's page is not taken for an answer", async () => {
  const seen = [];
  const other = createServer((request, response) => {
    seen.push(request.headers.authorization);
    response.end("<html>");
  }).listen(0, "127.0.0.1");
  await once(other, "listening");
  onTestFinished(() => void other.close());
  const EWB_URL = `http://127.0.0.1:${other.address().port}`;

  expect(await run("status", { env: { EWB_URL } })).toEqual(refusal(1, "Set EWB_TOKEN"));
  expect(await run("status", { env: { EWB_URL, EWB_TOKEN: "mine" } })).toEqual(
    refusal(1, "not as a workbench does"),
  );
  expect(seen).toEqual(["Bearer mine"]);
});

test("without a server, a command says how to start one", async () => {
  expect(await ewb(["status"])).toEqual(refusal(1, "ewb serve"));
});
