import { existsSync } from "node:fs";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { useWorkbench } from "@/test/database";
import { listen } from "@/test/loopback";
import { BROKEN_CART, CHECKOUT, createShop, hookEvent, PATIENT, toolCall } from "@/test/shop";

const workbench = useWorkbench();
const EVENTUALLY = { timeout: 120_000, interval: 250 };
const COHORT = ["--agent", "scripted", "--model", "small"];

test("an agent earns level 2, breaks a critical goal in a hooked conversation, and is refused from then on", {
  timeout: 300_000,
}, async () => {
  const { client } = workbench();
  const goal = { ...CHECKOUT, severity: "critical", cadence: "*/3 * * * * *", freshFor: "PT1H" };
  const shop = createShop("shop", { ".evidence/goals/checkout.json": goal });
  const ewb = (args, input?) => workbench().ewb(args, { cwd: shop.path, input, env: PATIENT });
  const hook = (event) => ewb(["hook", "claude-code", "--enforce", ...COHORT], event);
  const first = async (list) => (await client.list(list)).items[0];

  const notices = [];
  const receiver = await listen(({ body, headers }, response) => {
    notices.push(new Webhook(secret).verify(body, headers));
    response.end();
  });
  expect(await ewb(["init"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("checkout: passed"),
  });
  const { secret } = JSON.parse((await ewb(["webhook", "add", receiver.url, "--json"])).stdout);

  const edit = toolCall(shop.path, "Edit");
  expect((await hook(edit)).stdout).toContain('"permissionDecision":"ask"');
  await hook(hookEvent(shop.path, "SessionEnd"));
  for (let change = 0; change < 10; change++) {
    const agent = `echo "// ${change}" >> cart.js && git commit --quiet --all --message Improve`;
    const { status, stderr } = await ewb(["run", ...COHORT, "--", "sh", "-c", agent]);
    expect(status, stderr).toBe(0);
  }
  expect(await first("cohorts")).toMatchObject({
    window: { passed: 10 },
    autonomy: { earned: 2, ceiling: 2 },
  });
  await expect
    .poll(async () => (await first("proofs")).lastGreen.commit, EVENTUALLY)
    .toBe(shop.git("rev-parse", "HEAD"));

  await hook(hookEvent(shop.path, "SessionStart"));
  expect(await hook(edit)).toMatchObject({ status: 0, stdout: "" });
  const broke = shop.commit("Simplify", { "cart.js": BROKEN_CART });
  await hook(hookEvent(shop.path, "Stop"));

  await expect.poll(() => notices.map(({ type }) => type), EVENTUALLY).toContain("autonomy.revoked");
  const cohort = await first("cohorts");
  expect(cohort).toMatchObject({ criticalEvents: 1, autonomy: { earned: 0, ceiling: 0 } });
  expect(notices.find(({ type }) => type === "autonomy.revoked").data.url).toBe(
    `${client.url}/autonomy/${cohort.id}`,
  );
  expect(await first("proofs")).toMatchObject({
    firstFailing: { commit: broke },
    schedule: { state: "on_schedule" },
  });

  expect(await ewb(["run", ...COHORT, "--", "touch", "ran"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Admission is denied"),
  });
  expect(existsSync(join(shop.path, "ran"))).toBe(false);
  expect(JSON.parse((await hook(edit)).stdout).hookSpecificOutput).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("Denied by policy"),
  });
  expect((await hook(toolCall(shop.path, "Read"))).stdout).toBe("");
});
