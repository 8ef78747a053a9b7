// Whether a change touches what it is judged by.

import { basename, dirname, join } from "node:path";
import type { GoalFile } from "@/server/contract/jobs";
import { Problem } from "@/server/contract/problem";
import { GOALS_FOLDER } from "@/server/integrations/formats/goal-files";
import { distinct } from "@/server/lib/collections";
import { promisesReport } from "@/server/runner/execute";
import { findCalledScripts, type Manifest, readManifest } from "./ecosystems/package-managers";
import type { Project } from "./ecosystems/project";
import { listCommands } from "./ecosystems/shell";
import { findTestSide, isTestFile, matchGlobs } from "./test-side";

export type ChangedCheck = { file: string; script?: string };

type Sides = { base: Project; head: Project; paths: string[] };

const INTERPRETER = /^(?:node|tsx|ts-node|bun|deno|sh|bash|zsh|python[\d.]*|ruby|perl|php)$/;
const FILE_OPTION = /^(?:-f|-c|-r|--(?:file|config|require|import|loader|test-reporter|reporter))$/;
const MAKEFILES = ["Makefile", "makefile", "GNUmakefile"];

/** `scripts` names more of the root's scripts to watch: those that the command was inferred from. */
export async function findChangedChecks(
  goal: GoalFile,
  scripts: string[],
  { base, head, paths }: Sides,
): Promise<ChangedCheck[]> {
  const isProtected = matchGlobs(goal.protect ?? []);
  const isAddedGoal = (path: string): boolean => dirname(path) === GOALS_FOLDER && !base.files.has(path);
  const found: ChangedCheck[] = paths
    .filter((path) => isProtected(path) || (path.startsWith(".evidence/") && !isAddedGoal(path)))
    .map((file) => ({ file }));

  const commands = [goal.command, ...scripts.map((name) => ["npm", "run", name])].flatMap(unwrap);
  const entersPackages = commands.some((words) => words.some((word) => /^(?:cd|--prefix|-C)$/.test(word)));
  const folders = distinct([".", ...paths.filter((path) => basename(path) === "package.json").map(dirname)]);
  const named = commands.flatMap(findNamedFiles);
  const spread = { toPackages: entersPackages };
  for (const folder of folders) {
    const file = join(folder, "package.json");
    if (!base.files.has(file) || (folder !== "." && !(spread.toPackages && head.files.has(file)))) continue;
    const [before, after] = [await readScripts(base, file), await readScripts(head, file)];
    const reached = followScripts(commands, { ...after, ...before });
    // Giving a package its first test script changes nothing that it was judged by.
    const changed =
      before.test || reached.some((name) => before[name])
        ? reached.filter((name) => before[name] !== after[name])
        : [];
    found.push(...changed.map((script) => ({ file, script })));
    const inner = reached.flatMap((name) => listCommands(String(before[name] ?? "")));
    named.push(...inner.flatMap(findNamedFiles).map((path) => join(folder, path)));
    spread.toPackages ||= inner
      .flat()
      .some((word) =>
        /^(?:--workspaces?|-ws?|workspaces?|-r|--recursive|--filter|turbo|lerna|nx)$/.test(word),
      );
  }
  // The cases of a test file are compared one by one, which says more than that the file changed.
  const isCompared = (path: string): boolean =>
    promisesReport(goal) && isTestFile(path) && findTestSide(goal).includes(path);
  const files = paths.filter((path) => named.includes(path) && base.files.has(path) && !isCompared(path));
  return [...found, ...files.filter((path) => !isProtected(path)).map((file) => ({ file }))];
}

/** A command, and the commands of any line of shell that it is handed. */
function unwrap(words: string[]): string[][] {
  const at = words.findIndex(
    (word, index) =>
      word === "--call" || (/^-\w*c$/.test(word) && /^(?:ba|z)?sh$/.test(words[index - 1] ?? "")),
  );
  return at < 0 ? [words] : words.slice(at + 1).flatMap((script) => listCommands(script).flatMap(unwrap));
}

/** The files that a command runs or is configured by. Its other operands are what it looks at. */
function findNamedFiles(command: string[]): string[] {
  const words = command.flatMap((word) => (word.startsWith("--") ? word.split("=") : word));
  const program = words.findIndex((word) => word !== "env" && !/^\w+=/.test(word));
  const interpreter = words.findIndex((word) => INTERPRETER.test(basename(word)));
  const runsOperand = interpreter >= 0 && !words.some((word) => /^(?:--check|-m)$/.test(word));
  const optionValues = words.filter((_, at) => FILE_OPTION.test(words[at - 1] ?? ""));
  const script = words.find(
    (word, at) => at > interpreter && /^(?!-|run$)/.test(word) && !optionValues.includes(word),
  );
  return [
    words[program] ?? [],
    // Behind a wrapper such as `timeout`.
    words.filter((word) => /^\.\/[^.]*$|\.sh$/.test(word)),
    optionValues,
    runsOperand && !words.includes("--test") ? (script ?? []) : [],
    words[program] === "make" ? MAKEFILES : [],
  ]
    .flat()
    .map((path) => join(path));
}

function followScripts(commands: string[][], scripts: Manifest["scripts"]): string[] {
  const reached = new Set(commands.flatMap((words) => findCalledScripts(words, scripts)));
  for (const name of reached) {
    const called = listCommands(String(scripts[name])).flatMap((words) => findCalledScripts(words, scripts));
    for (const next of [`pre${name}`, `post${name}`, ...called]) if (next in scripts) reached.add(next);
  }
  return [...reached];
}

/** A manifest that cannot be read has no scripts, and its run says what is wrong with it. */
async function readScripts(project: Project, file: string): Promise<Manifest["scripts"]> {
  try {
    return (await readManifest(project, file)).scripts;
  } catch (error) {
    if (error instanceof Problem) return {};
    throw error;
  }
}
