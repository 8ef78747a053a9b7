import { expect, test } from "vitest";
import { folderWith } from "@/test/command";
import { useWorkbench } from "@/test/database";
import { createRepository } from "@/test/repository";
import { BROKEN_CART, CHECKOUT, createShop } from "@/test/shop";

const workbench = useWorkbench();
const BY_AGENT = "\n\nCo-Authored-By: Claude Opus 4.5 <noreply@anthropic.com>";

const ewb = ({ path }, ...args) => workbench().ewb(args, { cwd: path });
const list = async (name, project) => (await workbench().client.list(name, { project })).items;

test("a repository gets its project, history and a proved goal, and a second time adds no history", async () => {
  const shop = createShop("My Shop");
  shop.commit(`Keep${BY_AGENT}`, { "a.txt": "a" });
  shop.commit(`Regret${BY_AGENT}`, { "b.txt": "b" });
  shop.git("revert", "--no-edit", "HEAD");

  const { status, stdout } = await ewb(shop, "init");
  expect(status).toBe(0);
  expect(stdout).toContain("Read 4 commits on main: 2 by agents, with 1 rollback.");
  expect(stdout).toContain(`${workbench().url}/attention?project=my-shop`);
  expect(await list("proofs", "my-shop")).toMatchObject([{ key: "tests", state: "passed" }]);
  expect(await list("cohorts", "my-shop")).toMatchObject([
    { cohort: { model: "claude-opus-4-5" }, allTime: { notTested: 1, failed: 1 } },
  ]);

  expect(JSON.parse((await ewb(shop, "init", "--json")).stdout)).toMatchObject({
    accepted: 0,
    registered: true,
  });
  // On main, the runner might read the commit first.
  shop.git("switch", "--quiet", "--create", "next");
  shop.commit(`Add the goal${BY_AGENT}`);
  const { stdout: imported } = await ewb(
    shop,
    "import",
    ".",
    "--format",
    "git",
    "--branch",
    "next",
    "--json",
  );
  expect(JSON.parse(imported)).toMatchObject({ accepted: 2 });
  shop.git("branch", "--force", "main", "next");
  await expect
    .poll(async () => (await list("proofs", "my-shop"))[0].schedule.state, { timeout: 60_000 })
    .toBe("on_schedule");
});

test("from another branch with uncommitted changes, it proves the default branch", async () => {
  const shop = createShop("elsewhere");
  shop.git("switch", "--quiet", "--create", "draft");
  shop.write({ "cart.js": BROKEN_CART });
  await ewb(shop, "init");
  expect(await list("proofs", "elsewhere")).toMatchObject([{ state: "passed" }]);
});

test("the goal that it writes names the case that fails, and its report stays out of git", async () => {
  const shop = createShop("named", { "cart.js": BROKEN_CART });
  expect((await ewb(shop, "init")).stdout).toContain("Failing: adds prices.");
  const [{ id }] = await list("proofs", "named");
  expect((await workbench().client.get("proofs", id)).item.cases).toMatchObject([{ name: "adds prices" }]);
  expect(shop.git("status", "--porcelain", "--untracked-files=all")).toBe("?? .evidence/goals/tests.json");
});

test("a package that is missing means that the goal is not set up, and holds no cohort", async () => {
  const shop = createShop("unready");
  shop.commit(`Use a package${BY_AGENT}`, { "cart.js": 'export { total } from "carts";' });
  expect((await ewb(shop, "init")).stdout).toContain("Not set up: Cannot find package 'carts'. Install it");
  expect(await list("attention", "unready")).toContainEqual(
    expect.objectContaining({ severity: "medium", title: expect.stringMatching(/is not set up$/) }),
  );
  expect(await list("cohorts", "unready")).toMatchObject([{ allTime: { failed: 0 } }]);
});

test("with no test script, or no commit, it says so and succeeds", async () => {
  const { status, stdout } = await ewb(createRepository("empty"), "init");
  expect([status, stdout]).toEqual([0, expect.stringMatching(/no test script.*no commit yet/s)]);
  expect(await list("attention", "empty")).toEqual([]);
});

test("outside a repository, or with a bad goal file, nothing is made", async () => {
  expect((await ewb({ path: folderWith() }, "init")).status).toBe(2);
  const shop = createShop("bad", {
    ".evidence/goals/a.json": CHECKOUT,
    ".evidence/goals/b.json": { key: "b" },
  });
  expect(await ewb(shop, "init")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(".evidence/goals/b.json: command"),
  });
  await expect(list("proofs", "bad")).rejects.toMatchObject({ status: 404 });
});

test("proving uncommitted changes leaves the goal's state alone, and a critical failure is run twice", async () => {
  const shop = createShop("proved", { ".evidence/goals/a.json": { ...CHECKOUT, severity: "critical" } });
  await ewb(shop, "init");
  shop.write({ "cart.js": BROKEN_CART });
  expect(await ewb(shop, "prove")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("prove no commit"),
  });
  expect(await list("proofs", "proved")).toMatchObject([{ state: "passed" }]);

  shop.commit("Break");
  await ewb(shop, "prove", "checkout");
  expect(await list("proofs", "proved")).toMatchObject([{ state: "failed", streak: { length: 2 } }]);
  expect((await ewb(shop, "prove", "other")).status).toBe(2);

  shop.write({ ".evidence/goals/a.json": { ...CHECKOUT, severity: "critical", command: ["true"] } });
  expect(await ewb(shop, "prove")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Give this one a new version"),
  });
});
