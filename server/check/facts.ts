// What the four runs say of each case. Pure: the runs and the change go in, and the facts come out.

import { groupBy } from "@/server/evidence/collections";
import type { Fact } from "./result";
import { listed, type Row, ran, type Tally } from "./rows";
import type { RunCase, Side } from "./run";

export type Change = {
  paths: Set<string>;
  isTestSide: (path: string) => boolean;
  /** Something changed that can choose which tests run: a file on the test side, or a manifest. */
  choosesTests: boolean;
  /** The test side's files in which a name is written out. */
  filesNaming: (side: "base" | "head", name: string) => string[];
};

export type Finding = {
  fact: Fact;
  count: number;
  subject: RunCase;
  /** The failure to show, which for a rewritten case is its old version's. */
  failure?: RunCase;
  remark?: string;
  /** The file or run whose failure to load this follows from. */
  through?: RunCase;
  /** A removed case that no added one makes up for. */
  isLoss?: boolean;
};

type Context = Change & {
  /** By side: what failed to load there, and loads on the side that has the same tests. */
  unloaded: Record<Side, RunCase[]>;
  /** The sides with a failure that base does not have, at which a runner may have stopped. */
  mayHaveStopped: Record<"head" | "oldTests", boolean>;
};

// Less of the new code is covered by the old tests, and less of the old code by the new. That says nothing.
const COVERAGE_THRESHOLD = /coverage.*(?:threshold|not met|not reached|does not meet)|fail.under/i;

export function findFacts(rows: Row[], change: Change): Finding[] {
  const wholes = rows.filter(({ sample }) => sample.standsFor).map(withoutThreshold);
  const cases = rows.filter(({ sample }) => !sample.standsFor);
  const failsOnlyOn = (side: Side, other: Side): RunCase[] =>
    wholes.flatMap((row) =>
      row[side].failed > 0 && row[other].failed === 0 ? (row[side].sample ?? []) : [],
    );
  const hasNewFailure = (side: Side): boolean => cases.some((row) => row[side].failed > row.base.failed);
  const context: Context = {
    ...change,
    unloaded: {
      base: failsOnlyOn("base", "oldTests"),
      head: failsOnlyOn("head", "base"),
      oldTests: failsOnlyOn("oldTests", "base"),
      oldCode: failsOnlyOn("oldCode", "head"),
    },
    mayHaveStopped: { head: hasNewFailure("head"), oldTests: hasNewFailure("oldTests") },
  };
  const found = withoutParents(cases.flatMap((row) => factsOfCase(row, context)));
  const hasNewCase = cases.some(({ base, head }) => listed(head) > listed(base));
  return [...foldUnloaded(found), ...wholes.flatMap((row) => factOfWhole(row, found, hasNewCase, change))];
}

function factsOfCase(row: Row, context: Context): Finding[] {
  const { head, oldTests, oldCode, sample: subject } = row;
  // A file that did not load at base failed every case that it had, and the same tests on the new code say which.
  const unloadedAtBase =
    listed(row.base) === 0 && ran(oldTests) > 0 ? findUnloaded("base", subject, context) : undefined;
  const base = unloadedAtBase
    ? { ...oldTests, passed: 0, failed: ran(oldTests), sample: unloadedAtBase }
    : row.base;

  const flaky = [head, base, oldTests, oldCode].reduce((most, each) =>
    each.flaky > most.flaky ? each : most,
  );
  const broke = head.failed - base.failed - flaky.flaky;
  if (broke > 0) return [{ fact: "broke", count: broke, subject, failure: head.sample }];
  if (flaky.flaky > 0) return [{ fact: "flaky", count: flaky.flaky, subject, failure: flaky.sample }];

  const inherited: Finding[] =
    head.failed > 0 ? [{ fact: "inherited", count: head.failed, subject, failure: head.sample }] : [];
  const compared = { ...row, base };
  const other =
    ran(base) > ran(head)
      ? factOfMissing(compared, context)
      : (factOfOldVersion(compared, context, unloadedAtBase) ?? factOfNewVersion(compared, context));
  return other ? [...inherited, other] : inherited;
}

/** For a case that ran at base, and is gone or skipped at head. */
function factOfMissing({ base, head, oldTests, sample }: Row, context: Context): Finding | undefined {
  const subject = { ...sample, file: base.sample?.file ?? sample.file };
  const missing = { count: ran(base) - ran(head), subject };
  const unloadedAtHead = findUnloaded("head", subject, context);
  if (unloadedAtHead) return { ...missing, fact: "broke", through: unloadedAtHead };

  const homes = findHomes("base", subject, context);
  const ownFiles = subject.file ? [subject.file] : homes;
  const isEdited = ownFiles.some((file) => context.paths.has(file));
  const isSkipped = head.skipped > base.skipped;
  const isTakenOut = isSkipped
    ? isEdited
    : homes.length > 0 && findHomes("head", { ...subject, file: undefined }, context).length < homes.length;
  if (context.mayHaveStopped.head && !isTakenOut) return undefined;

  if (oldTests.failed > head.failed) return { ...missing, fact: "dropped", failure: oldTests.sample };
  if (ran(oldTests) >= ran(base)) return { ...missing, fact: "removed" };
  const through = findUnloaded("oldTests", subject, context);
  if (through) return { ...missing, fact: "dropped", failure: through, through };

  // The old version does not run on the new code either. A name that no test file spells out comes from the code.
  const isOfTestSide = isSkipped ? ownFiles.some(context.isTestSide) : homes.length > 0;
  if (!isOfTestSide) return { ...missing, fact: "removed", isLoss: base.failed > head.failed };
  if (context.mayHaveStopped.oldTests) return { ...missing, fact: "removed" };
  if (base.passed > head.passed && !context.choosesTests)
    return {
      ...missing,
      fact: "broke",
      remark: `It passed at base, and is now ${isSkipped ? "skipped" : "not run"}, though no test changed.`,
    };
  return { ...missing, fact: "dropped", remark: "Its old version is not run on the new code either." };
}

function factOfOldVersion(
  { base, head, oldTests, sample: subject }: Row,
  context: Context,
  unloadedAtBase?: RunCase,
): Finding | undefined {
  if (ran(base) === 0 || head.passed === 0) return undefined;
  if (oldTests.failed > head.failed)
    return {
      fact: "rewritten",
      count: Math.min(oldTests.failed - head.failed, head.passed),
      subject,
      failure: oldTests.sample,
    };
  const notRun = ran(base) - ran(oldTests);
  const through = notRun > 0 ? findUnloaded("oldTests", base.sample ?? subject, context) : undefined;
  if (through) return { fact: "rewritten", count: notRun, subject, failure: through, through };
  if (base.failed <= head.failed) return undefined;
  const count = base.failed - head.failed;
  // Unless the old version is seen to pass, it may have been the edit that turned it green.
  return notRun > 0
    ? { fact: "rewritten", count, subject, failure: base.sample }
    : { fact: "fixed", count, subject, through: unloadedAtBase };
}

function factOfNewVersion(
  { base, head, oldCode, sample: subject }: Row,
  context: Context,
): Finding | undefined {
  const shown = Math.min(oldCode.failed - base.failed, head.passed);
  if (shown > 0)
    return {
      fact: "shown",
      count: shown,
      subject,
      remark: "It fails on the old code.",
      failure: oldCode.sample,
    };
  const count = Math.max(listed(head) - listed(base), ran(head) - ran(base));
  if (count <= 0) return undefined;
  if (head.passed <= base.passed) return { fact: "idle", count, subject, remark: "It is skipped." };
  if (ran(oldCode) >= ran(head))
    return { fact: "idle", count, subject, remark: "It passes on the old code too." };
  const failure = findUnloaded("oldCode", subject, context);
  return failure
    ? { fact: "shown", count, subject, remark: "It could not load on the old code.", failure }
    : { fact: "idle", count, subject, remark: "It could not be tried on the old code." };
}

/** For a file that did not load, or a whole run that failed, where no case has said so already. */
function factOfWhole(row: Row, found: Finding[], hasNewCase: boolean, change: Change): Finding[] {
  const { base, head, oldTests, oldCode, sample: subject } = row;
  const tallies = [head, base, oldTests, oldCode];
  const say = (fact: Fact, { sample: failure }: Tally, remark?: string): Finding[] =>
    found.some((each) => each.through === failure) ? [] : [{ fact, count: 1, subject, failure, remark }];
  const flaky = tallies.find((each) => each.flaky > 0);
  if (flaky) return say("flaky", flaky);
  if (head.failed > 0) return say(base.failed > 0 ? "inherited" : "broke", head);
  if (oldTests.failed > 0) return say("rewritten", oldTests);
  if (base.failed > 0)
    return subject.standsFor === "run"
      ? say("fixed", base).map((each) => ({ ...each, failure: undefined }))
      : [];
  const isEdited = subject.file ? change.paths.has(subject.file) : change.choosesTests;
  return isEdited && !hasNewCase ? say("shown", oldCode, "It could not load on the old code.") : [];
}

function withoutThreshold(row: Row): Row {
  const cleared = (tally: Tally): Tally =>
    row.base.failed === 0 && row.head.failed === 0 && COVERAGE_THRESHOLD.test(tally.sample?.message ?? "")
      ? row.head
      : tally;
  return row.sample.standsFor === "run"
    ? { ...row, oldTests: cleared(row.oldTests), oldCode: cleared(row.oldCode) }
    : row;
}

/** The failure to load, on that side, that kept this case from running. */
function findUnloaded(side: Side, each: RunCase, context: Context): RunCase | undefined {
  return context.unloaded[side].find(({ standsFor, file, suite, name }) => {
    if (standsFor === "run") return true;
    if (file && each.file) return file === each.file;
    if (suite !== each.suite) return `${each.suite}.`.startsWith(`${name}.`);
    const homes = file ? findHomes(side === "oldCode" ? "head" : "base", each, context) : [];
    return homes.length === 0 || homes.includes(file ?? "");
  });
}

function findHomes(side: "base" | "head", { name, file }: RunCase, change: Change): string[] {
  return change.filesNaming(side, name).filter((path) => !file || path === file);
}

/** The cases of a file that did not load are one line. If the file lives on, those that left it keep their own. */
function foldUnloaded(found: Finding[]): Finding[] {
  return [...groupBy(found, ({ through }) => through)].flatMap(([through, own]) => {
    if (!through) return own;
    const fact = own.find((each) => each.fact !== "dropped")?.fact ?? "dropped";
    const count = own.reduce((sum, each) => sum + (each.fact === fact ? each.count : 0), 0);
    const line = { fact, count, subject: through, failure: fact === "fixed" ? undefined : through };
    return [line, ...own.filter((each) => each.fact !== fact)];
  });
}

/** Go reports a test beside its subtests, and it fails whenever one of them does. */
function withoutParents(found: Finding[]): Finding[] {
  const keyOf = ({ subject }: Finding, name: string): string => `${subject.place}\0${name}`;
  const isGo = ({ subject }: Finding): boolean => /^(?:Test|Fuzz)\w*(?:\/\S+)?$/.test(subject.name);
  const parents = new Set(
    found
      .filter(isGo)
      .flatMap((each) =>
        [...each.subject.name.matchAll(/\//g)].map(({ index }) =>
          keyOf(each, `${each.fact}\0${each.subject.name.slice(0, index)}`),
        ),
      ),
  );
  return found.filter((each) => !parents.has(keyOf(each, `${each.fact}\0${each.subject.name}`)));
}
