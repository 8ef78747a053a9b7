import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { GoalFile } from "@/server/evidence/jobs";
import { readJson } from "@/server/sources/json";

type Commands = Pick<GoalFile, "command" | "setup">;

const Listed = z.record(z.string(), z.unknown()).optional();
const Manifest = z.object({
  scripts: Listed,
  dependencies: Listed,
  devDependencies: Listed,
  workspaces: z.unknown().optional(),
});

const PACKAGE_MANAGERS: [lockFile: string, commands: Commands][] = [
  ["pnpm-lock.yaml", { setup: ["pnpm", "install", "--frozen-lockfile"], command: ["pnpm", "test"] }],
  ["yarn.lock", { setup: ["yarn", "install", "--frozen-lockfile"], command: ["yarn", "test"] }],
  ["bun.lock", { setup: ["bun", "install", "--frozen-lockfile"], command: ["bun", "run", "test"] }],
];

// Unlike `npm ci`, this leaves an installed node_modules alone; unlike a plain install, it writes no lock file.
const NPM: Commands = {
  setup: ["npm", "install", "--no-save", "--no-audit", "--no-fund"],
  command: ["npm", "test"],
};

const OTHER_TOOLS: [file: string, sign: RegExp, command: string[]][] = [
  ["Makefile", /^test\s*:/m, ["make", "test"]],
  ["Cargo.toml", /^/, ["cargo", "test"]],
  ["go.mod", /^/, ["go", "test", "./..."]],
  ["pytest.ini", /^/, ["python3", "-m", "pytest"]],
  ["pyproject.toml", /pytest/, ["python3", "-m", "pytest"]],
  ["pom.xml", /^/, ["mvn", "--batch-mode", "test"]],
  ["gradlew", /^/, ["./gradlew", "--no-daemon", "test"]],
];

/** How a repository runs its tests, where that can be told. */
export async function testCommands(root: string): Promise<Commands | null> {
  const has = (file: string): boolean => existsSync(join(root, file));
  if (has("package.json")) {
    const manifest = readJson(Manifest, {
      path: "package.json",
      bytes: await readFile(join(root, "package.json")),
    });
    const script = manifest.scripts?.test;
    if (typeof script === "string" && script.trim() && !script.includes("no test specified")) {
      const commands = PACKAGE_MANAGERS.find(([lockFile]) => has(lockFile))?.[1] ?? NPM;
      const needsInstall =
        manifest.workspaces ||
        Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0;
      return needsInstall ? commands : { command: commands.command };
    }
  }
  for (const [file, sign, command] of OTHER_TOOLS) {
    if (has(file) && sign.test(await readFile(join(root, file), "utf8"))) return { command };
  }
  return null;
}
