import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "@/db/package";
import { folderWith } from "@/test/command";

test("a first start keeps saying what it waits for, and leaves standard output to the command", async () => {
  const root = folderWith({
    "scripts/ewb.mjs": readFileSync(packagePath("scripts/ewb.mjs")),
    "scripts/tasks.mjs": readFileSync(packagePath("scripts/tasks.mjs")),
    "package-lock.json": JSON.stringify({ packages: { "node_modules/absent": { version: "1.0.0" } } }),
    "bin/npm": "#!/bin/sh\nuntil [ -e enough ]; do sleep 0.1; done\necho no network\nexit 1\n",
  });
  chmodSync(join(root, "bin/npm"), 0o755);
  const release = () => writeFileSync(join(root, "enough"), "");
  onTestFinished(release);
  const env = { ...process.env, PATH: `${join(root, "bin")}:${process.env.PATH}` };
  const child = spawn(process.execPath, ["scripts/ewb.mjs", "serve", "--json"], { cwd: root, env });
  let said = "";
  child.stderr.on("data", (part) => {
    said += part;
  });

  await expect.poll(() => said).toMatch(/^Installing the dependencies.*\n.*still at it, after \d+ s/);
  release();
  expect(await Promise.all([text(child.stdout), once(child, "close")])).toEqual(["", [1, null]]);
  expect(said).toContain("no network\nFailed: npm ci");
});
