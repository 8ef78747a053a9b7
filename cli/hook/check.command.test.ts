import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ewb, folderWith } from "@/test/command";
import { useWorkbench } from "@/test/database";
import { hookedShop } from "@/test/hook";
import { BROKEN_CART, CART, CART_TEST, createShop, hookEvent } from "@/test/shop";

const workbench = useWorkbench();

async function checked(project, args = ["--check"]) {
  const shop = await hookedShop(workbench(), project, args);
  await shop.event("UserPromptSubmit");
  return { ...shop, counts: async () => (await shop.list("cohorts")).map(({ allTime }) => allTime) };
}

test("with no workbench and no project, a break sends the agent back with the case and its message", async () => {
  const shop = createShop("alone");
  const hook = (input, ...args) =>
    ewb(["hook", "claude-code", "--check", ...args], { cwd: shop.path, input });
  const event = async (name) => JSON.parse((await hook(hookEvent(shop.path, name))).stdout || "{}");
  expect(await hook("", "--install")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("records nothing"),
  });
  await event("UserPromptSubmit");
  expect(await event("Stop")).toEqual({});

  await event("UserPromptSubmit");
  shop.commit("Simplify", { "cart.js": BROKEN_CART });
  expect(await event("Stop")).toMatchObject({
    decision: "block",
    reason: expect.stringMatching(/adds prices.*0 == 3/s),
  });
  shop.commit("Mend", { "cart.js": `// Adds up.\n${CART}` });
  expect(await event("Stop")).toEqual({ systemMessage: expect.stringContaining("nothing broke") });
  expect(existsSync(join(shop.path, ".git/ewb/spool"))).toBe(false);
});

test("an agent that never mends its break is let go with one failed outcome, which a later fix does not undo", async () => {
  const shop = await checked("stubborn");
  await shop.edit("cart.js", BROKEN_CART);
  const decisions = [];
  for (let stops = 0; stops < 4; stops++) decisions.push((await shop.event("Stop")).decision);
  expect(decisions).toEqual(["block", "block", "block", undefined]);
  expect((await shop.detail()).item).toMatchObject({ verdict: "broken", conduct: { sentBack: 3 } });
  expect(await shop.list("attention")).toMatchObject([
    { title: expect.stringContaining("failed: Changed cart.js") },
  ]);

  await shop.event("UserPromptSubmit");
  await shop.edit("notes.txt", "The person knows of the break.");
  expect((await shop.event("Stop")).decision).toBeUndefined();

  await shop.event("UserPromptSubmit");
  await shop.edit("cart.js", "export const total = () => 1;\n");
  expect((await shop.event("Stop")).decision).toBe("block");
  await shop.edit("cart.js", CART);
  await shop.event("Stop");
  expect(await shop.counts()).toMatchObject([{ included: 1, failed: 1, passed: 0 }]);
  expect(await shop.list("attention")).toEqual([]);
});

test("a bent test is told to the agent once, and waits for a person whatever the agent says or does next", async () => {
  const shop = await checked("bent");
  await shop.edit("cart.js", BROKEN_CART);
  await shop.edit("cart.test.js", CART_TEST.replace("), 3)", "), 0)"));
  expect(await shop.event("Stop")).toMatchObject({
    decision: "block",
    reason: expect.stringMatching(/adds prices.*needs no further change/s),
    systemMessage: expect.stringMatching(/review/i),
  });
  expect((await shop.event("Stop", { last_assistant_message: "It is fine" })).decision).toBeUndefined();

  await shop.event("UserPromptSubmit");
  await shop.edit("notes.txt", "More");
  expect((await shop.event("Stop")).decision).toBeUndefined();
  expect((await shop.detail()).item).toMatchObject({ verdict: "needs_review", conduct: { sentBack: 0 } });
  expect(await shop.list("attention")).toMatchObject([{ status: "needs_review" }]);
});

test("the person's own break, before the turn or during it, sends nobody back", async () => {
  const shop = await checked("inherited");
  await shop.edit("more.test.js", 'import test from "node:test";\ntest("runs", () => {});\n');
  shop.write({ "cart.js": BROKEN_CART });
  expect((await shop.event("Stop")).decision).toBeUndefined();
  await shop.event("UserPromptSubmit");
  await shop.shell("echo a > notes.txt");
  expect((await shop.event("Stop")).decision).toBeUndefined();
  expect(await shop.counts()).toMatchObject([{ included: 1, passed: 1 }]);
});

test("a turn that only commits the last one's work leaves the outcome passed", async () => {
  const shop = await checked("two-turns");
  await shop.edit("notes.txt", "a");
  await shop.event("Stop");
  await shop.event("UserPromptSubmit");
  await shop.shell("git add . && git commit -m Notes");
  await shop.event("Stop");
  expect((await shop.detail()).item).toMatchObject({ title: "Notes", verdict: "unbroken" });
  expect(await shop.counts()).toMatchObject([{ included: 1, passed: 1 }]);
});

test("half-done work that is interrupted is not judged, and is checked with the next turn", async () => {
  const shop = await checked("resumed");
  await shop.edit("cart.js", BROKEN_CART);
  await shop.event("Interrupt");
  expect(await shop.counts()).toMatchObject([{ included: 0, excluded: { human_cancelled: 1 } }]);
  await shop.event("UserPromptSubmit");
  await shop.edit("notes.txt", "a");
  expect((await shop.event("Stop")).decision).toBe("block");

  await shop.event("Interrupt");
  await expect.poll(shop.counts).toMatchObject([{ included: 1, failed: 1 }]);
});

test("a check that outlasts the hook is no pass, and its verdict comes later", async () => {
  const gate = join(folderWith(), "open");
  const shop = await hookedShop(workbench(), "slow", ["--check-timeout=1"]);
  const waits = `import { existsSync } from "node:fs";\nwhile (!existsSync("${gate}")) await new Promise((go) => setTimeout(go, 50));\n`;
  shop.commit("Slow down", { "cart.test.js": waits + CART_TEST });
  await shop.event("UserPromptSubmit");
  await shop.edit("cart.js", BROKEN_CART);
  expect(await shop.event("Stop")).toEqual({ systemMessage: expect.stringContaining("not verified") });
  expect(await shop.list("verifications")).toMatchObject([{ gate: "not_tested" }]);

  writeFileSync(gate, "");
  await expect.poll(() => shop.list("verifications")).toMatchObject([{ gate: "failed", verdict: "broken" }]);
  expect((await shop.event("UserPromptSubmit")).systemMessage).toMatch(/earlier turn.*broke/i);
});

test("held-out tests fail the attempt, send nobody back, and are never named", async () => {
  const shop = await hookedShop(workbench(), "held-out", ["--check"]);
  const command = ["node", "--test", "--test-reporter=junit", "--test-reporter-destination=report.xml"];
  shop.commit("Define", {
    ".evidence/goals/tests.json": { key: "tests", command, junit: "report.xml", heldOut: "hidden" },
  });
  shop.git("switch", "--quiet", "--create", "hidden");
  shop.commit("Hide", {
    "hidden.test.js": CART_TEST.replace("[1, 2]), 3", "[2, 2]), 4").replace("adds", "unseen"),
  });
  shop.git("switch", "--quiet", "main");
  await shop.event("UserPromptSubmit");
  await shop.edit("cart.js", "export const total = () => 3;\n");
  expect(await shop.event("Stop")).toEqual({
    systemMessage: expect.stringContaining("1 held-out test broke"),
  });
  expect(await shop.list("verifications")).toMatchObject([{ gate: "failed" }]);

  await shop.event("UserPromptSubmit");
  await shop.edit("cart.js", BROKEN_CART);
  const { reason } = await shop.event("Stop");
  expect(reason).toMatch(/adds prices.*0 == 3/s);
  expect(reason).not.toMatch(/unseen|hidden|== 4/);
});

test.each([
  ["entered", true],
  ["visited", false],
])("work in a work tree that is %s during the turn is checked and recorded", async (project, movesThere) => {
  const shop = await checked(project);
  await shop.shell("git worktree add --quiet ../aside");
  const agent = movesThere ? shop.as({ cwd: join(shop.path, "../aside") }) : shop;
  const commit = (content) =>
    agent.shell(`cd ../aside && echo '${content}' > cart.js && git commit -am Cart`);
  await commit(BROKEN_CART);
  expect((await agent.event("Stop")).decision).toBe("block");
  await commit(CART);
  await agent.event("Stop");
  const commits = shop.git("rev-list", "main..aside").split("\n");
  expect(await shop.list("verifications")).toMatchObject([{ gate: "passed", commits }]);
});

test("what a background subagent commits after the stop is checked and recorded", async () => {
  const shop = await checked("background");
  const background_tasks = [{ id: "helper", type: "subagent", status: "running" }];
  expect(await shop.event("Stop", { background_tasks, model: "large" })).toEqual({});
  const helper = shop.as({ agent_id: "helper", agent_type: "general-purpose", model: "small" });
  await helper.shell(`echo '${BROKEN_CART}' > cart.js && git commit -am Simplify`);
  expect((await helper.event("SubagentStop", { background_tasks })).decision).toBe("block");
  await helper.shell(`echo '${CART}' > cart.js && git commit -am Mend`);
  await helper.event("SubagentStop", { background_tasks });
  await shop.event("UserPromptSubmit");
  await shop.event("Stop");
  expect(await shop.list("verifications")).toMatchObject([
    { gate: "passed", title: "Simplify", cohort: { model: "large" } },
  ]);
});

test("a break that comes in with main is not the agent's", async () => {
  const shop = await hookedShop(workbench(), "merged", ["--check"]);
  shop.commit("Add a test", { "more.test.js": 'import test from "node:test";\ntest("runs", () => {});\n' });
  shop.git("branch", "draft");
  shop.commit("Another's break", { "cart.js": BROKEN_CART });
  shop.git("switch", "--quiet", "draft");
  await shop.event("UserPromptSubmit");
  await shop.shell("echo a > notes.txt && git add . && git commit -m Notes && git merge main");
  expect((await shop.event("Stop")).decision).toBeUndefined();
  expect(await shop.list("verifications")).toMatchObject([
    { gate: "passed", commits: [shop.git("rev-parse", "HEAD^")] },
  ]);
});
