import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "@/test/command";
import { createRepository } from "@/test/repository";
import { findRevision } from "./revision";

const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
    cwd,
    encoding: "utf8",
    env: { PATH: process.env.PATH, GIT_COMMITTER_DATE: "2026-03-04T12:00:00+02:00" },
  }).trim();

const repository = folderWith({ "cart.js": "" });
git(repository, "init", "-q", "-b", "main");
git(repository, "commit", "-q", "--allow-empty", "-m", "Begin");
git(repository, "switch", "-q", "-c", "cart");
git(repository, "add", ".");
git(repository, "commit", "-q", "-m", "Add a cart");
const [head, parent] = git(repository, "log", "--format=%H").split("\n");

const find = (given, env = {}, cwd = repository) => findRevision(given, { cwd, env });

test("git tells all that the options and the CI do not", async () => {
  expect(await find({})).toEqual({
    commit: head,
    parent,
    branch: "cart",
    defaultBranch: "main",
    commitTime: "2026-03-04T10:00:00.000000Z",
    changedFiles: ["cart.js"],
  });
});

test("a shallow clone still names the parent", async () => {
  const clone = folderWith();
  git(clone, "clone", "-q", "--depth=1", `file://${repository}`, ".");
  expect(await find({}, {}, clone)).toMatchObject({ commit: head, parent, changedFiles: undefined });
});

test("options come before the CI, and the CI before git", async () => {
  const env = { CI_COMMIT_SHA: parent, CI_COMMIT_REF_NAME: "release" };
  expect(await find({}, env)).toMatchObject({ commit: parent, branch: "release" });
  expect(await find({ commit: head.slice(0, 8), branch: "next" }, env)).toMatchObject({
    commit: head,
    branch: "next",
  });
});

test("a commit from elsewhere borrows nothing from the repository here", async () => {
  expect(await find({ commit: "9f2c1e7" })).toEqual({ commit: "9f2c1e7" });
});

test("uncommitted changes anywhere but in the goals are of no commit, unless one is named", async () => {
  const { path, commit, write } = createRepository();
  const last = commit("Start", { "cart.js": "", "docs/a.md": "", ".evidence/goals/a.json": "" });
  const inside = join(path, "docs");
  write({ ".evidence/goals/a.json": "{}" });
  expect((await find({}, {}, inside)).commit).toBe(last);

  write({ "cart.js": "// mended" });
  expect(await find({}, {}, inside)).toEqual({ branch: "main", defaultBranch: "main", pinned: true });
  expect(await find({ commit: "HEAD" }, {}, inside)).toMatchObject({ commit: last, branch: "main" });
});

test("a pull request is its head commit on its own branch, even when a fork calls that main", async () => {
  const event = folderWith({ "event.json": JSON.stringify({ pull_request: { head: { sha: head } } }) });
  const env = {
    GITHUB_EVENT_PATH: join(event, "event.json"),
    GITHUB_SHA: "0".repeat(40),
    GITHUB_REF_NAME: "7/merge",
    GITHUB_BASE_REF: "main",
  };
  expect(await find({}, { ...env, GITHUB_HEAD_REF: "cart" })).toMatchObject({
    commit: head,
    branch: "cart",
    defaultBranch: "main",
  });
  expect((await find({}, { ...env, GITHUB_HEAD_REF: "main" })).branch).toBe("fork/main");
});

test.each([
  ["cart", 1, "cart"],
  ["main", 1, "main"],
  ["main", 2, "fork/main"],
])(
  "after a workflow on %s of repository %i, it is the commit that was tested, on %s",
  async (head_branch, id, branch) => {
    const workflow_run = { head_sha: head, head_branch, head_repository: { id }, repository: { id: 1 } };
    const event = folderWith({
      "event.json": JSON.stringify({ workflow_run, repository: { default_branch: "main" } }),
    });
    const env = { GITHUB_EVENT_PATH: join(event, "event.json"), GITHUB_SHA: parent, GITHUB_REF_NAME: "main" };
    expect(await find({}, env)).toMatchObject({ commit: head, parent, branch });
  },
);
