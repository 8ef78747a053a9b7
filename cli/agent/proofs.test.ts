import { expect, test } from "vitest";
import { createRepository } from "@/test/repository";
import { speaksForBranch } from "./proofs";

test("a commit speaks for a team's branch only once it is pushed", async () => {
  const { path, commit, git } = createRepository();
  git("update-ref", "refs/remotes/origin/main", commit("Start", { "a.txt": "a" }));
  const subject = { branch: "main", commit: commit("Local", { "b.txt": "b" }) };
  expect(await speaksForBranch("http://127.0.0.1:4780", path, subject)).toBe(true);
  expect(await speaksForBranch("https://workbench.example", path, subject)).toBe(false);
  git("update-ref", "refs/remotes/origin/main", subject.commit);
  expect(await speaksForBranch("https://workbench.example", path, subject)).toBe(true);
});
