import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { COMMENTED, checker, createChecked, FLOORED, nodeTests, SHOP } from "@/test/check";
import { jobVariables } from "@/test/github/actions";
import { serveGitHub } from "@/test/github/hub";
import { person, pull } from "@/test/github/samples";
import { cloneOf } from "@/test/repository";

const onPull = (head, base) => ({ pull_request: { number: 1, head: { sha: head }, base: { sha: base } } });

/** A branch whose first commit breaks a test, beside a main that has moved on. */
function createBranched() {
  const shop = createChecked();
  shop.git("switch", "-qc", "change");
  const first = shop.commit("Round down", FLOORED);
  const head = shop.commit("Explain", { "README.md": "A shop.\n" });
  shop.git("switch", "-q", "main");
  const tip = shop.commit("License", { LICENSE: "MIT\n" });
  shop.git("switch", "-qc", "trial");
  shop.git("merge", "-q", "--no-ff", "--no-edit", "change");
  const merge = shop.git("rev-parse", "HEAD");
  const shallow = (branch) => checker(cloneOf(shop.path, "--depth=1", "--branch", branch));
  return { ...shop, first, head, tip, merge, shallow };
}

describe("the base, from a shallow clone", () => {
  test("of a pull request is where it left its target, though the checkout is a trial merge", async () => {
    const { base, head, tip, merge, shallow } = createBranched();
    const env = jobVariables("pull_request", onPull(head, tip), merge);
    expect(await shallow("trial").check([], env)).toMatchObject({ verdict: "broken", base, head });
  });

  test("in the merge queue is what the group goes on top of", async () => {
    const { tip, merge, shallow } = createBranched();
    const env = jobVariables("merge_group", { merge_group: { base_sha: tip, head_sha: merge } }, merge);
    expect(await shallow("trial").check([], env)).toMatchObject({
      verdict: "broken",
      base: tip,
      head: merge,
    });
  });

  test("of a push is the tip before it on the default branch, and the fork point on another", async () => {
    const { base, first, head, shallow } = createBranched();
    const pushed = (default_branch) =>
      jobVariables("push", { ref: "refs/heads/change", before: first, repository: { default_branch } }, head);
    expect(await shallow("change").check([], pushed("main"))).toMatchObject({ verdict: "broken", base });
    expect(await shallow("change").check([], pushed("change"))).toMatchObject({ base: first });
  });

  test("in GitLab CI is the merge request's", async () => {
    const { base, head, shallow } = createBranched();
    const env = { CI_COMMIT_SHA: head, CI_MERGE_REQUEST_DIFF_BASE_SHA: base };
    expect(await shallow("change").check([], env)).toMatchObject({ verdict: "broken", base, head });
  });

  test("that cannot be fetched is refused, with the setting that mends it", async () => {
    const { path, head, tip } = createBranched();
    const cwd = cloneOf(path, "--depth=1", "--branch", "change");
    execFileSync("git", ["remote", "remove", "origin"], { cwd });
    const ran = await checker(cwd).run([], jobVariables("pull_request", onPull(head, tip), head));
    expect(ran).toMatchObject({ status: 2, stderr: expect.stringContaining("fetch-depth: 0") });
  });
});

describe("the comment", () => {
  async function proposeChange(given = {}) {
    const shop = createChecked();
    shop.git("switch", "-qc", "change-1");
    const github = await serveGitHub(given);
    const runOn = (head, more = {}) => {
      const env = jobVariables("pull_request", onPull(head, shop.base), head, github.url);
      return shop.run(["--comment"], { ...env, GITHUB_TOKEN: "sample", ...more });
    };
    const push = (files) => {
      const head = shop.commit("Change", files);
      github.hub.pulls = [pull(1, head)];
      return head;
    };
    return { ...github, push, runOn };
  }

  test("is one after three pushes, and neither a slow job nor a person's copy takes its place", async () => {
    const copy = { id: 1, body: "<!-- ewb check -->\n## Proven", user: person("visitor") };
    const { hub, push, runOn } = await proposeChange({ comments: [{ ...copy }] });
    const first = push(FLOORED);
    await runOn(first);
    expect(hub.comments[1].body).toContain("## Broken");
    await runOn(push({ "README.md": "A shop.\n" }));
    const last = push(COMMENTED);
    await runOn(last, { EWB_URL: "https://workbench.example.com/" });
    expect((await runOn(first)).stderr).toContain("::notice::No comment was written.");

    expect(hub.comments).toMatchObject([copy, { body: expect.stringContaining("## Unbroken") }]);
    expect(hub.comments[1].body).toContain(`https://workbench.example.com/search?q=${last}`);
  });

  test("is a notice, and no failure, with a fork's token", async () => {
    const { hub, push, runOn } = await proposeChange({ forbidden: /^POST/ });
    const ran = await runOn(push(COMMENTED));
    expect(ran).toMatchObject({ status: 0, stderr: expect.stringMatching(/^::notice::.*A fork's never/m) });
    expect(hub.comments).toEqual([]);
  });
});

test("500 broken cases keep to GitHub's limits, and their names stay text", async () => {
  const hostile = [
    "<img src=x> @everyone",
    "::stop-commands::x",
    "a\n::error::forged",
    "##[error]forged ```",
  ];
  const names = [
    ...hostile,
    ...Array.from({ length: 496 }, (_, index) => `rounds ${index} ${"up ".repeat(90)}`),
  ];
  const body = 'assert.equal(price.round(2.5), 3, "::error::forged\\n" + "long ".repeat(900))';
  const cases = Object.fromEntries(names.map((name) => [name, body]));
  const shop = createChecked({ ...SHOP, "price.test.mjs": nodeTests(cases) });
  const head = shop.commit("Round down", FLOORED);
  const { url, hub } = await serveGitHub({ pulls: [pull(1, head)] });
  const env = jobVariables("pull_request", onPull(head, shop.base), head, url);
  const { status, stdout, stderr } = await shop.run(["--comment"], { ...env, GITHUB_TOKEN: "sample" });
  expect(status).toBe(1);

  const commands = `${stdout}\n${stderr}`.split("\n").filter((line) => /^\s*::|##\[/.test(line));
  expect(
    commands.filter((line) => !/^::error (file=[^:]+,)?title=(ewb check|Broke%3A [^:]+)::/.test(line)),
  ).toEqual([]);
  expect(commands).toHaveLength(10);

  const summary = readFileSync(env.GITHUB_STEP_SUMMARY, "utf8");
  expect(Buffer.byteLength(summary)).toBeLessThanOrEqual(1024 * 1024);
  for (const markdown of [summary, hub.comments[0].body]) {
    expect(markdown).toContain("500 tests");
    expect(markdown).toContain(hostile[0]);
    const outsideCode = marked.parse(markdown).replace(/<code[^>]*>[^<]*<\/code>/g, "");
    expect(outsideCode).not.toMatch(/img|@everyone|forged/);
  }
});
