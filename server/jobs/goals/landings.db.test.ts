import { expect, test } from "vitest";
import { attempts } from "@/db/schema/verification";
import { SECOND } from "@/server/lib/time";
import { apiOf, call } from "@/test/api";
import { FLOORED, goal, nodeTests, PRICE, ROUNDS, SHOP, TAXES } from "@/test/check";
import { type TestProject, useProjects } from "@/test/project";
import { attempt, check, proof } from "@/test/records";
import { goalFile, withRunner } from "@/test/runner";
import { registerRepository } from "./repositories";

const newProject = useProjects();
const CLAUDE = { agent: "claude-code", model: "claude-opus-5-6" };
const verdicts = async (shop: TestProject) =>
  Object.fromEntries(
    (await shop.rows(attempts)).flatMap(({ report, checked, retracted }) =>
      retracted ? [] : [[report?.title, checked?.verdict]],
    ),
  );
const attention = async (shop: TestProject) =>
  (await apiOf(shop).items("/attention")).map(({ title }) => title);

test("each agent's change is checked as it lands, a person's is not, and an earlier failure is nobody's again", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, SHOP);
  const culprit = runner.commitAsAgent("Round down", FLOORED);
  runner.commit({ "notes.txt": "By a person" });
  runner.commitAsAgent("Explain", { "README.md": "Prices" });
  runner.commitAsAgent("Drop the test", { "price.test.mjs": nodeTests(TAXES) });
  await runner.work();
  await runner.work();

  expect(await verdicts(shop)).toEqual({
    "Round down": "broken",
    Explain: "unbroken",
    "Drop the test": "needs_review",
  });
  expect(await shop.entries("verification")).toHaveLength(3);
  expect(await attention(shop)).toContain("Review “Drop the test”");
  const { item } = await apiOf(shop).read(`/verifications/${(await shop.attempt(`git:${culprit}`)).id}`);
  expect(item).toMatchObject({
    cohort: CLAUDE,
    change: {
      author: "Sample",
      size: { files: 1, added: 1, removed: 1 },
      goals: [{ cases: [{ name: "rounds half up", fact: "broke" }] }],
    },
  });
  expect(await apiOf(shop).read(`/activity/${item.change.entry}/payload`)).toContain(
    "+export const round = (x) => Math.floor(x);",
  );
  expect(JSON.stringify(await shop.entries())).not.toContain("Math.floor");
});

test("a change is probed after its verdict, which leaves its gate and an open review as they were", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, SHOP);
  const commit = runner.commitAsAgent("Add fees", {
    "price.mjs": `export const fee = 1;\n${PRICE}export const spare = 2;\n`,
    "price.test.mjs": nodeTests({ ...ROUNDS, ...TAXES, "has a fee": "assert.equal(price.fee, 1)" }),
  });
  await runner.work();

  const [[verdict], [probe]] = [await shop.entries("verification"), await shop.entries("probe")];
  expect(verdict.seq).toBeLessThan(probe.seq);
  const { id } = await shop.attempt(`git:${commit}`);
  const { item } = await apiOf(shop).read(`/verifications/${id}`);
  expect(item).toMatchObject({ gate: "passed", rounds: [expect.anything()] });
  expect(item.change.probing.hunks).toMatchObject([
    { from: 4, state: "unheld" },
    { from: 1, state: "held", cases: ["has a fee"] },
  ]);
  await shop.send({ ...probe.body, id: "again" });
  expect((await shop.attempt(`git:${commit}`)).revision).toBe(item.revision);
});

test("held-out tests fail a change that passed where the agent works, and only an operator learns their names", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, { ...SHOP, ...goal({ heldOut: "exam" }) });
  runner.git("switch", "--quiet", "--create", "exam");
  runner.commit({ "zebra.test.mjs": nodeTests({ "zebra pays tax": "assert.equal(price.tax(5), 1)" }) });
  runner.git("switch", "--quiet", "main");
  const commit = runner.commitAsAgent("Cheat", { "price.mjs": PRICE.replace("x / 5", "2") });
  await shop.send(attempt("cheat", { cohort: CLAUDE, commit }), check("cheat", "unbroken"));
  await runner.work();

  const { id, gate, checked } = await shop.attempt("cheat");
  expect([gate, checked.summary]).toEqual(["failed", "Broken: 1 held-out test broke."]);
  expect(JSON.stringify(await shop.entries())).not.toContain("zebra");
  const payload = `/activity/${checked.entry}/payload`;
  expect(await apiOf(shop).read(payload)).toContain("Held out: zebra pays tax");
  for (const path of [payload, `/verifications/${id}`])
    expect(JSON.stringify((await call(shop.db, shop.tokens.agent, path)).body)).not.toContain("zebra");
});

test("a merged branch is one change, and its revert is a rollback", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  runner.git("switch", "--quiet", "--create", "topic");
  runner.commitAsAgent("Begin", { state: "bad" });
  runner.commitAsAgent("Finish", { state: "ok again" });
  runner.git("switch", "--quiet", "main");
  runner.git("merge", "--quiet", "--no-ff", "--no-commit", "topic");
  const merge = runner.commit({}, undefined, "Merge pull request #7 from shop/topic\n\nMend the state");
  await runner.work();
  expect(await verdicts(shop)).toEqual({ "Mend the state": "unbroken" });

  runner.commit({ state: "ok" }, undefined, `Revert\n\nThis reverts commit ${merge}.`);
  await runner.work();
  expect((await shop.attempt(`git:${merge}`)).judgements.latest?.verdict).toBe("rolled_back");
});

test("a commit that is reported first-hand after the runner has read it stays one attempt, and is checked", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  const commits = [
    runner.commitAsAgent("Break", { state: "bad" }),
    runner.commitAsAgent("Explain", { "README.md": "Hi" }),
  ];
  await runner.work();

  await shop.send(
    attempt("turn", { title: "The turn", cohort: CLAUDE, commit: commits[1], commits: commits.slice(0, 1) }),
  );
  await runner.work();

  expect(await verdicts(shop)).toEqual({ "The turn": "broken" });
});

test("an agent's own token earns a check only of a commit that bears its marker", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  const [own, other] = [runner.commitAsAgent("Mine", { a: "a" }), runner.commit({ b: "b" })];
  const agent = await shop.asAgent("claude-code");
  await agent.send(
    [own, other].map((commit, index) =>
      attempt(commit, { title: ["Mine", "A person's"][index], cohort: CLAUDE, commit }),
    ),
  );
  await runner.work();

  expect(await verdicts(shop)).toEqual({ Mine: "unbroken", "A person's": undefined });
  expect((await shop.attempt(own)).report?.ownClaims).toEqual([]);
});

test("history is checked only as far as was asked, and Attention counts the rest", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  const hashes = ["a", "b", "c"].map((name) => runner.commitAsAgent(name, { [name]: name }));
  await shop.send(
    hashes.map((commit, index) =>
      attempt(`git:${commit}`, { title: "abc"[index], commit, mergedOnly: true }),
    ),
  );
  await registerRepository(shop.db, shop.callers.admin, {
    ...runner.place,
    path: `${runner.path}/`,
    after: hashes[2],
    history: 2,
  });
  await runner.work();

  expect(await verdicts(shop)).toEqual({ a: undefined, b: "unbroken", c: "unbroken" });
  expect((await shop.attempt(`git:${hashes[2]}`)).checked?.history).toBe(true);
  expect(await attention(shop)).toContain("1 change by agents has not been checked");
});

test("with no goal, or one that is not committed, Attention says so until it is", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, {});
  expect(await attention(shop)).toEqual(["The goal folder of api has no goal"]);

  runner.write(goalFile());
  await runner.work();
  expect(await apiOf(shop).items("/attention")).toMatchObject([
    { detail: expect.stringContaining("git add .evidence") },
  ]);

  runner.commit();
  await runner.work();
  expect(await attention(shop)).toEqual(["The goal “works” has never been proved"]);
});

test.each([
  ["a second apart", SECOND],
  ["within one second", 0],
])("an ordinary goal that broke among commits %s is traced to its commit", async (_, apart) => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  const start = shop.pass(10 * SECOND);
  const hashes = [];
  const add = (files: object) => hashes.push(runner.commit(files as never, start + hashes.length * apart));
  add({ a: "a" });
  await runner.request();
  for (const files of [
    { b: "b" },
    { state: "bad" },
    { "README.md": "1" },
    { "README.md": "2" },
    { "README.md": "3" },
  ])
    add(files);
  await shop.send(
    proof("works", hashes[5], "failed", {
      parent: hashes[4],
      requestedAt: shop.ago(0),
      commitTime: new Date((start + 5 * apart) / 1000).toISOString(),
    }),
  );
  expect((await shop.finding("proof_regression")).observation.detail).toContain(
    `broken after ${hashes[0].slice(0, 7)}`,
  );

  await runner.work();

  const { item } = await apiOf(shop).read(`/proofs/${(await shop.goal("works")).id}`);
  expect(item).toMatchObject({ state: "failed", suspects: [{ commit: hashes[2] }], suspectsComplete: true });
  expect(item.current.commit).toBe(hashes[5]);
});

test("pinned proofs narrow the search, so that only its two ends are run", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  await runner.request();
  const hashes = Array.from({ length: 12 }, (_, at) =>
    runner.commit(at === 1 ? { state: "bad" } : { [at]: "x" }),
  );
  await shop.send(
    proof("works", hashes[0], "passed", { pinned: true }),
    proof("works", hashes[1], "failed", { pinned: true }),
  );
  await runner.request();

  const bisected = (await runner.proofs()).filter(({ links }) => links?.[0]?.kind === "bisection");
  expect(bisected.map(({ commit }) => commit)).toEqual([hashes[1], hashes[0]]);
});
