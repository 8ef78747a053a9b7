import { expect, test } from "vitest";
import { subjectIn } from "@/cli/goals/prove";
import { parseRemote } from "@/server/integrations/git/remote";
import { commitFacts } from "@/server/runner/repository";
import { createRepository } from "@/test/repository";
import { takeBaseline } from "./baseline";
import { changeFields } from "./changes";
import { findWork } from "./work";

test("an attempt is titled by its first commit, else by its files", async () => {
  const { path, commit } = createRepository();
  const commits = [commit("Add a cart\n\nAt length", { "a.txt": "a" }), commit("Tidy", { "b.txt": "b" })];
  const titleOf = async (commits, files) => (await changeFields(path, { commits, files })).title;
  expect(await titleOf(commits, ["a.txt"])).toBe("Add a cart");
  expect(await titleOf([], ["a.txt"])).toBe("Changed a.txt");
  expect(await titleOf([], ["a.txt", "b.txt", "c.txt"])).toBe("Changed a.txt and 2 more files");
  expect(await titleOf([], [])).toBe("No change");
});

test.each([
  ["git@github.example:acme/shop.git", "acme/shop"],
  ["https://user:secret@github.example/acme/shop/", "acme/shop"],
  ["ssh://git@gitlab.example:2222/acme/team/shop.git", "acme/team/shop"],
  ["/srv/shop", undefined],
  ["file:///srv/shop", undefined],
])("the remote %s names %s", (remote, name) => {
  expect(parseRemote(remote).name).toBe(name);
});

test("a commit of 3,000 files is recorded with them all, by an agent and by a goal's run", async () => {
  const { path, commit } = createRepository();
  commit("Start", { "a.txt": "a" });
  const before = await takeBaseline(path);
  const large = commit(
    "Large",
    Object.fromEntries(Array.from({ length: 3_000 }, (_, at) => [`src/${at}`, ""])),
  );
  const recorded = [
    await changeFields(path, await findWork(path, before)),
    await commitFacts(path, large),
    await subjectIn(path, "main"),
  ];
  expect(recorded.map(({ changedFiles }) => changedFiles?.length)).toEqual([3_000, 3_000, 3_000]);
});
