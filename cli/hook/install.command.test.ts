import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "@/db/package";
import { folderWith } from "@/test/command";
import { useWorkbench } from "@/test/database";
import { hookedShop } from "@/test/hook";
import { cloneOf } from "@/test/repository";
import { hookEvent, PATIENT, toolCall } from "@/test/shop";

const workbench = useWorkbench();
const hooked = (project) => hookedShop(workbench(), project);

function runInstalled(file, event, cwd, input, path = process.env.PATH) {
  const { command } = JSON.parse(readFileSync(file, "utf8")).hooks[event][0].hooks[0];
  const env = { ...PATIENT, PATH: path, EWB_DATA_DIR: workbench().dataDir };
  return spawnSync("/bin/sh", ["-c", command], { cwd, input, env, encoding: "utf8" });
}

test("installing keeps the other settings, gives a command that works, and can be undone", async () => {
  const shop = await hooked("installed");
  const path = join(shop.path, ".claude/settings.local.json");
  const before = { model: "large", hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] } };
  shop.write({ ".claude/settings.local.json": before });
  await shop.hook("", ["--install"]);
  await shop.hook("", ["--install", "--enforce", "--agent", "it's $mine"]);

  const { hooks } = JSON.parse(readFileSync(path, "utf8"));
  expect(hooks.Stop).toHaveLength(2);
  const input = toolCall(shop.path, "Bash", { command: "git push && gh pr merge" });
  const { stdout } = runInstalled(path, "PreToolUse", shop.path, input);
  expect(stdout).toMatch(/"deny".*needs autonomy level 5/);
  expect((await shop.list("activity"))[0].title).toContain("it's $mine");

  await shop.hook("", ["--uninstall"]);
  expect(JSON.parse(readFileSync(path, "utf8"))).toEqual(before);

  shop.write({ ".claude/settings.local.json": "{ broken" });
  expect((await shop.hook("", ["--install"])).status).toBe(2);
  expect(readFileSync(path, "utf8")).toBe("{ broken");
});

test.each([
  ["claude-code", ".claude/settings.json", "PreToolUse"],
  ["codex", ".codex/hooks.json", "PreToolUse"],
  ["gemini-cli", ".gemini/settings.json", "BeforeTool"],
])(
  "for %s, a person's own hook stays out of git, and the team's works in another clone",
  async (tool, file, event) => {
    const shop = await hooked(`team-${tool}`);
    const install = (...args) => shop.hook("", ["--install", "--enforce", ...args], {}, tool);
    await install();
    expect(shop.git("status", "--porcelain")).toBe("");

    await install("--shared");
    expect(shop.git("status", "--porcelain", "--untracked-files=all")).toBe(`?? ${file}`);
    expect(readFileSync(join(shop.path, file), "utf8")).not.toContain("/");
    expect(await install()).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("The team's hook is in"),
    });

    shop.commit("Share the hook");
    const [clone, bin] = [cloneOf(shop.path), folderWith()];
    symlinkSync(packagePath("dist", "ewb.js"), join(bin, "ewb"));
    const input = hookEvent(clone, event, { tool_name: "Bash", tool_input: { command: "gh pr merge" } });
    const { stdout } = runInstalled(join(clone, file), event, clone, input, `${bin}:${process.env.PATH}`);
    expect(stdout).toContain("needs autonomy level 5");
  },
);

test("a settings file that is in git gets no path of this machine", async () => {
  const shop = await hooked("tracked");
  shop.commit("Settings", { ".gemini/settings.json": "\uFEFF{}\r\n" });
  expect(await shop.hook("", ["--install"], {}, "gemini-cli")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--shared"),
  });
  expect((await shop.hook("", ["--install", "--shared"], {}, "gemini-cli")).status).toBe(0);
});

test("without ewb, the team's hook refuses Gemini CLI's calls if it enforces, and never holds its stop", async () => {
  const shop = await hooked("missing");
  await shop.hook("", ["--install", "--shared", "--enforce"], {}, "gemini-cli");
  const exitOf = (event) =>
    runInstalled(join(shop.path, ".gemini/settings.json"), event, shop.path, "", folderWith()).status;
  expect([exitOf("BeforeTool"), exitOf("AfterAgent")]).toEqual([2, 1]);
});

test("a person's own hook gives way to the team's that came with a pull", async () => {
  const shop = await hooked("both");
  await shop.hook("", ["--install", "--enforce"]);
  const own = () =>
    runInstalled(
      join(shop.path, ".claude/settings.local.json"),
      "PreToolUse",
      shop.path,
      toolCall(shop.path, "Edit"),
    ).stdout;
  expect(own()).toContain("ask");
  await shop.hook("", ["--install", "--shared", "--settings", ".claude/settings.json"]);
  expect(own()).toBe("");
});
