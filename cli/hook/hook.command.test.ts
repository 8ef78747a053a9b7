import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "@/db/package";
import { useWorkbench } from "@/test/database";
import { answer, listen } from "@/test/loopback";
import { createShop, hookEvent, PATIENT, toolCall } from "@/test/shop";

const workbench = useWorkbench();

async function hooked(project) {
  const shop = createShop(project);
  shop.git("config", "ewb.project", project);
  const { client } = workbench();
  await client.createProject({ key: project });
  const hook = (input, args = [], env = {}) =>
    workbench().ewb(["hook", "claude-code", ...args], { cwd: shop.path, input, env: { ...PATIENT, ...env } });
  const list = async (name) => (await client.list(name, { project })).items;
  return { ...shop, hook, list, event: (name, fields?) => hook(hookEvent(shop.path, name, fields)) };
}

const FAULTS = {
  stopped: () => {},
  hanging: () => {},
  "answering-500": (_, response) => answer(response, 500, { code: "internal_error", detail: "It broke." }),
  "answering-html": (_, response) => response.setHeader("content-type", "text/html").end("<h1>Sign in</h1>"),
  "answering-other-json": (_, response) => answer(response, 200, { ok: true }),
};

test.each(Object.keys(FAULTS))(
  "with the server %s, observing spools, enforcing blocks all but reading, and the attempt arrives later, once",
  async (fault) => {
    const shop = await hooked(fault);
    const server = await listen(FAULTS[fault]);
    if (fault === "stopped") await server.stop();
    const away = { EWB_URL: server.url, EWB_TOKEN: "sample", EWB_HOOK_TIMEOUT_MS: "300" };
    const silent = { status: 0, stdout: "" };

    expect(await shop.hook(toolCall(shop.path, "Edit"), [], away)).toMatchObject(silent);
    const enforced = await shop.hook(toolCall(shop.path, "Edit"), ["--enforce"], away);
    expect(JSON.parse(enforced.stdout).hookSpecificOutput).toMatchObject({
      permissionDecision: "deny",
      permissionDecisionReason: expect.stringContaining("an outage, not a policy"),
    });
    shop.commit("Change", { "a.txt": "a" });
    expect(await shop.hook(hookEvent(shop.path, "Stop"), [], away)).toMatchObject(silent);
    expect(await shop.hook(toolCall(shop.path, "Read"), ["--enforce"], away)).toMatchObject(silent);
    // To block a Stop would keep the agent going.
    expect(await shop.hook(hookEvent(shop.path, "Stop"), ["--enforce"], away)).toMatchObject(silent);
    expect(await shop.list("verifications")).toEqual([]);

    const spool = join(shop.path, ".git/ewb/spool");
    const [waiting] = readdirSync(spool);
    cpSync(join(spool, waiting), join(spool, `again-${waiting}`));
    await shop.event("SessionEnd");
    expect(await shop.list("verifications")).toHaveLength(1);
    expect(readdirSync(spool)).toEqual([]);
  },
);

test.each(["", "null", "{"])(
  "the input %j passes when observing, and blocks when enforcing",
  async (input) => {
    const hook = (...args) => workbench().ewb(["hook", "claude-code", ...args], { input });
    expect(await hook()).toMatchObject({ status: 0, stdout: "" });
    expect(await hook("--enforce")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("not a Claude Code event"),
    });
  },
);

test("an attempt that is refused holds up no other", async () => {
  const shop = await hooked("queue");
  const { url, client } = workbench();
  const { token } = await client.createToken({
    name: "hook",
    role: "agent",
    projects: ["queue"],
    agent: "claude-code",
  });
  await shop.event("SessionStart");
  for (const args of [["--agent", "another"], []]) {
    shop.commit("Change");
    await shop.hook(hookEvent(shop.path, "Stop"), args, { EWB_URL: url, EWB_TOKEN: token });
  }
  expect(await shop.list("verifications")).toHaveLength(1);
  expect(readdirSync(join(shop.path, ".git/ewb/spool"))).toHaveLength(1);
});

test("a conversation is one outcome, with its own commits and not the person's", async () => {
  const shop = await hooked("turns");
  await shop.event("SessionStart", { model: "large" });
  shop.commit("The person's");
  await shop.event("UserPromptSubmit");
  await shop.event("Stop");
  expect(await shop.list("verifications")).toEqual([]);

  const own = [];
  for (const end of ["Stop", null, "Stop"]) {
    await shop.event("UserPromptSubmit");
    own.push(shop.commit(end ? "A turn" : "Interrupted\n\nCo-Authored-By: Claude <noreply@anthropic.com>"));
    if (end) await shop.event(end);
    else shop.commit("The person's, after interrupting");
  }
  shop.commit("The person's again");
  await shop.event("SessionEnd");

  const commits = shop.git("rev-list", "--reverse", "HEAD").split("\n");
  const { items } = await workbench().client.lookUpCommits({ project: "turns", commits });
  expect(items.map(({ commit }) => commit)).toEqual(own);
  expect(await shop.list("cohorts")).toMatchObject([
    { cohort: { agent: "claude-code", model: "large", capability: "code-change" }, allTime: { included: 1 } },
  ]);
  expect(await shop.list("findings")).toEqual([]);
});

test("installing keeps the other settings, gives a command that works, and can be undone", async () => {
  const shop = await hooked("installed");
  const path = join(shop.path, ".claude/settings.local.json");
  const before = { model: "large", hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] } };
  shop.write({ ".claude/settings.local.json": before });
  await shop.hook("", ["--install"]);
  await shop.hook("", ["--install", "--enforce", "--agent", "it's $mine"]);

  const { hooks } = JSON.parse(readFileSync(path, "utf8"));
  expect(hooks.Stop).toHaveLength(2);
  const env = { ...PATIENT, PATH: process.env.PATH, EWB_DATA_DIR: workbench().dataDir };
  const input = toolCall(shop.path, "Bash", { command: "git push && gh pr merge" });
  const { stdout } = spawnSync("sh", ["-c", hooks.PreToolUse[0].hooks[0].command], {
    input,
    env,
    encoding: "utf8",
  });
  expect(stdout).toMatch(/"deny".*needs autonomy level 5/);
  expect((await shop.list("activity"))[0].title).toContain("it's $mine");

  await shop.hook("", ["--uninstall"]);
  expect(JSON.parse(readFileSync(path, "utf8"))).toEqual(before);

  shop.write({ ".claude/settings.local.json": "{ broken" });
  expect((await shop.hook("", ["--install"])).status).toBe(2);
  expect(readFileSync(path, "utf8")).toBe("{ broken");
});

test("the hook's own entry point loads no schema library, which would slow every tool call by half", () => {
  expect(readFileSync(packagePath("dist/hook.cjs"), "utf8")).not.toContain("ZodError");
});
