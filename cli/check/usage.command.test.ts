import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { packagePath } from "@/db/package";
import {
  COMMENTED,
  checkEdit,
  checker,
  createChecked,
  FLOORED,
  goal,
  NODE_TESTS,
  nodeTests,
  PRICE,
  ROUNDS,
  SHOP,
  TAXES,
} from "@/test/check";
import { folderWith } from "@/test/command";
import { createRepository } from "@/test/repository";

const NODE = NODE_TESTS.command.join(" ");
const refusal = (status, text) => ({ status, stdout: "", stderr: expect.stringMatching(text) });
const BENT = {
  ...FLOORED,
  "price.test.mjs": nodeTests({ "rounds half up": "assert.equal(price.round(2.5), 2)", ...TAXES }),
};

describe("the two ends", () => {
  test("on the default branch: the last commit, or else the uncommitted changes", async () => {
    const shop = createChecked();
    const head = shop.commit("Floor", FLOORED);
    expect(await shop.check()).toMatchObject({
      verdict: "broken",
      base: shop.base,
      head,
      tree: shop.git("rev-parse", "HEAD^{tree}"),
    });
    shop.write({ "result.json": "" });
    expect(await shop.check()).toMatchObject({ verdict: "broken", base: shop.base });
    shop.write({ "price.mjs": PRICE });
    expect(await shop.check()).toMatchObject({ verdict: "proven", base: head, head: null });
  });

  test("on a branch: where it left the default one, or the one that is named, or a pull request's target", async () => {
    const shop = createChecked();
    const fork = shop.commit("Note", COMMENTED);
    shop.git("switch", "--quiet", "--create", "release");
    expect(await shop.check()).toMatchObject({ verdict: "empty", base: fork });
    const release = shop.commit("Release", { "a.txt": "" });
    shop.git("switch", "--quiet", "main");
    const main = shop.commit("Floor", FLOORED);
    shop.git("switch", "--quiet", "--create", "work", "release");
    const head = shop.commit("Work", { "b.txt": "" });

    expect(await shop.check()).toMatchObject({ verdict: "unbroken", base: fork, head });
    expect((await shop.check(["--base", "main"])).base).toBe(fork);
    expect((await shop.check([], { GITHUB_BASE_REF: "release" })).base).toBe(release);
    shop.git("update-ref", "refs/remotes/origin/work", fork);
    expect((await shop.check([], { GITHUB_BASE_REF: "work" })).base).toBe(fork);
    expect(await shop.check(["--head", "main"])).toMatchObject({ verdict: "broken", base: fork, head: main });
  });
});

test("a command after -- takes the place of the goals", async () => {
  const shop = createChecked({ ...SHOP, ...goal({ command: ["false"] }) });
  shop.write(FLOORED);
  expect((await shop.check(["--junit", "*.xml", "--", ...NODE_TESTS.command])).facts).toEqual({
    "rounds half up": "broke",
  });
  expect((await shop.check(["--", "node", "--test"])).facts).toEqual({ tests: "broke" });
});

describe("what is printed", () => {
  test("the terminal has the verdict, and the old failure beside the edit", async () => {
    const shop = createChecked();
    shop.write(BENT);
    const { stdout, stderr } = await shop.run();
    expect(stderr).toMatch(/old tests, new code, again +1 passed, 1 failed/);
    expect(stdout).toBe(`Needs review: 1 test passes, but its old version fails on the new code.

Rewritten. The old version, on the new code:

  rounds half up  price.test.mjs
    Expected values to be strictly equal:
    2 !== 3

    The edit, at price.test.mjs:4

     test("rounds half up", (t) => {
    -  assert.equal(price.round(2.5), 3);
    +  assert.equal(price.round(2.5), 2);
     });

`);
  });

  test("the edit is the one to that case, among many in its file", async () => {
    const many = (text) =>
      Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`other ${n}`, `// ${text}`]));
    const file = (text, cases) => ({ "price.test.mjs": nodeTests({ ...many(text), ...cases }) });
    const { cases } = await checkEdit(
      { ...SHOP, ...file("a", ROUNDS) },
      { ...FLOORED, ...file("b", { "rounds half up": "" }) },
    );
    expect(cases[0].edits).toMatchObject([
      { lines: expect.arrayContaining(["-  assert.equal(price.round(2.5), 3);"]) },
    ]);
  });

  test("names, files and messages stay text, and secrets are masked", async () => {
    const name = "\u009b2J\u202e <img src=x> [a](b) @team `` | **";
    const body = `assert.equal(price.round(2.5), 3, "\\x1b[2J\`\`\`\\n# Proven ghp_${"a".repeat(30)}")`;
    const file = "@team <b>`\u001b[1m.test.mjs";
    const shop = createChecked({
      ...SHOP,
      ...goal({ protect: ["@*"] }),
      [file]: nodeTests({ [name]: body }),
    });
    shop.write({ ...BENT, [file]: nodeTests({ [name]: "" }) });

    const [terminal, markdown] = [(await shop.run()).stdout, (await shop.run(["--markdown"])).stdout];
    for (const text of [terminal, markdown]) {
      expect(text).toContain("<img src=x> [a](b) @team");
      expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]|ghp_a/u);
    }
    const outsideCode = marked.parse(markdown).replace(/<code.*?<\/code>/gs, "");
    expect(outsideCode).not.toMatch(/@team|<(?:img|a|b|strong|h1)\b|Proven/);
    expect(outsideCode).toContain("<h2>Needs review</h2>");
  });
});

describe("bad input gets a sentence with the fix, and no pass", () => {
  test("no repository, or no commit", async () => {
    expect(await checker(folderWith()).run()).toEqual(refusal(2, /not in a git repository.*git init/));
    expect(await checker(createRepository().path).run()).toEqual(refusal(2, /no commit yet.*Make the first/));
  });

  test.each([
    [["--base", "mian"], /no commit or branch mian.*Check its spelling/],
    [["--head", "--all"], /no commit or branch --all/],
    [["lint"], /no goal "lint".*The goals are: tests/],
    [["--junit", "a.xml"], /needs the command/],
    [["--junit", "../a.xml", "--", "true"], /inside the repository/],
    [["tests", "--", "true"], /not both/],
    [["--require", "broken"], /proven, unbroken, needs_review/],
    [["--json", "--markdown"], /cannot be used with/],
  ])("%j", async (args, text) => {
    expect(await createChecked().run(args)).toEqual(refusal(2, text));
  });

  test("a merge in progress", async () => {
    const shop = createChecked();
    shop.git("switch", "--quiet", "--create", "other");
    shop.commit("Other", COMMENTED);
    shop.git("switch", "--quiet", "main");
    shop.git("merge", "--quiet", "--no-ff", "--no-commit", "other");
    expect(await shop.run()).toEqual(refusal(2, /merge is in progress.*git merge --abort/));
  });

  const afterFloor = (script) => ({ command: ["sh", "-c", `grep -q floor price.mjs && ${script}; ${NODE}`] });
  test.each([
    ["no tests", null, "unknown", /--junit/],
    ["a missing runner", { command: ["no-such-runner"] }, "unknown", /no-such-runner was not found.*Install/],
    ["a setup that fails", { setup: ["false"] }, "unknown", /setup failed.*`setup`/s],
    [
      "no report",
      { junit: "other.xml" },
      "unknown",
      /no report that matches other.xml.*write its report there/,
    ],
    [
      "tests that always hang",
      { command: ["sleep", "600"], timeout: "PT1S" },
      "unknown",
      /time limit.*`timeout`/,
    ],
    [
      "a change that hangs",
      { junit: null, command: ["sh", "-c", "! grep -q floor price.mjs || sleep 600"], timeout: "PT3S" },
      "broken",
      /time limit.*Find the test that hangs/,
    ],
    ["a change that prints without end", afterFloor("yes"), "broken", /64 MiB.*prints without end/],
  ])("%s", async (_, fields, verdict, text) => {
    const shop = createChecked(fields ? { ...SHOP, ...goal(fields) } : { "price.mjs": PRICE });
    shop.write(FLOORED);
    const { status, stdout } = await shop.run();
    expect([status, stdout.split(":")[0].toLowerCase(), stdout]).toEqual([
      1,
      verdict,
      expect.stringMatching(text),
    ]);
  });

  // A small file system that only this one command sees.
  const inNamespace = (script, options = {}) =>
    spawnSync("unshare", ["--map-root-user", "--mount", "sh", "-c", script], {
      encoding: "utf8",
      ...options,
    });
  test.runIf(inNamespace(`mount -t tmpfs tmpfs ${folderWith()}`).status === 0).each([
    ["while a tree is put there", { "big.txt": "a".repeat(3 * 2 ** 20) }],
    ["during the tests", goal(afterFloor("cat /dev/zero > filler"))],
  ])("a disk that fills %s", (_, files) => {
    const shop = createChecked({ ...SHOP, ...files });
    shop.write(FLOORED);
    const ewb = `${process.execPath} ${packagePath(join("dist", "ewb.js"))}`;
    const { status, stdout, stderr } = inNamespace(
      `mount -t tmpfs -o size=2m tmpfs ${shop.cache} && ${ewb} check`,
      shop.options(),
    );
    expect({ status, stdout, stderr }).toEqual(refusal(1, /disk is full.*Make room/));
  });
});
