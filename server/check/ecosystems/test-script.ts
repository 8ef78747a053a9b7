// Turns a package's test script into a command that also writes a report.

import { join, relative } from "node:path";
import { LOCAL_FOLDER } from "@/server/integrations/formats/goal-files";
import { findClashes, findRunner, type Runner } from "./javascript-runners";
import { findCalledScripts, type Manifest, type PackageManager } from "./package-managers";
import { type Step, splitSteps, toScript } from "./shell";

export type TestCommand = { command: string[]; formats: (keyof typeof REPORTS)[] };

export const REPORTS = {
  junit: `${LOCAL_FOLDER}/*.xml`,
  jest: `${LOCAL_FOLDER}/*.json`,
  coverage: `${LOCAL_FOLDER}/{*,*/lcov}.info`,
};

const LINTER = /^(?:eslint|prettier|biome|oxlint|standard|xo|stylelint|tsd|knip|publint|attw|--noEmit)$/;
const LINT_SCRIPT = /(?:^|[:-])(?:lint|format|fmt|prettier|eslint|typecheck|types)(?:$|[:-])/;
const CALLS_MAX = 5;

/** The steps of a script and of those that it calls to run tests, without linters: one that fails would hide every case. */
export function listSteps(name: string, scripts: Manifest["scripts"], depth = 0): Step[] {
  const own = [scripts[`pre${name}`], scripts[name]].flatMap((text) =>
    typeof text === "string" ? splitSteps(text) : [],
  );
  return own.flatMap((step) => {
    const words = listValues(step);
    if (findRunner(words)) return [step];
    const called = depth < CALLS_MAX ? findCalledScripts(words, scripts).filter((each) => each !== name) : [];
    const inner = called
      .filter((each) => !LINT_SCRIPT.test(each))
      .flatMap((each) => listSteps(each, scripts, depth + 1));
    if (inner.some((each) => findRunner(listValues(each))))
      return inner.map((each) => withContext(each, step));
    return (called.length > 0 ? inner.length === 0 : words.some((word) => LINTER.test(word))) ? [] : [step];
  });
}

/**
 * Null if none of the steps is a runner that is known here. `folder` is the package's, from the root.
 * Coverage is measured only if `installed` is given.
 */
export function addReports(
  steps: Step[],
  manager: PackageManager,
  folder: string,
  scripts: Manifest["scripts"],
  installed: string[] | undefined,
): TestCommand | null {
  const formats: Runner["format"][] = [];
  let isMeasured = false;
  let cwd = folder;
  let flags: string[] = [];
  const lines = steps.map((step) => {
    const words = listValues(step);
    if (words[0] === "cd") cwd = join(cwd, words[1] ?? "");
    const runner = findRunner(words);
    if (!runner) return { text: step.text, isRunner: false };
    const name = [folder === "." ? "report" : folder.replace(/\W+/g, "-"), formats.length || []]
      .flat()
      .join("-");
    const measuring =
      (installed && runner.coverage?.(relative(cwd, `${LOCAL_FOLDER}/${name}`), words, installed)) ?? [];
    flags = [...runner.flags(relative(cwd, REPORTS[runner.format].replace("*", name))), ...measuring];
    isMeasured ||= measuring.length > 0;
    formats.push(runner.format);
    return { text: withFlags(step, runner, flags), isRunner: true };
  });
  if (formats.length === 0) return null;

  const script = formats.length === 1 ? lines.map(({ text }) => text).join(" && ") : goOnAfterFailure(lines);
  // Going through the script, where that comes to the same, keeps the goal right when the script is edited.
  const isScript =
    script === `${String(scripts.test).trim()} ${toScript(flags)}` && !scripts.pretest && !scripts.posttest;
  return {
    command: isScript ? manager.test(flags) : [...manager.shell, script],
    formats: isMeasured ? [...formats, "coverage"] : formats,
  };
}

/** A runner that fails must not keep the next from running. Any other step that fails ends it all. */
export function goOnAfterFailure(lines: { text: string; isRunner: boolean }[]): string {
  const guarded = lines.map(({ text, isRunner }) => `${text} || ${isRunner ? "failed=1" : "exit"}`);
  return ["failed=0", ...guarded, "exit $failed"].join("; ");
}

function listValues({ words }: Step): string[] {
  return words.map(({ value }) => value);
}

function withFlags(step: Step, runner: Runner, flags: string[]): string {
  const values = listValues(step);
  const clashes = findClashes(runner, values);
  const last = runner.flagsFirst ? runner.find(values) : values.length - 1;
  const words = step.words.flatMap(({ text }, at) =>
    [clashes.includes(at) ? [] : text, at === last ? toScript(flags) : []].flat(),
  );
  return [...step.assignments, ...words].join(" ");
}

/** A called script's runner gets the caller's variables, and the arguments after `--`. */
function withContext(inner: Step, caller: Step): Step {
  const values = listValues(caller);
  const variables = caller.words.filter(({ value }) => /^\w+=/.test(value)).map(({ text }) => text);
  const args = values.includes("--") ? caller.words.slice(values.lastIndexOf("--") + 1) : [];
  if (!findRunner(listValues(inner))) return inner;
  return {
    ...inner,
    assignments: [...caller.assignments, ...variables, ...inner.assignments],
    words: [...inner.words, ...args],
  };
}
