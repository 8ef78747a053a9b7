import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { packagePath } from "@/db/package";
import { useWorkbench } from "@/test/database";
import { hookedShop } from "@/test/hook";
import { BROKEN_CART, CART_TEST, CHECKOUT, createShop, toolCall } from "@/test/shop";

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
    `echo "token:$EWB_TOKEN"; echo Carts > README.md; ${says({ modelUsage: { large: { costUSD: 1 } } })}`,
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

const lastLine = ({ stderr }) => stderr.trimEnd().split("\n").at(-1);

test.each([
  ["breaks-a-test", BREAK, /^Attempt failed, broken: http/, "Changed cart.js"],
  ["gives-up", "exit 3", /^Attempt failed\b.*: http/, "No change"],
])("a run that %s ends with its verdict, and is in Attention", async (project, script, line, title) => {
  const shop = await wrapping(project);
  const ran = await shop.run(script);
  expect([ran.status, lastLine(ran)]).toEqual([1, expect.stringMatching(line)]);
  expect(await shop.list("attention")).toContainEqual(
    expect.objectContaining({ status: "failed", title: expect.stringContaining(`failed: ${title}`) }),
  );
  expect((await shop.ewb("status")).stdout).toContain(`failed: ${title}`);
});

test("a known agent that fails without its JSON, and does not say why, draws a warning", async () => {
  const shop = await wrapping("unexplained");
  const { stderr } = await shop.run("echo Sorry; exit 1", "--agent", "claude-code");
  expect(stderr).toContain("warning: Give Claude Code `--output-format json`.");
  expect((await shop.run("echo Sorry; exit 1")).stderr).not.toContain("--output-format");
});

test("the hook inside it finds the workbench by the same data folder", async () => {
  const shop = await hookedShop(workbench(), "nested");
  await shop.startAt(2);
  const hook = `${process.execPath} ${packagePath("dist", "hook.cjs")} claude-code --enforce`;
  const script = `echo '${toolCall(shop.path, "Bash", { command: "git push" })}' | ${hook}`;
  expect((await shop.ewb(["run", "--", "sh", "-c", script])).stdout).toContain("Denied by policy");
});

test("a record that the workbench refuses is told", async () => {
  const shop = await wrapping("spooled");
  shop.write({ ".git/ewb/spool/0.json": [{ type: "nonsense" }] });
  expect((await shop.run("true")).stderr).toMatch(/warning: .*0\.json was refused, and is set aside/);
});

test("held-out tests fail the run, and are never named", async () => {
  const shop = await wrapping("held-out");
  shop.commit("Define", { ".evidence/goals/checkout.json": { ...CHECKOUT, heldOut: "hidden" } });
  shop.git("switch", "--quiet", "--create", "hidden");
  const unseen = CART_TEST.replace("[1, 2]), 3", "[2, 2]), 4").replace("adds", "unseen");
  shop.commit("Hide", { "more.test.js": unseen });
  shop.git("switch", "--quiet", "main");
  const { status, stdout, stderr } = await shop.run("echo 'export const total = () => 3;' > cart.js");
  expect([status, stderr]).toEqual([1, expect.stringContaining("1 held-out test broke")]);
  expect(stdout + stderr).not.toMatch(/unseen|more\.test|== 4/);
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

const COMMIT = "git add --all && git commit --quiet --message";

async function proving(project, goal = {}) {
  const shop = await wrapping(project);
  shop.commit("Define", { ".evidence/goals/checkout.json": { ...CHECKOUT, ...goal }, "notes.txt": "" });
  expect((await shop.ewb("prove")).status).toBe(0);
  return { ...shop, goal: async () => (await shop.list("proofs"))[0] };
}

test("a break that is committed on the goal's branch fails the goal, and is not laid on the next agent", async () => {
  const shop = await proving("committed");
  await shop.run(`${BREAK}; ${COMMIT} 'Simplify the cart'`, "--agent", "first");
  expect(await shop.goal()).toMatchObject({
    state: "failed",
    firstFailing: { commit: shop.git("rev-parse", "HEAD") },
  });

  await shop.run(`echo a > notes.txt; ${COMMIT} 'Take notes'`, "--agent", "second");
  await shop.run(`git checkout --quiet HEAD~2 -- cart.js; ${COMMIT} 'Mend the cart'`, "--agent", "third");
  expect((await shop.list("verifications")).map(({ title, gate }) => `${title}: ${gate}`)).toEqual([
    "Mend the cart: passed",
    "Take notes: inconclusive",
    "Simplify the cart: failed",
  ]);
  expect((await shop.goal()).state).toBe("passed");
});

test("a committed break of a critical goal is confirmed, and revokes at once", async () => {
  const shop = await proving("confirmed", { severity: "critical" });
  expect((await shop.run(`${BREAK}; ${COMMIT} Simplify`)).stderr).toMatch(
    /runs once more.*may only read and plan/s,
  );
  expect(await shop.list("cohorts")).toMatchObject([{ autonomy: { revoked: true } }]);
});

test.each([
  ["uncommitted", BREAK],
  ["left-over", `echo a > notes.txt; ${COMMIT} Notes; touch helper.js`],
  ["branched", `git switch --quiet --create draft; ${BREAK}; ${COMMIT} Simplify`],
])("work that is %s proves nothing of the goal's branch", async (project, script) => {
  const shop = await proving(project);
  const { strip } = await shop.goal();
  await shop.run(script);
  expect((await shop.goal()).strip).toEqual(strip);
});

test("a goal file that was rewritten under the same version proves nothing", async () => {
  const shop = await proving("rewritten");
  shop.commit("Break", { "cart.js": BROKEN_CART });
  await shop.ewb("prove");
  shop.commit("Hide it", { ".evidence/goals/checkout.json": { key: "checkout", command: ["true"] } });
  await shop.run(`echo a > notes.txt; ${COMMIT} Notes`);
  expect((await shop.goal()).state).toBe("failed");
});

test("a break on another branch is not laid on the next agent there", async () => {
  const shop = await proving("drafted");
  await shop.run(`git switch --quiet --create draft; ${BREAK}; ${COMMIT} Simplify`, "--agent", "first");
  await shop.run(`echo a > notes.txt; ${COMMIT} Notes`, "--agent", "second");
  expect((await shop.list("verifications")).map(({ gate }) => gate)).toEqual(["inconclusive", "failed"]);
});

test.each([
  ["buried", `${BREAK}; ${COMMIT} Simplify; sleep 1; echo a > notes.txt; ${COMMIT} Notes`],
  ["littered", `${BREAK}; ${COMMIT} Simplify; touch helper.js`],
])("the runner confirms a critical break that is %s", async (project, script) => {
  const shop = await proving(project, { severity: "critical" });
  await workbench().client.addRepository({ project, resource: project, path: shop.path, branch: "main" });
  const patiently = { timeout: 120_000, interval: 250 };
  await expect.poll(async () => (await shop.goal()).schedule.state, patiently).toBe("on_request");
  await shop.run(`sleep 1; ${script}`);
  await expect.poll(async () => (await shop.list("cohorts"))[0].autonomy.revoked, patiently).toBe(true);
});
