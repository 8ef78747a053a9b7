import { dirname } from "node:path";
import { matchGlobs } from "@/server/check/test-side";
import { RUNNERS, type Runner } from "./javascript-runners";
import { findPackageManager, type Manifest, type PackageManager, readManifest } from "./package-managers";
import { findFiles, type Project, type Recipe } from "./project";
import { splitSteps, toScript } from "./shell";
import { addReports, goOnAfterFailure, listSteps, REPORTS, type TestCommand } from "./test-script";

const TEST_FILE = /(?:^|\/)(?:tests?\/.*|test|test-[^/]*|[^/]*[._-](?:test|spec))\.[cm]?[jt]sx?$/;
const RUNS_MEMBERS =
  /\s(?:--workspaces?|-ws?|workspaces?|-r|--recursive|--filter|-F)\b.*\btest|\btest\b.*\s(?:--workspaces?|-ws?|-r|--recursive|--filter|-F)\b|\b(?:turbo|lerna|nx)\b.*\btest/;
const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
const RUNNER_CONFIG = /(?:^|\/)(?:package\.json|bunfig\.toml|(?:vite|vitest|jest)\.config\.\w+)$/;
const THRESHOLD = /coverageThreshold|\bthresholds\b/;
const TEST_FILES_READ = 5;

export async function javascript(project: Project): Promise<Recipe | null> {
  if (!project.files.has("package.json")) return null;
  const manifest = await readManifest(project, "package.json");
  const manager = findPackageManager(project, manifest);
  const members = await findMembers(project, manifest);
  const installed = await listIfMeasurable(project, [manifest]);
  const tests =
    addReports(listSteps("test", manifest.scripts), manager, ".", manifest.scripts, installed) ??
    (await testMembers(project, manager, manifest, members)) ??
    (hasTestScript(manifest)
      ? { command: manager.test([]), formats: [] }
      : await testByConfig(project, manager, manifest, installed));
  if (!tests) return null;
  const needsInstall =
    members.length > 0 || Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0;
  return toRecipe(tests, needsInstall ? manager.install : undefined);
}

/** For tests that import Node's own runner, where nothing else says how they are run. */
export async function nodeTestFiles(project: Project): Promise<Recipe | null> {
  const texts = await Promise.all(findFiles(project, TEST_FILE).slice(0, TEST_FILES_READ).map(project.read));
  if (!texts.some((text) => text.includes("node:test"))) return null;
  const manifest = await readManifest(project, "package.json");
  const needsInstall = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0;
  const report = REPORTS.junit.replace("*", "report");
  const measuring = RUNNERS.node.coverage(report.replace(/\.xml$/, ""), []);
  return toRecipe(
    {
      command: ["node", "--test", ...RUNNERS.node.flags(report), ...measuring],
      formats: ["junit", "coverage"],
    },
    needsInstall ? findPackageManager(project, manifest).install : undefined,
  );
}

function toRecipe({ command, formats }: TestCommand, setup: string[] | undefined): Recipe {
  return { setup, command, ...Object.fromEntries(formats.map((format) => [format, REPORTS[format]])) };
}

/** The packages at hand. Undefined where measuring would wake a threshold, and so change what passes. */
async function listIfMeasurable(
  project: Project,
  manifests: Manifest[],
  folder = ".",
): Promise<string[] | undefined> {
  const configs = findFiles(project, RUNNER_CONFIG).filter((path) => [".", folder].includes(dirname(path)));
  const hasThreshold = (await Promise.all(configs.map(project.read))).some((text) => THRESHOLD.test(text));
  if (hasThreshold && !/--coverage\b/.test(String(manifests.at(-1)?.scripts.test))) return undefined;
  return manifests.flatMap((each) => Object.keys({ ...each.dependencies, ...each.devDependencies }));
}

function hasTestScript({ scripts: { test } }: Manifest): boolean {
  return typeof test === "string" && test.trim() !== "" && !test.includes("no test specified");
}

/** With no test script: Bun if CI runs that, else the runner that is configured, else the one that is installed. */
async function testByConfig(
  project: Project,
  manager: PackageManager,
  manifest: Manifest,
  installed: string[] | undefined,
): Promise<TestCommand | null> {
  if (findFiles(project, TEST_FILE).length === 0) return null;
  const runners = Object.entries<Runner>(RUNNERS);
  const isConfigured = ([name, { config }]: [string, Runner]): boolean =>
    config !== undefined && (name in manifest || findFiles(project, config).length > 0);
  const isInstalled = ([name, { config }]: [string, Runner]): boolean =>
    config !== undefined && name in { ...manifest.dependencies, ...manifest.devDependencies };
  // Bun needs no config and no package, and runs tests that were written for Jest or Vitest.
  const workflows = await Promise.all(findFiles(project, WORKFLOW).map(project.read));
  if (workflows.some((text) => /^[^#\n]*\bbun test\b/m.test(text)))
    return addReports(splitSteps(RUNNERS.bun.command), manager, ".", {}, installed);
  const [, runner] =
    runners.filter(isInstalled).find(isConfigured) ??
    runners.find(isInstalled) ??
    runners.find(isConfigured) ??
    [];
  return runner ? addReports(splitSteps(runner.command), manager, ".", {}, installed) : null;
}

async function findMembers(project: Project, { workspaces }: Manifest): Promise<string[]> {
  const text = await project.read("pnpm-workspace.yaml");
  // Loading the parser would slow every check.
  const listed: unknown = text && (await import("yaml")).parse(text, { logLevel: "silent" })?.packages;
  const globs = (Array.isArray(listed) ? listed.map(String) : workspaces).map((glob) =>
    glob.replace(/\/$/, ""),
  );
  return findFiles(project, /\/package\.json$/)
    .map(dirname)
    .filter(matchGlobs(globs));
}

/** Each package is run by itself, so that each can have its own runner and report, and none stops the next. */
async function testMembers(
  project: Project,
  manager: PackageManager,
  root: Manifest,
  members: string[],
): Promise<TestCommand | null> {
  const own = listSteps("test", root.scripts);
  const handOver = own.findIndex(({ text }) => RUNS_MEMBERS.test(text));
  if (hasTestScript(root) && handOver < 0) return null;
  const before = own.slice(0, Math.max(handOver, 0)).map(({ text }) => text);
  const lines = before.map((text) => ({ text: toScript([...manager.shell, text]), isRunner: false }));
  const formats: TestCommand["formats"] = [];
  for (const folder of members) {
    const manifest = await readManifest(project, `${folder}/package.json`);
    if (!hasTestScript(manifest)) continue;
    const installed = await listIfMeasurable(project, [root, manifest], folder);
    const tests = addReports(
      listSteps("test", manifest.scripts),
      manager,
      folder,
      manifest.scripts,
      installed,
    );
    formats.push(...(tests?.formats ?? []));
    lines.push({
      text: `(${toScript(["cd", folder])} && ${toScript(tests?.command ?? manager.test([]))})`,
      isRunner: true,
    });
  }
  if (formats.length === 0) return null;
  // An argument has a limit of length, and a workspace has none.
  const parts = goOnAfterFailure(lines).split(/(?<=\|\| failed=1;) /);
  return { command: ["sh", "-c", 'eval "$*"', "sh", ...parts], formats };
}
