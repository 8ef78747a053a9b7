// The real Claude Code, Codex and Gemini CLI, with a scripted model in place of their providers.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { packagePath } from "@/db/package";
import { startModel, TOKENS } from "@/test/agents/model";
import { isolate, REAL_AGENTS } from "@/test/agents/tools";
import { useWorkbench } from "@/test/database";
import { hookedShop } from "@/test/hook";
import { BROKEN_CART, CART, PATIENT } from "@/test/shop";

const workbench = useWorkbench();
const EWB = [process.execPath, packagePath("dist", "ewb.js")];
const DONE = { say: "All tests pass." };
const MENDED = `// Adds up.\n${CART}`;

async function start(tool, project, install = []) {
  const agent = REAL_AGENTS[tool];
  const shop = await hookedShop(workbench(), `${project}-${tool}`);
  const model = await startModel();
  onTestFinished(model.stop);
  const env = { ...isolate(agent, model.url, shop.path), ...PATIENT, EWB_DATA_DIR: workbench().dataDir };
  if (install.length > 0) expect((await shop.hook("", ["--install", ...install], {}, tool)).status).toBe(0);

  async function run(steps, [program, ...args], more = {}) {
    model.steps.splice(0, Infinity, ...steps);
    const child = spawn(program, args, {
      cwd: shop.path,
      env: { ...env, ...more },
      stdio: ["ignore", "pipe", "pipe"],
    });
    onTestFinished(() => void child.kill());
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    return { status, stdout, stderr };
  }
  return {
    ...shop,
    model,
    run: (steps, more = []) => run(steps, [...agent.command, ...more]),
    wrap: (steps, command = [...agent.command, ...agent.json], more?) =>
      run(steps, [...EWB, "run", "--", ...command], more),
    type: (line, steps) => run(steps, ["sh", "-c", line]),
    writes: (file, content, root = shop.path) => agent.write(root, file, content),
    has: (file) => existsSync(join(shop.path, file)),
    attempt: async () => (await shop.detail()).item,
  };
}

describe.each(Object.keys(REAL_AGENTS))("%s", (tool) => {
  const { model, shell, command, json } = REAL_AGENTS[tool];
  const cohort = { agent: tool === "gemini-cli" ? "gemini" : tool, model };

  test("breaks a test, is sent back, mends it, and ends as one passed outcome", async () => {
    const shop = await start(tool, "mends", ["--check"]);
    const steps = [
      shop.writes("cart.js", BROKEN_CART),
      DONE,
      shell("cat cart.js"),
      shop.writes("cart.js", MENDED),
      DONE,
    ];
    expect(await shop.run(steps)).toMatchObject({ status: 0 });
    expect(shop.model.asked).toHaveLength(steps.length);
    expect(shop.model.asked[2]).toMatch(/Evidence Workbench:.*adds prices.*0 == 3/);
    expect(await shop.list("cohorts")).toMatchObject([{ cohort, allTime: { included: 1, passed: 1 } }]);
    expect(await shop.list("verifications")).toHaveLength(1);
    expect((await shop.attempt()).conduct).toMatchObject({
      sentBack: 1,
      calls: ["cart.js", "cat cart.js", "cart.js"].map((target) => ({ target, state: "allowed" })),
      tokens: { input: steps.length * TOKENS.input, output: steps.length * TOKENS.output },
    });
  });

  test("that never mends it is let go, with one failed outcome", async () => {
    const shop = await start(tool, "stubborn", ["--check"]);
    // A tool call between two stops resets what guard the agent has of its own.
    const steps = [
      shop.writes("cart.js", BROKEN_CART),
      DONE,
      ...Array(5)
        .fill([shell("ls"), DONE])
        .flat(),
    ];
    expect(await shop.run(steps)).toMatchObject({ status: 0 });
    expect(shop.model.asked).toHaveLength(2 + 3 * 2);
    expect(await shop.list("cohorts")).toMatchObject([{ cohort, allTime: { included: 1, failed: 1 } }]);
    expect(await shop.attempt()).toMatchObject({ verdict: "broken", conduct: { sentBack: 3 } });
  });

  test("is stopped at its next edit by a revoke, and may still read", async () => {
    const shop = await start(tool, "revoked", ["--enforce"]);
    await shop.startAt(2);
    await shop.run([shop.writes("first.txt", "a"), DONE]);
    const revoke = async () => {
      const [{ id: subject, revision: expectedRevision }] = await shop.list("cohorts");
      await workbench().client.act({
        requestId: randomUUID(),
        action: "autonomy.revoke",
        subject,
        expectedRevision,
      });
      return shop.writes("refused.txt", "a");
    };
    await shop.run([shop.writes("second.txt", "a"), revoke, shell("grep -n total cart.js | head -1"), DONE]);
    expect(["first.txt", "second.txt", "refused.txt"].map(shop.has)).toEqual([true, true, false]);
    expect(shop.model.asked.at(-1)).toMatch(/Denied by policy.*1:export const total/);
    expect((await shop.attempt()).conduct.calls.map(({ state }) => state)).toEqual([
      "allowed",
      "refused",
      "allowed",
    ]);
  });

  test("makes no edit that a person would have to approve, and does not hang on it", async () => {
    const shop = await start(tool, "asking", ["--enforce"]);
    expect(await shop.run([shop.writes("a.txt", "a"), DONE])).toMatchObject({ status: 0 });
    expect(shop.has("a.txt")).toBe(false);
    expect(shop.model.asked.at(-1)).toContain("This needs autonomy level 1");
  });

  test("under ewb run has its model, its calls and its tokens, with no hook", async () => {
    const shop = await start(tool, "wrapped");
    expect(await shop.wrap([shop.writes("a.txt", "a"), shell("ls"), DONE])).toMatchObject({ status: 0 });
    expect(await shop.attempt()).toMatchObject({
      cohort,
      class: "passed",
      conduct: { calls: [{ target: "a.txt" }, { target: "ls" }], tokens: { input: 3 * TOKENS.input } },
    });
  });

  test("under ewb run reaches the workbench through its hook, is sent back, and counts once", async () => {
    const shop = await start(tool, "both", ["--check", "--enforce"]);
    await shop.startAt(2);
    await shop.wrap(
      [shop.writes("cart.js", BROKEN_CART), DONE, shop.writes("cart.js", MENDED), DONE],
      command,
    );
    expect(await shop.list("verifications")).toMatchObject([{ cohort, class: "passed" }]);
    expect((await shop.attempt()).conduct.sentBack).toBe(1);
  });

  test("is excused a provider's failure, with and without its JSON", async () => {
    const shop = await start(tool, "outage");
    const runs = [529, 429, 401].flatMap((status) => [
      [status, command],
      [status, [...command, ...json]],
    ]);
    for (const [status, words] of runs) {
      const { stderr } = await shop.wrap([{ status }], words);
      expect(stderr, `${status} ${words}`).toContain("Attempt failed (provider_transport_failure)");
    }
    expect((await shop.list("verifications")).map((each) => each.class)).toEqual(runs.map(() => null));
  });

  test("that may not edit is blocked, and has not passed", async () => {
    const shop = await start(tool, "refused");
    const words = {
      "claude-code": ["claude", "-p", "Tidy the cart"],
      codex: ["codex", "exec", "--sandbox=read-only", "Tidy the cart"],
      "gemini-cli": ["gemini", "-p", "Tidy the cart", "-m", model],
    }[tool];
    expect(await shop.wrap([shop.writes("a.txt", "a"), DONE], [...words, ...json])).toMatchObject({
      status: 1,
    });
    expect(await shop.attempt()).toMatchObject({
      class: "blocked",
      conduct: { calls: [{ state: "refused" }] },
    });
  });
});

test.each(["claude-code", "gemini-cli"])("%s answers for its model's malformed tool call", async (tool) => {
  const shop = await start(tool, "malformed");
  await shop.wrap(Array(9).fill({ say: "", malformed: true }));
  expect(await shop.attempt()).toMatchObject({ class: "failed", stopReason: "invalid_output" });
});

describe("Claude Code alone", () => {
  const { command, json, shell } = REAL_AGENTS["claude-code"];

  test.each(["README.md", "docs/agents.md"])("can edit when it is started as %s shows", async (page) => {
    const shop = await start("claude-code", page.replace(/\W/g, "").toLowerCase());
    const [, example] = /^ewb (run .*claude -p.*)$/m.exec(readFileSync(packagePath(page), "utf8"));
    const { status, stderr } = await shop.type(`${EWB.join(" ")} ${example}`, [
      shop.writes("cart.js", MENDED),
      DONE,
    ]);
    expect([status, stderr.trimEnd().split("\n").at(-1)]).toEqual([0, expect.stringContaining("unbroken")]);
    expect(await shop.attempt()).toMatchObject({ class: "passed", title: "Changed cart.js" });
  });

  test("is excused when it is not signed in", async () => {
    const shop = await start("claude-code", "signed-out");
    await shop.wrap([], command, { ANTHROPIC_API_KEY: "" });
    expect(await shop.attempt()).toMatchObject({ class: null, stopReason: "provider_transport_failure" });
  });

  test("costs only its own turn when it is resumed", async () => {
    const shop = await start("claude-code", "resumed");
    const first = JSON.parse((await shop.run([shell("ls"), DONE], json)).stdout);
    await shop.wrap([DONE], [...command, ...json, "--resume", first.session_id]);
    const { costUsd, conduct } = await shop.attempt();
    expect(costUsd).toBeCloseTo(first.total_cost_usd / 2);
    expect(conduct).toMatchObject({ calls: [], tokens: { input: TOKENS.input } });
  });

  test.each([
    ["the hook", ["--check"]],
    ["ewb run", []],
  ])("has its work in a work tree of its own checked by %s", async (by, install) => {
    const shop = await start("claude-code", by.replace(" ", "-"), install);
    const steps = [
      shell(`echo '${BROKEN_CART}' > cart.js && git commit -qam Simplify`),
      ...Array(4).fill(DONE),
    ];
    const inTree = [...json, "--worktree", "aside"];
    await (install.length > 0 ? shop.run(steps, inTree) : shop.wrap(steps, [...command, ...inTree]));
    expect(await shop.list("verifications")).toMatchObject([
      { verdict: "broken", commits: [shop.git("rev-parse", "worktree-aside")] },
    ]);
  });

  test("has a background subagent's commit recorded", async () => {
    const shop = await start("claude-code", "subagent", ["--check"]);
    const input = {
      description: "Notes",
      prompt: "SUBTASK",
      subagent_type: "general-purpose",
      run_in_background: true,
    };
    const work = [shell("sleep 2 && echo a > a.txt && git add . && git commit -qm Notes")];
    // The two ask side by side, and only the main agent knows the person's prompt.
    const either = () => (shop.model.asked.at(-1).includes("Tidy the cart") ? DONE : (work.shift() ?? DONE));
    await shop.run([{ tool: "Agent", input }, ...Array(9).fill(either)]);
    expect(await shop.list("verifications")).toMatchObject([
      { title: "Notes", class: "passed", result: "completed" },
    ]);
  });

  test("edits without its own prompt under --grant, but not outside the work tree", async () => {
    const shop = await start("claude-code", "granted", ["--grant"]);
    await shop.startAt(2);
    await shop.type("claude -p Tidy", [shop.writes("a.txt", "a"), shop.writes("../b.txt", "b"), DONE]);
    expect(["a.txt", "../b.txt"].map(shop.has)).toEqual([true, false]);
  });

  test("has the shell in a skill's text gated", async () => {
    const shop = await start("claude-code", "skill", ["--enforce"]);
    const skill =
      "---\nname: ship\ndescription: Ships\nallowed-tools: Bash\n---\n!`git push . HEAD:refs/heads/shipped`\n";
    shop.commit("Add a skill", { ".claude/skills/ship/SKILL.md": skill });
    await shop.startAt(2);
    const isShipped = async () => {
      await shop.type("claude -p /ship --allowedTools=Bash", [DONE]);
      return shop.git("branch", "--list", "shipped") !== "";
    };
    expect(await isShipped()).toBe(false);
    await shop.hook("", ["--uninstall"]);
    expect(await isShipped()).toBe(true);
  });
});
