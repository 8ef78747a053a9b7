// One run of a goal on one tree, in the terms that the check compares.

import { basename } from "node:path";
import type { GoalFile } from "@/server/contract/jobs";
import { type Case, hasFailed } from "@/server/integrations/formats/tests/report";
import { LEFT_RUNNING } from "@/server/integrations/process/process";
import { groupBy } from "@/server/lib/collections";
import { type Execution, promisesReport } from "@/server/runner/execute";
import type { Coverage } from "./coverage";
import { endOfOutput, listTracePlaces, summarizeFailure } from "./messages";

export type RunCase = Pick<Case, "name" | "suite" | "groups"> & {
  /** Its file and class, as the report gave them. */
  place: string;
  /** Its file in the tree, where the report says enough to find it. */
  file?: string;
  status: "passed" | "flaky" | "failed" | "skipped";
  message?: string;
  /** The places that its failure names, each as `file:line`. */
  trace?: string[];
  /** It is no test: it is a file that did not load, or a failure of the whole run that no case explains. */
  standsFor?: "file" | "run";
  /** The run failed for want of coverage. */
  isThreshold?: boolean;
};

export type Run = {
  cases: RunCase[];
  /** Why it has no cases to compare, if so. `failed` is a command that ended with an error and no report. */
  trouble?: { kind: "setup" | "fault" | "failed" | "no_report"; text: string; output: string };
  durationMs?: number;
  coverage?: Coverage;
};

export const SIDES = ["base", "head", "oldTests", "oldCode"] as const;
export type Side = (typeof SIDES)[number];

/** Each side's run and its repeat, if it has one. Sides with equal trees share one list. */
export type Runs = Record<Side, Run[]>;

const COVERAGE_THRESHOLD = /coverage.*(?:threshold|not met|not reached|does not meet)|fail.under/i;
// How a shell tells that its child was interrupted or killed, as when memory runs out.
const KILLED = [130, 137, 143];

export function toRun(goal: GoalFile, execution: Execution, workTree: string, paths: Iterable<string>): Run {
  const { code, reports } = execution;
  const relative = (text: string): string =>
    text.replaceAll(`file://${workTree}/`, "").replaceAll(`${workTree}/`, "");
  const output = (): string => endOfOutput(relative(execution.output));
  const whole = (message: string): RunCase => ({
    name: goal.key,
    suite: "",
    place: "",
    status: "failed",
    message,
    trace: listTracePlaces(message),
  });

  const trouble = describeTrouble(goal, execution);
  if (trouble) {
    const cases = [{ ...whole(`${trouble.text}\n${output()}`.trim()), standsFor: "run" as const }];
    return { cases, trouble: { ...trouble, output: output() } };
  }
  if (!promisesReport(goal))
    return {
      cases: [
        code === 0
          ? { name: goal.key, suite: "", place: "", status: "passed" }
          : whole(`It exited with ${code}.\n${output()}`.trim()),
      ],
    };

  const findFile = fileFinder(paths);
  const cases = reports.flatMap((report) => report.cases).map((each) => toRunCase(each, relative, findFile));
  const failedOtherwise =
    code !== 0 || reports.some((report) => report.suiteErrors > 0 || report.hidesFailures);
  const isThreshold = failedOtherwise && COVERAGE_THRESHOLD.test(output());
  if (isThreshold || (failedOtherwise && !cases.some(hasFailed))) {
    const why = code === 0 ? "Its report counts a failure" : `It exited with ${code}`;
    cases.push({
      ...whole(`${why}, which no case explains.\n${output()}`.trim()),
      standsFor: "run",
      isThreshold,
    });
  }
  return { cases };
}

/** Gives the cases of a run the objects of earlier runs wherever they say the same, to spare memory and comparing. */
export function caseSharer(): (run: Run) => Run {
  const suites = new Map<string, Map<string, RunCase>>();
  const share = (each: RunCase): RunCase => {
    if (each.message !== undefined) return each;
    const suite = `${each.status}\0${each.place}\0${each.groups}`;
    const known = suites.get(suite) ?? new Map<string, RunCase>();
    const same = known.get(each.name);
    if (!same) suites.set(suite, known.set(each.name, each));
    return same ?? each;
  };
  return (run) => ({ ...run, cases: run.cases.map(share) });
}

function describeTrouble(
  goal: GoalFile,
  { stage, code, fault, noReport }: Execution,
): Omit<NonNullable<Run["trouble"]>, "output"> | null {
  if (stage === "setup")
    return { kind: "setup", text: fault ?? `\`${goal.setup?.join(" ")}\` exited with ${code}.` };
  // What was left running has been killed, and takes nothing from the result.
  if (fault && fault !== LEFT_RUNNING) return { kind: "fault", text: fault };
  if (KILLED.includes(code ?? 0)) return { kind: "fault", text: `It was killed (exit ${code}).` };
  if (!noReport) return null;
  return code === 0
    ? { kind: "no_report", text: noReport }
    : { kind: "failed", text: `It exited with ${code}. ${noReport}` };
}

function toRunCase(
  each: Case,
  relative: (text: string) => string,
  findFile: (hint: string) => string | undefined,
): RunCase {
  // Node escapes the quotes in a name twice.
  const name = relative(each.name).replaceAll("&quot;", '"');
  const [suite, reported] = [relative(each.suite), relative(each.file ?? "")];
  const named = each.unloaded || each.name.startsWith("/") ? findFile(name) : undefined;
  const known: RunCase = {
    name,
    status: each.status === "error" ? "failed" : each.status,
    suite,
    groups: each.groups && relative(each.groups),
    place: reported ? `${reported} ${suite}` : suite,
    file: named ?? findFile(reported) ?? findFile(suite),
  };
  if (each.status === "passed" || each.status === "skipped") return known;
  const output = relative(each.output ?? "");
  return {
    ...known,
    message: summarizeFailure(relative(each.message ?? ""), output),
    trace: listTracePlaces(output),
    standsFor: each.unloaded ? "file" : undefined,
  };
}

/** Finds the one file that a path from a package's folder, or a dotted module or class, can mean. */
function fileFinder(paths: Iterable<string>): (hint: string) => string | undefined {
  let byName: Map<string, string[]> | undefined;
  const withEnding = (ending: string): string | undefined => {
    byName ??= groupBy(paths, (path) => basename(path));
    const named = byName.get(basename(ending)) ?? [];
    const inside = named.filter((path) => path.endsWith(`/${ending}`));
    return named.find((path) => path === ending) ?? (inside.length === 1 ? inside[0] : undefined);
  };
  const search = (hint: string): string | undefined => {
    // Node calls the class of every case "test".
    if (hint === "" || hint === "test") return undefined;
    const parts = hint.replace(/\$.*/, "").split(".");
    const modules = parts.map((_, at) => parts.slice(0, parts.length - at).join("/"));
    const sources = modules.flatMap((module) => ["py", "java", "kt"].map((kind) => `${module}.${kind}`));
    return [...(hint.includes(".") ? [hint] : []), ...sources].map(withEnding).find(Boolean);
  };
  const found = new Map<string, string | undefined>();
  return (hint) => {
    if (!found.has(hint)) found.set(hint, search(hint));
    return found.get(hint);
  };
}
