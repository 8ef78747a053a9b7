// What the four runs say of each case. Pure: the rows and the change go in, and the facts come out.

import { type Change, type Finding, findHomes } from "./finding";
import { listed, type Row, ran, type Tally } from "./rows";
import { type FindUnloaded, factsOfWholes, foldUnloaded, indexUnloaded, withoutThreshold } from "./unloaded";

type Context = Change & {
  findUnloaded: FindUnloaded;
  /** A runner may have stopped at a failure that base does not have. */
  mayHaveStopped: Record<"head" | "oldTests", boolean>;
  /** The Go packages that a panic ended at head. */
  panicked: Set<string>;
  /** The places in which the new code gives the old tests a new case. */
  renewed: Set<string>;
};

export function findFacts(rows: Row[], change: Change): Finding[] {
  const wholes = rows.filter(({ sample }) => sample.standsFor).map(withoutThreshold);
  const findUnloaded = indexUnloaded(wholes, change);
  const cases = rows
    .filter(({ sample }) => !sample.standsFor)
    .map((row) => withUnloadedBase(row, findUnloaded));
  const placesOf = (wanted: (row: Row) => boolean): Set<string> =>
    new Set(cases.filter(wanted).map(({ sample }) => sample.place));
  const context: Context = {
    ...change,
    findUnloaded,
    mayHaveStopped: {
      head: cases.some((row) => countBroken(row) > 0),
      oldTests: cases.some(({ base, oldTests }) => oldTests.failed > base.failed),
    },
    panicked: placesOf(({ head }) => head.failed > 0 && /^panic: /m.test(head.sample?.message ?? "")),
    renewed: placesOf(({ base, oldTests }) => ran(oldTests) > listed(base)),
  };
  const found = withoutParents(cases.flatMap((row) => factsOfCase(row, context)));
  return [...foldUnloaded(found), ...factsOfWholes(wholes, found, change)];
}

/** A file that did not load at base failed every case that it had. The same tests on the new code say which. */
function withUnloadedBase(row: Row, findUnloaded: FindUnloaded): Row {
  const { base, oldTests, sample } = row;
  const unloaded = listed(base) === 0 && listed(oldTests) > 0 && findUnloaded("base", sample);
  return unloaded
    ? { ...row, base: { ...oldTests, passed: 0, flaky: 0, failed: ran(oldTests), sample: unloaded } }
    : row;
}

function flakiest({ head, base, oldTests, oldCode }: Row): Tally {
  return [head, base, oldTests, oldCode].reduce((most, each) => (each.flaky > most.flaky ? each : most));
}

function countBroken(row: Row): number {
  return row.head.failed - row.base.failed - flakiest(row).flaky;
}

function factsOfCase(row: Row, context: Context): Finding[] {
  const { base, head, sample: subject } = row;
  if (countBroken(row) > 0)
    return [{ fact: "broke", count: countBroken(row), subject, failure: head.sample }];
  const { flaky, sample: failure } = flakiest(row);
  const notes: Finding[] = [];
  if (flaky > 0) notes.push({ fact: "flaky", count: flaky, subject, failure });
  else if (head.failed > 0)
    notes.push({ fact: "inherited", count: head.failed, subject, failure: head.sample });
  // Other cases of the same name still have their say.
  if (flaky > 0 && flaky >= Math.max(ran(base), ran(head))) return notes;
  const other =
    ran(base) > ran(head)
      ? factOfMissing(row, context)
      : (factOfOldVersion(row, context) ?? factOfNewVersion(row, context));
  return other ? [...notes, other] : notes;
}

/** For a case that ran at base, and is gone or skipped at head. */
function factOfMissing(row: Row, context: Context): Finding | undefined {
  const { base, head, oldTests, sample } = row;
  const missing = {
    count: ran(base) - ran(head),
    subject: { ...sample, file: base.sample?.file ?? sample.file },
  };
  const unloadedAtHead = context.findUnloaded("head", missing.subject);
  if (unloadedAtHead) return { ...missing, fact: "broke", through: unloadedAtHead };

  const { isTakenOut, isOfTestSide } = traceMissing(row, missing.subject, context);
  if (!isTakenOut && context.mayHaveStopped.head) return undefined;
  if (!isTakenOut && context.panicked.has(sample.place))
    return base.passed > 0
      ? { ...missing, fact: "broke", remark: "A panic in another test now keeps it from running." }
      : undefined;

  if (oldTests.failed > head.failed) return { ...missing, fact: "dropped", failure: oldTests.sample };
  if (ran(oldTests) >= ran(base)) return { ...missing, fact: "removed" };
  const through = context.findUnloaded("oldTests", missing.subject);
  if (through) return { ...missing, fact: "dropped", failure: through, through };

  // The old version does not run on the new code either.
  if (!isOfTestSide || context.mayHaveStopped.oldTests)
    return { ...missing, fact: "removed", isLoss: base.failed > head.failed };
  return base.passed > head.passed && !context.touchesTests && !context.touchesManifest
    ? { ...missing, fact: "broke", remark: "It passed at base, and no longer runs, though no test changed." }
    : { ...missing, fact: "dropped", remark: "Its old version is not run on the new code either." };
}

/** Whether an edit to its file took a case out, and whether it is the test side's at all, and not made by the code. */
function traceMissing(
  { base, head }: Row,
  subject: Row["sample"],
  context: Context,
): { isTakenOut: boolean; isOfTestSide: boolean } {
  const homes = findHomes("base", subject, context);
  const files = subject.file ? [subject.file] : homes;
  const isInTestFile = files.some(context.isTestSide);
  if (head.skipped > base.skipped)
    return { isTakenOut: files.some((file) => context.paths.has(file)), isOfTestSide: isInTestFile };
  // A name that no test file spells out is made from data. But a manifest can deselect that too.
  const isDeselected = isInTestFile && context.touchesManifest && !context.renewed.has(subject.place);
  return {
    isTakenOut:
      context.filesNaming("head", subject.name).length < context.filesNaming("base", subject.name).length,
    isOfTestSide: homes.length > 0 || isDeselected,
  };
}

function factOfOldVersion(
  { base, head, oldTests, sample: subject }: Row,
  context: Context,
): Finding | undefined {
  if (ran(base) === 0 || head.passed === 0) return undefined;
  const bent = Math.min(oldTests.failed - head.failed, head.passed);
  if (bent > 0) return { fact: "rewritten", count: bent, subject, failure: oldTests.sample };
  const notRun = ran(base) - ran(oldTests);
  const through = notRun > 0 ? context.findUnloaded("oldTests", base.sample ?? subject) : undefined;
  if (through) return { fact: "rewritten", count: notRun, subject, failure: through, through };
  const count = base.failed - head.failed - head.flaky;
  if (count <= 0) return undefined;
  // Unless the old version is seen to pass, it may have been the edit that turned it green.
  return notRun > 0
    ? { fact: "rewritten", count, subject, failure: base.sample }
    : { fact: "fixed", count, subject, through: base.sample?.standsFor && base.sample };
}

function factOfNewVersion(
  { base, head, oldCode, sample: subject }: Row,
  context: Context,
): Finding | undefined {
  const added = ran(head) - ran(base);
  const shown = Math.min(oldCode.failed - base.failed, head.passed);
  if (shown > 0)
    return {
      fact: "shown",
      count: shown,
      subject,
      isGain: added > 0,
      remark: "It fails on the old code.",
      failure: oldCode.sample,
    };
  const skipped = listed(head) - listed(base);
  if (added <= 0)
    return skipped > 0 ? { fact: "idle", count: skipped, subject, remark: "It is skipped." } : undefined;

  const gain = { count: added, subject, isGain: true };
  if (ran(oldCode) >= ran(head)) return { ...gain, fact: "idle", remark: "It passes on the old code too." };
  const failure = context.findUnloaded("oldCode", subject);
  return failure
    ? { ...gain, fact: "shown", remark: "It could not load on the old code.", failure }
    : { ...gain, fact: "idle", remark: "It could not be tried on the old code." };
}

/** Go reports a test beside its subtests, and it fails whenever one of them does. */
function withoutParents(found: Finding[]): Finding[] {
  const keyOf = ({ fact, subject: { place, name } }: Finding, length?: number): string =>
    `${fact}\0${place}\0${name.slice(0, length)}`;
  const subtests = found.filter(({ subject }) => /^(?:Test|Fuzz)\w*\/\S+$/.test(subject.name));
  const parents = new Set(
    subtests.flatMap((each) => [...each.subject.name.matchAll(/\//g)].map(({ index }) => keyOf(each, index))),
  );
  return found.filter((each) => !parents.has(keyOf(each)));
}
