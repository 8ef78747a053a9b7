import { expect, test } from "vitest";
import { claudeCode } from "./claude-code";
import { codex } from "./codex";
import { geminiCli } from "./gemini-cli";
import { levelOf } from "./tool-levels";

const levelOfTool = (tool, input) => levelOf(claudeCode.classify(tool, input));

test.each([
  ["Read", {}, 0],
  ["Grep", {}, 0],
  ["Edit", {}, 2],
  ["Agent", { isolation: "worktree" }, 0],
  ["Agent", { isolation: "remote" }, 3],
  ["RemoteTrigger", { action: "run" }, 3],
  ["PowerShell", { command: "ls" }, 2],
  ["Monitor", { command: "git push" }, 3],
  ["mcp__shell__run", { command: "ls" }, 2],
  ["mcp__notes__anything", {}, 2],
  ["mcp__github__push_files", {}, 3],
  ["mcp__github__create_pull_request", { draft: true }, 3],
  ["mcp__github__create_pull_request", {}, 4],
  ["mcp__github__merge_pull_request", {}, 5],
])("%s with %j needs level %i", (tool, input, level) => {
  expect(levelOfTool(tool, input)).toBe(level);
});

test.each([
  ["ls", 0],
  ["ls -la src/*.ts 2>/dev/null", 0],
  ["grep -rn 'a|b$' . | sort | uniq -c | head -20", 0],
  ['cd api && git status --short; git --no-pager diff HEAD~1 -- "a b.ts" 2>&1', 0],
  ["find . -name '*.ts' | xargs grep -l cart", 0],
  ["sed -n '1,20p' cart.js", 0],
  ["git branch -a", 0],
  ["wc -l < cart.js", 0],
  ["", 2],
  ["ls > list", 2],
  ["ls >& list", 2],
  ["ls | tee list", 2],
  ["./ls", 2],
  ["PATH=. ls", 2],
  ["cat $(touch a)", 2],
  ["cat <(touch a)", 2],
  ["find . $ACTION", 2],
  ["find . -{delete,print}", 2],
  ["find . -delete", 2],
  ["ls() { rm a; }; ls", 2],
  ["sort -uo a a", 2],
  ["uniq a b", 2],
  ["rg --pre ./run a", 2],
  ["sed -i 1d a", 2],
  ["sed -n 1p -i a", 2],
  ["sed -n '1w b' a", 2],
  ["ls | xargs rm", 2],
  ["git branch -D main", 2],
  ["git diff --output=a", 2],
  ["git grep -Orm a", 2],
  ["git -c core.pager=./run log", 2],
  ["ls 'unclosed", 2],
  ["ls; git push", 3],
  ["git -c alias.up=push up", 3],
  ["git -c alias.a=b -c 'alias.B=push -f' a", 3],
  ["git -c 'alias.up=!gh pr merge' up", 5],
  ["git --config-env=alias.up=WORD up", 3],
  ["git -c alias.up=push status", 2],
  ["git config alias.up push && git up", 3],
  ["git rebase --exec 'git push' main", 3],
  ["git submodule foreach git push", 3],
  ["git commit -m 'then git push'", 2],
  ["git stash push", 2],
  ["echo gh pr merge # git push", 0],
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

test("an alias in git's configuration counts as what it stands for", () => {
  const aliases = { up: "push origin", st: "status" };
  expect(
    ["git up", "git st", "git other"].map((script) => levelOf({ script }, (name) => aliases[name])),
  ).toEqual([3, 2, 2]);
});

test("Codex's patch is an edit of the files that it names, and no shell", () => {
  const command =
    "*** Begin Patch\r\n*** Update File: a.sh\r\n*** Move to: b.sh\r\n git push\r\n*** End Patch";
  expect(codex.classify("apply_patch", { command })).toEqual({ level: 2, edits: ["a.sh", "b.sh"] });
});

test.each([
  ["grep_search", {}, 0],
  ["replace", {}, 2],
  ["run_shell_command", { command: "git status" }, 0],
  ["run_shell_command", { command: "git push" }, 3],
  ["mcp_github_merge_pull_request", {}, 5],
])("Gemini CLI's %s with %j needs level %i", (tool, input, level) => {
  expect(levelOf(geminiCli.classify(tool, input))).toBe(level);
});
