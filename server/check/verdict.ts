// From the runs to the verdict. Pure.

import type { CheckVerdict, Fact } from "@/server/contract/verdicts";
import { CHECK_VERDICTS } from "@/server/contract/verdicts";
import { capitalised, plural, words } from "@/server/contract/wording";
import { findFacts } from "./facts";
import type { Change, Finding } from "./finding";
import { REASON_VERDICTS, type Reason } from "./result";
import { lineUp } from "./rows";
import type { Run, RunCase, Runs, Side } from "./run";

export type Judgement = {
  findings: Finding[];
  reasons: Reason[];
  hasPass: boolean;
  /** The sides with a failure that decides something. It may, once its run was repeated. */
  deciding: Side[];
};

const DECIDED_BY: Partial<Record<Fact, Side[]>> = {
  broke: ["head"],
  inherited: ["head", "base"],
  fixed: ["base"],
  rewritten: ["oldTests"],
  dropped: ["oldTests"],
};

export function judgeGoal(runs: Runs, change: Change): Judgement {
  const [base, head] = [findTrouble(runs.base), findTrouble(runs.head)];
  const unknown = findObstacle(runs);
  if (unknown) return { findings: [], reasons: [unknown], hasPass: false, deciding: [] };

  const findings = findFacts(lineUp(runs), change);
  const hasPass = hasCase(runs, ({ status }) => status === "passed" || status === "flaky");
  if (head && !base) {
    const reason: Reason = {
      code: "head_unusable",
      text: `The tests ran at base, and do not with the change. ${head.text}`,
      next: adviceFor(head),
    };
    return {
      findings: findings.filter(({ fact }) => fact === "broke"),
      reasons: [reason],
      hasPass,
      deciding: ["head"],
    };
  }
  const deciding = findings.flatMap(({ fact, isLoss }): Side[] =>
    isLoss ? ["base"] : (DECIDED_BY[fact] ?? []),
  );
  return { findings, reasons: listReasons(findings), hasPass, deciding: [...new Set(deciding)] };
}

export function chooseVerdict(reasons: Reason[]): CheckVerdict {
  return (
    CHECK_VERDICTS.find((verdict) => reasons.some(({ code }) => REASON_VERDICTS[code] === verdict)) ??
    "unbroken"
  );
}

/** The verdict in one sentence, from the first sentence of each reason for it. */
export function summarize(verdict: CheckVerdict, reasons: Reason[]): string {
  const own = reasons.filter(({ code }) => REASON_VERDICTS[code] === verdict);
  const clauses = own.map(({ text, goal }) => {
    const sentence = splitSentence(text).first;
    return sentence.charAt(0).toLowerCase() + sentence.slice(1) + (goal ? ` (${goal})` : "");
  });
  return `${capitalised(words(verdict))}: ${[...new Set(clauses)].join("; ")}.`;
}

export function splitSentence(text: string): { first: string; rest: string } {
  const [first = ""] = text.split(/\.(?: |$)/);
  return { first, rest: text.slice(first.length + 2) };
}

export function meets(verdict: CheckVerdict, required: CheckVerdict): boolean {
  const rank = (each: CheckVerdict): number =>
    ["needs_review", "unbroken", "proven"].indexOf(each === "empty" ? "unbroken" : each);
  return rank(verdict) >= rank(required);
}

/** A tree has no usable run only if its repeat had none either. */
export function findTrouble(runs: Run[]): Run["trouble"] {
  return runs.every(({ trouble }) => trouble) ? runs[0]?.trouble : undefined;
}

/** Why the runs cannot be compared, if so. Code that does not build at base can be: the change may mend it. */
export function findObstacle(runs: Runs): Reason | undefined {
  const [base, head] = [findTrouble(runs.base), findTrouble(runs.head)];
  const setup = [head, base, findTrouble(runs.oldTests), findTrouble(runs.oldCode)].find(
    (each) => each?.kind === "setup",
  );
  if (setup) {
    const text = `The setup failed${setup === base ? " at base" : ""}. ${setup.text}`;
    return { code: "setup_failed", text, next: adviceFor(setup), output: setup.output };
  }
  const hadCases = runs.base.some(({ cases }) => cases.length > 0);
  const atBase = base?.kind === "failed" ? undefined : base;
  const trouble = atBase ?? (base || !hadCases ? head : undefined);
  if (trouble) {
    const text = `The tests could not be run${head ? "" : " at base"}. ${trouble.text}`;
    return { code: "tests_not_run", text, next: adviceFor(trouble), output: trouble.output };
  }
  if (hasCase(runs, ({ status, standsFor }) => status !== "skipped" && !standsFor)) return undefined;
  const unloaded = [...runs.head, ...runs.base]
    .flatMap(({ cases }) => cases)
    .find(({ standsFor }) => standsFor === "file");
  const next = "Install what they need, or give the goal a setup that does.";
  return (
    unloaded && {
      code: "tests_not_run",
      text: "No test file loads, with or without the change.",
      next,
      output: unloaded.message,
    }
  );
}

/** At base or at head. */
function hasCase({ base, head }: Runs, fits: (each: RunCase) => boolean): boolean {
  return [...base, ...head].some(({ cases }) => cases.some(fits));
}

function adviceFor({ kind, text }: NonNullable<Run["trouble"]>): string {
  if (/not found|could not start/.test(text)) return "Install what is missing, or put it on the PATH.";
  if (/time limit/.test(text)) return "Find the test that hangs, or raise the goal's `timeout`.";
  if (/MiB of output/.test(text)) return "Find the test that prints without end.";
  if (kind === "setup") return "Mend what it complains of, or give the goal another `setup`.";
  return kind === "no_report"
    ? "Have the command write its report there."
    : "Mend what its output complains of.";
}

function listReasons(findings: Finding[]): Reason[] {
  const count = (wanted: Fact): number =>
    findings.reduce((sum, each) => sum + (each.fact === wanted ? each.count : 0), 0);
  const reasons: Reason[] = [];
  const say = (code: Reason["code"], total: number, one: string, many: string): void => {
    if (total > 0) reasons.push({ code, text: `${plural(total, "test")} ${total === 1 ? one : many}.` });
  };
  say("tests_broke", count("broke"), "broke", "broke");
  say(
    "tests_rewritten",
    count("rewritten"),
    "passes, but its old version fails on the new code",
    "pass, but their old versions fail on the new code",
  );
  say(
    "tests_dropped",
    count("dropped"),
    "no longer runs, and would not pass",
    "no longer run, and would not pass",
  );
  say(
    "tests_removed",
    lostMoreThanGained(findings) ? count("removed") : 0,
    "no longer runs, and none takes its place",
    "no longer run, and not all are replaced",
  );
  say("tests_fixed", count("fixed"), "that failed now passes", "that failed now pass");
  say("tests_shown", count("shown"), "passes only with this change", "pass only with this change");
  return reasons;
}

/** Node reports a file or a suite with no test in it as a passing case, which makes up for no real one. */
function lostMoreThanGained(findings: Finding[]): boolean {
  const suites = new Set(findings.flatMap(({ subject }) => subject.groups?.split(" › ") ?? []));
  const real = findings.filter(({ subject: { name, file } }) => name !== file && !suites.has(name));
  const balance = (among: Finding[]): number =>
    among.reduce(
      (sum, { fact, isGain, count }) => sum + (isGain ? count : fact === "removed" ? -count : 0),
      0,
    );
  return findings.some(({ isLoss }) => isLoss) || balance(findings) < 0 || balance(real) < 0;
}
