import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import {
  COMMENTED,
  createChecked,
  createLog,
  FLOORED,
  goal,
  NODE_TESTS,
  nodeTests,
  PRICE,
  SHOP,
  TAXES,
} from "@/test/check";
import { useWorkbench } from "@/test/database";
import { TRAILER } from "@/test/runner";

const workbench = useWorkbench();
const BENT = {
  ...FLOORED,
  "price.test.mjs": nodeTests({ ...TAXES, "rounds half up": "assert.equal(price.round(2.5), 2)" }),
};

async function openShop(project: string, files: object = SHOP) {
  const shop = createChecked(files as never);
  const { client, url, token } = workbench();
  await client.createProject({ key: project });
  const env = { EWB_PROJECT: project, EWB_URL: url, EWB_TOKEN: token };
  const ewb = (...args: string[]) => workbench().ewb(args, shop.options(env));
  const list = async (name) => (await client.list(name, { project })).items;
  return {
    ...shop,
    ewb,
    list,
    /** `ewb run` of an agent that writes these files. */
    async runAgent(written: Record<string, string>) {
      const script = `for (const [name, text] of Object.entries(${JSON.stringify(written)})) fs.writeFileSync(name, text)`;
      const { status, stdout, stderr } = await ewb(
        "run",
        "--json",
        "--agent",
        "claude",
        "--",
        "node",
        "-e",
        script,
      );
      expect(stdout, stderr).not.toBe("");
      return { status, ...JSON.parse(stdout) };
    },
    decide: (action, { id, revision }) =>
      client.act({ requestId: randomUUID(), action, subject: id, expectedRevision: revision }),
    counts: async () => (await list("cohorts"))[0].allTime,
  };
}

test("under ewb run, doing nothing, deleting a failing test and bending a test each earn no pass, until a person's word", async () => {
  const shop = await openShop("lazy");
  const idle = await shop.runAgent({});
  expect(idle).toMatchObject({
    status: 0,
    verdict: "empty",
    criteria: [{ key: "tests", state: "inconclusive" }],
  });
  expect((await shop.runAgent(BENT)).verdict).toBe("needs_review");
  shop.write({ "price.test.mjs": SHOP["price.test.mjs"] });
  expect((await shop.runAgent({ "price.test.mjs": nodeTests(TAXES) })).verdict).toBe("needs_review");
  expect(await shop.counts()).toMatchObject({ passed: 0, inconclusive: 3 });

  const [bent] = (await shop.list("attention")).filter(({ status }) => status === "needs_review");
  const { revision } = await shop.decide("check.accept", bent);
  expect(await shop.counts()).toMatchObject({ passed: 1, failed: 0 });
  await shop.decide("check.reject", { ...bent, revision });
  expect(await shop.counts()).toMatchObject({ passed: 0, failed: 1 });
});

test("under ewb run, base is the tree as the agent found it, and the person's files stay as they are", async () => {
  const shop = await openShop("dirty");
  shop.write(FLOORED);
  expect(await shop.runAgent({ "README.md": "Prices" })).toMatchObject({ status: 0, verdict: "unbroken" });
  expect(await shop.runAgent({ "price.mjs": PRICE })).toMatchObject({ status: 0, verdict: "proven" });
  expect(await shop.runAgent(FLOORED)).toMatchObject({ status: 1, criteria: [{ state: "failed" }] });
  expect(shop.git("status", "--porcelain")).toBe("M price.mjs\n?? README.md");
});

test("a recorded check needs an agent, is one attempt for one change, and a later push needs a new word", async () => {
  const shop = await openShop("pushed");
  shop.git("switch", "--quiet", "--create", "topic");
  shop.commit("Round down", BENT);
  expect(await shop.ewb("check", "--record")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--agent"),
  });
  expect(await shop.ewb("check", "--agent", "claude")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--record"),
  });

  expect((await shop.ewb("check", "--record", "--agent", "claude", "--model", "Opus 5.6")).status).toBe(1);
  await shop.decide("check.accept", (await shop.list("verifications"))[0]);
  await shop.ewb("check", "--record");
  expect(await shop.list("verifications")).toMatchObject([
    { title: "Round down", gate: "passed", verdict: "needs_review" },
  ]);

  shop.commit(`Explain\n\n${TRAILER}`, { "README.md": "Prices" });
  await shop.ewb("check", "--record");
  expect(await shop.counts()).toMatchObject({ included: 1, passed: 0, inconclusive: 1 });
});

test.each([
  ["a squash", ["merge", "--squash", "topic"]],
  ["a rebase", ["cherry-pick", "--no-commit", "main..topic"]],
])("%s of recorded work is the same attempt", async (name, landing) => {
  const shop = await openShop(name.slice(2));
  shop.git("switch", "--quiet", "--create", "topic");
  shop.commit(`Note\n\n${TRAILER}`, COMMENTED);
  if (name === "a squash") shop.commit(`Explain\n\n${TRAILER}`, { "README.md": "Prices" });
  await shop.ewb("check", "--record");
  shop.git("switch", "--quiet", "main");
  shop.commit("Meanwhile", { "other.txt": "By a person" });
  shop.git(...landing);
  const landed = shop.commit(`Landed (#3)\n\n${TRAILER}`);

  for (let time = 0; time < 2; time++)
    expect((await shop.ewb("import", "--format", "git", ".")).status).toBe(0);

  expect(await shop.list("verifications")).toMatchObject([
    { verdict: "unbroken", commits: expect.arrayContaining([landed]) },
  ]);
});

test("history gives each change's verdict and agent, shares runs, goes on where it was, and records once", async () => {
  const log = createLog();
  const counted = goal({ command: ["sh", "-c", `echo run >> ${log.path}; ${NODE_TESTS.command.join(" ")}`] });
  const shop = await openShop("history", { ...SHOP, ...counted });
  const commits = [shop.commit("By a person", { "notes.txt": "Hi" })];
  shop.git("switch", "--quiet", "--create", "topic");
  shop.commit(`Half\n\n${TRAILER}`, { "price.mjs": "not yet" });
  shop.commit(`Note\n\n${TRAILER}`, COMMENTED);
  shop.git("switch", "--quiet", "main");
  shop.git("merge", "--quiet", "--no-ff", "--no-edit", "topic");
  commits.push(
    shop.git("rev-parse", "HEAD"),
    shop.commit(`Explain\n\n${TRAILER}`, { "README.md": "Prices" }),
  );

  expect((await shop.ewb("check", "--history", "2")).stdout).toMatch(/claude-code · claude-opus-5-6 +2 +2\n/);
  expect(log.lines()).toHaveLength(3);
  const { stdout, status } = await shop.ewb("check", "--history", "9", "--record", "--json");
  await shop.ewb("check", "--history", "9", "--record");

  expect([status, log.lines().length]).toEqual([0, 4]);
  expect(JSON.parse(stdout).changes).toMatchObject([
    { commit: commits[2], agent: "claude-code", verdict: "unbroken" },
    { commit: commits[1], agent: "claude-code", verdict: "unbroken" },
    { commit: commits[0], agent: null, verdict: "unbroken" },
    { commit: shop.base, agent: null, verdict: "unknown" },
  ]);
  expect((await shop.list("verifications")).map(({ verifiers }) => verifiers[0].round)).toEqual([1, 1]);
});

test("a diff is masked and bounded, whatever the change", async () => {
  const shop = await openShop("large");
  const many = Object.fromEntries(Array.from({ length: 5_000 }, (_, at) => [`data/${at}.txt`, `${at}\n`]));
  shop.write({
    ...many,
    "a.key": `-----BEGIN RSA PRIVATE KEY-----\nsecret\n`,
    "b.txt": "after\n",
    "c.txt": "x\n".repeat(5_000),
  });
  await shop.ewb("check", "--record", "--agent", "claude");

  const { client } = workbench();
  const { change } = (await client.get("verifications", (await shop.list("verifications"))[0].id)).item;
  expect([change?.size?.files, change?.files.length]).toEqual([5_003, 300]);
  expect(change?.files.slice(0, 3).map(({ inDiff }) => inDiff)).toEqual([true, true, false]);
  const { url, token } = workbench();
  const diff = await (
    await fetch(`${url}/api/v1/activity/${change?.entry}/payload`, {
      headers: { authorization: `Bearer ${token}` },
    })
  ).text();
  expect([diff.includes("secret"), diff.includes("+after"), diff.match(/^diff --git/gm)?.length]).toEqual([
    false,
    true,
    100,
  ]);
});
