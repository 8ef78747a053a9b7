import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "@/db/package";
import { useWorkbench } from "@/test/database";
import { hookedShop } from "@/test/hook";
import { answer, listen } from "@/test/loopback";
import { hookEvent, toolCall } from "@/test/shop";

const workbench = useWorkbench();

const hooked = (project) => hookedShop(workbench(), project);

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
    const stopped = await shop.hook(hookEvent(shop.path, "Stop"), [], away);
    expect(JSON.parse(stopped.stdout)).toEqual({
      systemMessage: expect.stringContaining("not recorded yet"),
    });
    expect(await shop.hook(toolCall(shop.path, "Read"), ["--enforce"], away)).toMatchObject(silent);
    // To block a Stop would keep the agent going.
    expect((await shop.hook(hookEvent(shop.path, "Stop"), ["--enforce"], away)).stdout).not.toContain(
      "block",
    );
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

test("the hook's own entry point loads no schema library, which would slow every tool call by half", () => {
  expect(readFileSync(packagePath("dist/hook-main.js"), "utf8")).not.toContain("ZodError");
});

test("the hook's bytecode is taken by the Node that built it", () => {
  const code = `const read = (ending) => fs.readFileSync(process.argv[1] + ending);
    new vm.Script(String(read(".js")), { cachedData: read(".bin") }).cachedDataRejected`;
  const printed = execFileSync(process.execPath, ["-p", code, packagePath("dist/hook-main")]);
  expect(String(printed)).toMatch(/false/);
});

test("in a repository that git refuses, the person is given git's reason", async () => {
  const shop = await hooked("unsafe");
  const env = { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" };
  const reason = expect.stringMatching(/dubious ownership.*safe\.directory \//s);
  const stop = await shop.hook(hookEvent(shop.path, "Stop"), [], env);
  expect(JSON.parse(stop.stdout)).toEqual({ systemMessage: reason });
  expect(await shop.hook("", ["--install"], env)).toMatchObject({ status: 1, stderr: reason });
  const run = await workbench().ewb(["run", "--project", "unsafe", "--", "echo", "ran"], {
    cwd: shop.path,
    env,
  });
  expect(run).toMatchObject({ status: 1, stdout: "", stderr: reason });
});

async function enforcing(project, startLevel) {
  const shop = await hooked(project);
  await shop.startAt(startLevel);
  const decide = async (input, args = ["--enforce"], tool = "claude-code") => {
    const answer = JSON.parse((await shop.hook(input, args, {}, tool)).stdout || "{}");
    return answer.hookSpecificOutput?.permissionDecision ?? answer.decision;
  };
  return {
    ...shop,
    decide,
    bash: (command, args?) => decide(toolCall(shop.path, "Bash", { command }), args),
  };
}

test("reading through the shell is never asked, and a push is gated however it is spelled", async () => {
  const shop = await enforcing("gated", 1);
  shop.git("config", "alias.ship", "push origin");
  expect(await shop.bash("git status && grep -rn total . | head")).toBeUndefined();
  expect(await shop.bash("npm test")).toBe("ask");
  expect(await shop.bash("git -c alias.up=push up")).toBe("deny");
  expect(await shop.bash("git ship")).toBe("deny");
  expect(await shop.decide(toolCall(shop.path, "Agent", { isolation: "remote" }))).toBe("deny");
  const inSkill = { tool_name: "Bash", tool_input: { command: "git push" } };
  expect(await shop.decide(hookEvent(shop.path, "PreSkillShellCommand", inSkill))).toBe("deny");
});

test.each([
  ["codex", "PreToolUse", "apply_patch"],
  ["gemini-cli", "BeforeTool", "write_file"],
])("%s cannot ask, so what needs a person is refused", async (tool, name, tool_name) => {
  const shop = await enforcing(`asking-${tool}`, 1);
  const input = `\uFEFF${hookEvent(shop.path, name, { tool_name })}\r\n`;
  expect(await shop.decide(input, ["--enforce"], tool)).toBe("deny");
  expect((await shop.hook("", ["--install", "--grant"], {}, tool)).status).toBe(2);
});

test("with --grant, what the level allows needs no prompt, inside the work tree only", async () => {
  const shop = await enforcing("granted", 2);
  symlinkSync(dirname(shop.path), join(shop.path, "up"));
  const write = (file_path, args = ["--grant"], fields = {}) =>
    shop.decide(
      hookEvent(shop.path, "PreToolUse", { tool_name: "Write", tool_input: { file_path }, ...fields }),
      args,
    );
  expect(await write(join(shop.path, "new/a.js"))).toBe("allow");
  expect(await write("a.js", ["--enforce"])).toBeUndefined();
  expect(await write("a.js", ["--grant"], { permission_mode: "plan" })).toBeUndefined();
  for (const path of [
    `${shop.path}-other/a.js`,
    "../a.js",
    "up/a.js",
    ".git/hooks/pre-commit",
    ".claude/settings.json",
  ])
    expect(await write(path), path).toBeUndefined();

  for (const command of [
    "npm test 2>&1 | tail -5",
    "git add . && git commit -m 'Mend the cart'",
    "rm cart.js",
  ])
    expect(await shop.bash(command, ["--grant"]), command).toBe("allow");
  const wider = [
    "rm -r ~/a",
    "rm -r ./",
    "cp -t/a cart.js",
    "echo a > ../a",
    "cd up && touch a",
    "rm -r .g*",
    "rm $A",
    "npm publish",
    "sh a.sh",
  ];
  for (const command of wider) expect(await shop.bash(command, ["--grant"]), command).toBeUndefined();
  expect(await shop.bash("git push", ["--grant"])).toBe("deny");

  const unearned = await enforcing("ungranted", 1);
  expect(await unearned.bash("npm test", ["--grant"])).toBe("ask");
});

test("an attempt keeps its tool calls in order, short and masked, and no prompt or reply", async () => {
  const shop = await enforcing("conduct", 2);
  const token = `ghp_${"a".repeat(36)}`;
  await shop.event("UserPromptSubmit", { prompt: "PROMPT" });
  await shop.call("Read", { file_path: join(shop.path, "cart.js") });
  await shop.bash("git push");
  await shop.call("Agent", { subagent_type: "Explore", prompt: "PROMPT", description: "PROMPT" });
  await shop.shell(`TOKEN=${token} true ${"long ".repeat(40)}`);
  await shop.shell("cat > a.txt <<END\nREPLY\nEND");
  await shop.event("Stop", { last_assistant_message: "REPLY" });

  const { item } = await shop.detail();
  expect(item.conduct.calls).toEqual([
    { tool: "Read", target: "cart.js", state: "allowed" },
    { tool: "Bash", target: "git push", state: "refused" },
    { tool: "Agent", target: "Explore", state: "allowed" },
    { tool: "Bash", target: expect.stringMatching(/^TOKEN=\[masked\] true .{100}…$/), state: "allowed" },
    { tool: "Bash", target: "cat > a.txt <<END …", state: "allowed" },
  ]);
  const onDisk = execFileSync("find", [".git/ewb", "-type", "f", "-exec", "cat", "{}", "+"], {
    cwd: shop.path,
  });
  expect(`${onDisk}${JSON.stringify(item)}`).not.toMatch(/PROMPT|REPLY|ghp_/);
});
