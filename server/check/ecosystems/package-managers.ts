import * as z from "zod";
import { readJson } from "@/server/integrations/formats/json";
import type { Project } from "./project";

export type PackageManager = {
  install: string[];
  /** Runs the `test` script. More arguments go to the script. */
  test: (args: string[]) => string[];
  /** Runs a line of shell with the installed programs on the PATH. */
  shell: string[];
};

const Listed = z.record(z.string(), z.unknown()).catch({});
const Globs = z.array(z.string());
const Manifest = z.looseObject({
  scripts: Listed,
  dependencies: Listed,
  devDependencies: Listed,
  packageManager: z.string().catch(""),
  workspaces: z.union([Globs, z.object({ packages: Globs }).transform(({ packages }) => packages)]).catch([]),
});
export type Manifest = z.output<typeof Manifest>;

const NPM: PackageManager = {
  // Unlike `npm ci`, this leaves an installed node_modules alone; unlike a plain install, it writes no lock file.
  install: ["npm", "install", "--no-save", "--no-audit", "--no-fund"],
  test: (args) => ["npm", "test", ...(args.length > 0 ? ["--", ...args] : [])],
  shell: ["npm", "exec", "--call"],
};

export function findPackageManager({ files }: Project, { packageManager }: Manifest): PackageManager {
  const uses = (name: string, ...lockFiles: string[]): boolean =>
    packageManager ? packageManager.startsWith(`${name}@`) : lockFiles.some((file) => files.has(file));
  const frozen = (flag: string, ...lockFiles: string[]): string[] =>
    lockFiles.some((file) => files.has(file)) ? [flag] : [];
  if (uses("pnpm", "pnpm-lock.yaml", "pnpm-workspace.yaml")) {
    const install = ["pnpm", "install", ...frozen("--frozen-lockfile", "pnpm-lock.yaml")];
    return { install, test: (args) => ["pnpm", "test", ...args], shell: ["pnpm", "exec", "sh", "-c"] };
  }
  if (uses("yarn", "yarn.lock")) {
    const isClassic = !files.has(".yarnrc.yml") && !/^yarn@[2-9]/.test(packageManager);
    const install = [
      "yarn",
      "install",
      ...frozen(isClassic ? "--frozen-lockfile" : "--immutable", "yarn.lock"),
    ];
    const shell = ["yarn", "exec", ...(isClassic ? ["--"] : []), "sh", "-c"];
    return { install, test: (args) => ["yarn", "test", ...args], shell };
  }
  if (uses("bun", "bun.lock", "bun.lockb", "bunfig.toml")) {
    const install = ["bun", "install", ...frozen("--frozen-lockfile", "bun.lock", "bun.lockb")];
    return { install, test: (args) => ["bun", "run", "test", ...args], shell: ["bun", "run", "sh", "-c"] };
  }
  return NPM;
}

export async function readManifest(project: Project, path: string): Promise<Manifest> {
  const text = project.files.has(path) ? await project.read(path) : "{}";
  return readJson(Manifest, { path, bytes: Buffer.from(text) });
}

/** The scripts that a command has a package manager run, of those that there are. */
export function findCalledScripts(words: string[], scripts: Manifest["scripts"]): string[] {
  const at = words.findIndex((word) =>
    /^(?:npm|pnpm|yarn|bun|run-s|run-p|npm-run-all2?|turbo|lerna)$/.test(word),
  );
  const args = at < 0 ? [] : words.slice(at + 1).filter((word) => !word.startsWith("-"));
  // `bun test` is Bun's own runner.
  if (/^(?:exec|x|dlx)$/.test(args[0] ?? "") || (words[at] === "bun" && args[0] === "test")) return [];
  const named = args.map((word) => (word === "t" ? "test" : word));
  return named.flatMap((word) =>
    Object.keys(scripts).filter(
      (name) => name === word || (word.endsWith(":*") && name.startsWith(word.slice(0, -1))),
    ),
  );
}
