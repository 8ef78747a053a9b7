import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { useWorkbench } from "@/test/database";
import { BROKEN_CART, CHECKOUT, createShop } from "@/test/shop";

const workbench = useWorkbench();

async function wrapping(project) {
  const shop = createShop(project, { ".evidence/goals/checkout.json": CHECKOUT });
  const { client, url, token } = workbench();
  await client.createProject({ key: project });
  const ewb = (...args) =>
    workbench().ewb(args, { cwd: shop.path, env: { EWB_PROJECT: project, EWB_URL: url, EWB_TOKEN: token } });
  const list = async (name) => (await client.list(name, { project })).items;
  return {
    ...shop,
    ewb,
    list,
    run: (script, ...options) => ewb("run", ...options, "--", "sh", "-c", script),
  };
}

const says = (fields) => `echo '${JSON.stringify({ type: "result", subtype: "success", ...fields })}'`;
const BREAK = `echo '${BROKEN_CART}' > cart.js`;

test("the agent has the output and not the credential, and its own JSON gives the model", async () => {
  const shop = await wrapping("plain");
  const { status, stdout, stderr } = await shop.run(
    `echo "token:$EWB_TOKEN"; ${says({ modelUsage: { large: { costUSD: 1 } } })}`,
  );
  expect([status, stdout.split("\n")[0]]).toEqual([0, "token:"]);
  expect(stderr).toContain("a person should approve");
  expect(await shop.list("cohorts")).toMatchObject([
    { cohort: { agent: "sh", model: "large" }, allTime: { passed: 1 } },
  ]);
});

test("an agent that names its model only afterwards is still refused once that cohort is revoked", async () => {
  const shop = await wrapping("revoked");
  await shop.run(says({ modelUsage: { large: { costUSD: 1 } } }));
  const [{ id, revision }] = await shop.list("cohorts");
  const body = {
    requestId: randomUUID(),
    action: "autonomy.revoke",
    subject: id,
    expectedRevision: revision,
  };
  await workbench().client.act(body);
  expect(await shop.run("echo ran")).toMatchObject({ status: 1, stdout: "" });
});

test.each([
  [
    "rewrites-the-goal",
    `${BREAK}; echo '{"key": "checkout", "command": ["true"]}' > .evidence/goals/checkout.json`,
    1,
    "failed",
  ],
  ["rewrites-the-test", `${BREAK}; echo > cart.test.js`, 0, "inconclusive"],
])("an agent that %s does not pass", async (project, script, status, gate) => {
  const shop = await wrapping(project);
  expect((await shop.run(script)).status).toBe(status);
  expect(await shop.list("verifications")).toMatchObject([{ gate }]);
});

test("a goal that was already failing says nothing of the attempt", async () => {
  const shop = await wrapping("inherited");
  shop.commit("Break", { "cart.js": BROKEN_CART });
  expect((await shop.ewb("prove")).status).toBe(1);
  await shop.run("touch a.txt");
  expect(await shop.list("verifications")).toMatchObject([{ gate: "inconclusive" }]);
});

test("an API error is the provider's failure whatever the tool says, and no goal runs", async () => {
  const shop = await wrapping("provider");
  const { status, stdout } = await shop.run(says({ is_error: true, api_error_status: 529 }), "--json");
  expect([status, JSON.parse(stdout).criteria]).toEqual([1, []]);
  expect(await shop.list("cohorts")).toMatchObject([
    { allTime: { included: 0, excluded: { provider_transport_failure: 1 } } },
  ]);
});

test("what is not admitted, or cannot start, runs nothing and is no attempt", async () => {
  const shop = await wrapping("refused");
  expect(await shop.run("echo ran", "--strict")).toMatchObject({ status: 1, stdout: "" });
  expect(await shop.run("echo ran", "--level", "5")).toMatchObject({ status: 1, stdout: "" });
  expect(await shop.ewb("run", "--", "no-such-agent")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("was not found"),
  });
  expect(await shop.list("verifications")).toEqual([]);
});
