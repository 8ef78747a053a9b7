import { expect, test } from "vitest";
import { levelOfTool } from "./tool-levels";

test.each([
  ["Read", {}, 0],
  ["Grep", {}, 0],
  ["Edit", {}, 2],
  ["mcp__notes__anything", {}, 2],
  ["mcp__github__push_files", {}, 3],
  ["mcp__github__create_pull_request", { draft: true }, 3],
  ["mcp__github__create_pull_request", {}, 4],
  ["mcp__github__merge_pull_request", {}, 5],
])("%s with %j needs level %i", (tool, input, level) => {
  expect(levelOfTool(tool, input)).toBe(level);
});

test.each([
  ["ls", 2],
  ["git commit -m 'then git push'", 2],
  ["git stash push", 2],
  ["echo gh pr merge # git push", 2],
  ["cat <<'END'\ngit push\nEND", 2],
  ["git merge main", 2],
  ["gh api repos/acme/shop/pulls", 2],
  ["git push", 3],
  ["/usr/bin/git -C api -c a=b 'push' origin", 3],
  ["A=1 timeout 5 git push", 3],
  ["npm test &&\n  git push | tee log", 3],
  ['echo "$(git push)"', 3],
  ["if true; then (git push); fi", 3],
  ["bash <<END\ngit push\nEND", 3],
  ["gh pr create --draft", 3],
  ["git push; gh pr create --title 'Not --draft'", 4],
  ["gh pr create --draft=false", 4],
  ["glab mr create -d text", 4],
  ["gh -R acme/shop pr ready 7", 4],
  ["gh api repos/acme/shop/pulls -f head=x", 4],
  ["gh pr create --draft || gh pr merge", 5],
  ["env bash -lc 'gh pr merge 7'", 5],
  ["eval gh pr merge", 5],
  ["gh api -X PUT repos/acme/shop/pulls/7/merge", 5],
  ["git push && echo 'unclosed", 3],
])("%j needs level %i", (command, level) => {
  expect(levelOfTool("Bash", { command })).toBe(level);
});
