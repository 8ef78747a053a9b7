import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { command } from "./hook";

async function printed(...args) {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  try {
    await command.parseAsync(["claude-code", "--json", ...args], { from: "user" });
    return JSON.parse(write.mock.calls.map(([text]) => text).join(""));
  } finally {
    write.mockRestore();
  }
}

test("installing and uninstalling answer in JSON, and the installed hook does not get the option", async () => {
  const folder = mkdtempSync(join(tmpdir(), "ewb-settings-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const settings = join(folder, "settings.json");

  expect(await printed("--install", "--enforce", "--project", "shop", "--settings", settings)).toEqual({
    settings,
    installed: true,
    project: "shop",
    enforce: true,
  });
  expect(readFileSync(settings, "utf8")).toContain('claude-code --project=shop --enforce"');
  expect(await printed("--uninstall", "--settings", settings)).toEqual({ settings, installed: false });
});
