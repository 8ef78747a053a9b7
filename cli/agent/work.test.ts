import { expect, test } from "vitest";
import { createRepository } from "@/test/repository";
import { takeBaseline } from "./baseline";
import { findWork } from "./work";

test("what was there before is not a change, and an edit to it is", async () => {
  const { path, commit, write } = createRepository();
  commit("Start", { "a.txt": "a" });
  write({ "a.txt": "edited", "draft.txt": "draft" });
  const before = await takeBaseline(path);
  expect(await findWork(path, before)).toBeNull();

  write({ "draft.txt": "a longer draft", "new/ü b.txt": "b" });
  expect(await findWork(path, before)).toMatchObject({ commits: [], files: ["draft.txt", "new/ü b.txt"] });
});

test("commits that were made count, from the very first, and those that were only moved to do not", async () => {
  const { path, commit, git } = createRepository();
  const unborn = await takeBaseline(path);
  const first = commit("Start", { "a.txt": "a" });
  expect(await findWork(path, unborn)).toMatchObject({ commits: [first], files: ["a.txt"] });

  git("switch", "--quiet", "--create", "others");
  commit("Another's", { "b.txt": "b" });
  git("switch", "--quiet", "main");
  const before = await takeBaseline(path);
  git("merge", "--quiet", "others");
  const own = [commit("One", { "c.txt": "c" }), commit("Two", { "d.txt": "d" })];
  expect(await findWork(path, before)).toMatchObject({ commits: own, files: ["c.txt", "d.txt"] });
});

/** A branch with a person's commit on it, and a main that has moved on. */
function diverged() {
  const repository = createRepository();
  const { commit, git } = repository;
  commit("Start", { "a.txt": "a\n" });
  git("branch", "draft");
  commit("On main", { "a.txt": "main\n", "main.txt": "main\n" });
  git("switch", "--quiet", "draft");
  commit("The person's", { "draft.txt": "draft\n" });
  const changed = ({ range }) => git("diff", "--name-status", range.baseTree, range.tree).split("\n");
  return { ...repository, changed };
}

test.each(["rebase", "merge"])(
  "to %s main is no work, and takes nothing from the work around it",
  async (verb) => {
    const { path, commit, git, write, changed } = diverged();
    const idle = await takeBaseline(path);
    const start = git("rev-parse", "HEAD");
    git(verb, "--quiet", "main");
    expect(await findWork(path, idle)).toBeNull();

    git("reset", "--quiet", "--hard", start);
    const before = await takeBaseline(path);
    commit("The agent's", { "own.txt": "own\n" });
    git(verb, "--quiet", "main");
    write({ "a.txt": "main\nmore\n" });
    const work = await findWork(path, before);
    expect(work.commits).toEqual([git("log", "--format=%H", "--grep=The agent's")]);
    expect(changed(work)).toEqual(["M\ta.txt", "A\town.txt"]);
    expect(git("show", `${work.range.baseTree}:a.txt`)).toBe("main");
  },
);

test("a commit that is amended counts once, and one on a branch that was left is still checked", async () => {
  const { path, commit, git, changed } = diverged();
  const before = await takeBaseline(path);
  git("switch", "--quiet", "--create", "fix");
  commit("Fix", { "own.txt": "own\n" });
  git("commit", "--quiet", "--amend", "--message", "Fix it");
  git("switch", "--quiet", "draft");
  const work = await findWork(path, before);
  expect(work).toMatchObject({ commits: [git("rev-parse", "fix")], range: { isDirty: false } });
  expect(changed(work)).toEqual(["A\town.txt"]);
});

test("the person's uncommitted edits are in both trees, and their index is left alone", async () => {
  const { path, git, write, changed } = diverged();
  write({ "a.txt": "the person's\n", "staged.txt": "staged\n" });
  git("add", "staged.txt");
  const before = await takeBaseline(path);
  write({ "a.txt": "the person's\nthe agent's\n", "draft.txt": null, "node_modules/a/index.js": "" });
  const status = git("status", "--porcelain");
  const work = await findWork(path, before);
  expect(changed(work)).toEqual(["M\ta.txt", "D\tdraft.txt"]);
  expect(git("show", `${work.range.baseTree}:a.txt`)).toBe("the person's");
  expect(git("status", "--porcelain")).toBe(status);
});

test("a file that no tree can hold is named", async () => {
  const { path, write } = diverged();
  const before = await takeBaseline(path);
  write({ "dump.sql": "x".repeat(51 * 1024 * 1024) });
  expect(await findWork(path, before)).toMatchObject({ unseen: ["dump.sql"] });
});
