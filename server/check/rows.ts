// Lines the cases of the runs up, so that each row is one case on every side.

import { basename } from "node:path";
import { distinct, groupBy } from "@/server/lib/collections";
import { type Run, type RunCase, type Runs, SIDES, type Side } from "./run";

/** How often a name gave each answer on one tree. `failed` failed every time, and `flaky` only sometimes. */
export type Tally = { passed: number; failed: number; skipped: number; flaky: number; sample?: RunCase };

export type Row = Record<Side, Tally> & { sample: RunCase };

const ABSENT: Tally = { passed: 0, failed: 0, skipped: 0, flaky: 0 };
// Temporary paths, times, addresses, ports and random ids.
const VOLATILE =
  /\/(?:tmp|var\/folders)\/\S+|\b(?=[a-f-]*\d)(?=[\d-]*[a-f])[\da-f-]{6,}\b|\d+(?:[.:/-]\d+)+|\b0x[\da-f]+|\d{4,}/gi;

export function lineUp(runs: Runs): Row[] {
  const trees = distinct(SIDES.map((side) => runs[side]));
  const telling = withoutSteady(trees);
  const keyOf = keyMaker(telling);
  const tallies = new Map(trees.map((tree, at) => [tree, tallyTree(telling[at] ?? [], keyOf)]));
  const rows: Row[] = [];
  for (const key of new Set([...tallies.values()].flatMap((tree) => [...tree.keys()]))) {
    const on = (side: Side): Tally => tallies.get(runs[side])?.get(key) ?? ABSENT;
    const sample = on("head").sample ?? on("base").sample ?? on("oldTests").sample ?? on("oldCode").sample;
    if (sample)
      rows.push({
        base: on("base"),
        head: on("head"),
        oldTests: on("oldTests"),
        oldCode: on("oldCode"),
        sample,
      });
  }
  return [steadyNameKey, movedCaseKey, renamedFailureKey].reduce(joinRows, rows);
}

export function ran({ passed, failed, flaky }: Tally): number {
  return passed + failed + flaky;
}

export function listed(tally: Tally): number {
  return ran(tally) + tally.skipped;
}

function suiteKey({ standsFor, place, groups = "" }: RunCase): string {
  return `${standsFor ?? ""}\0${place}\0${groups}`;
}

function caseKey(each: RunCase): string {
  return `${suiteKey(each)}\0${each.name}`;
}

/** Nearly every case passes alike in every run, and needs no row. Runs share one object for such a case. */
function withoutSteady(trees: Run[][]): Run[][] {
  const [first, ...others] = trees.flat();
  const names = new Set<string>();
  for (const { name, status } of first?.cases ?? [])
    if (status === "failed" || status === "flaky") names.add(name);
  for (const { cases } of others) {
    const surplus = new Map<RunCase, number>();
    const count = (each: RunCase, step: number): unknown => {
      const sum = (surplus.get(each) ?? 0) + step;
      return sum === 0 ? surplus.delete(each) : surplus.set(each, sum);
    };
    for (let at = 0; at < Math.max(cases.length, first?.cases.length ?? 0); at++) {
      const [one, other] = [cases[at], first?.cases[at]];
      if (one === other) continue;
      if (one) count(one, 1);
      if (other) count(other, -1);
    }
    for (const { name } of surplus.keys()) names.add(name);
  }
  return trees.map((tree) =>
    tree.map(({ cases }) => ({ cases: cases.filter(({ name }) => names.has(name)) })),
  );
}

/** Where names differ even between two runs of one tree, those that never come twice are only counted. */
function keyMaker(trees: Run[][]): (each: RunCase) => string {
  const suitesOnlyIn = (one: Run, other: Run): Set<string> => {
    const ids = new Set(other.cases.map(caseKey));
    return new Set(one.cases.filter((each) => !each.standsFor && !ids.has(caseKey(each))).map(suiteKey));
  };
  const unsteady = new Set(
    trees.flatMap(([first, second]) => {
      if (!first || !second) return [];
      const inSecond = suitesOnlyIn(second, first);
      return [...suitesOnlyIn(first, second)].filter((suite) => inSecond.has(suite));
    }),
  );
  if (unsteady.size === 0) return caseKey;
  const sightings = groupBy(
    trees.flat().flatMap(({ cases }) => cases),
    caseKey,
  );
  return (each) =>
    unsteady.has(suiteKey(each)) && sightings.get(caseKey(each))?.length === 1
      ? suiteKey(each)
      : caseKey(each);
}

function tallyTree(tree: Run[], keyOf: (each: RunCase) => string): Map<string, Tally> {
  const [first = new Map<string, Tally>(), second] = tree.map(({ cases }) => tallyRun(cases, keyOf));
  if (!second) return first;
  const both = new Map<string, Tally>();
  for (const key of new Set([...first.keys(), ...second.keys()]))
    both.set(key, mergeRepeats(first.get(key) ?? ABSENT, second.get(key) ?? ABSENT));
  return both;
}

function tallyRun(cases: RunCase[], keyOf: (each: RunCase) => string): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  for (const each of cases) {
    const key = keyOf(each);
    const tally = tallies.get(key) ?? { ...ABSENT, sample: each };
    tally[each.status]++;
    if (each.message !== undefined && tally.sample?.status !== "failed") tally.sample = each;
    tallies.set(key, tally);
  }
  return tallies;
}

function mergeRepeats(a: Tally, b: Tally): Tally {
  const sample = (a.failed >= b.failed ? a.sample : b.sample) ?? b.sample;
  // A case that one run never reached has the other's answer. A file that loaded in one run did give two.
  if (!sample?.standsFor && (ran(a) === 0 || ran(b) === 0)) return ran(a) > 0 || !b.sample ? a : b;
  const failed = Math.min(a.failed, b.failed);
  const flaky = Math.max(a.flaky, b.flaky, Math.abs(a.failed - b.failed));
  return {
    failed,
    flaky,
    passed: Math.max(ran(a), ran(b)) - failed - flaky,
    skipped: Math.min(a.skipped, b.skipped),
    sample,
  };
}

/** What stays the same of a name that holds a time or a random value. A name that two trees share holds none. */
function steadyNameKey(row: Row): string | undefined {
  const trees = distinct(SIDES.map((side) => row[side])).filter((tally) => tally !== ABSENT);
  return trees.length === 1
    ? `${suiteKey(row.sample)}\0${row.sample.name.replace(VOLATILE, "\0")}`
    : undefined;
}

/** What stays the same when a case, or a file that does not load, is moved. */
function movedCaseKey({ sample: { standsFor, groups, name, file } }: Row): string {
  return standsFor ? `${standsFor}\0${basename(file ?? name)}` : `${groups ?? ""}\0${name}`;
}

/** What stays the same when a failing case is renamed. */
function renamedFailureKey({ base, head, sample }: Row): string | undefined {
  const { standsFor, place, trace = [], message } = sample;
  if (base.failed + head.failed === 0 || standsFor || !message) return undefined;
  return [place, ...trace.map((each) => each.replace(/:\d+$/, "")), message].join("\0");
}

/** Makes one row of those that base or head lacks, where they have the same trait and are of different sides. */
function joinRows(rows: Row[], traitOf: (row: Row) => string | undefined): Row[] {
  const endsOf = ({ base, head }: Row): string => `${listed(base) > 0} ${listed(head) > 0}`;
  const joined = new Map<Row, Row | null>();
  const loose = rows.filter(({ base, head }) => listed(base) === 0 || listed(head) === 0);
  for (const [trait, group] of groupBy(loose, traitOf)) {
    const first = group.find(({ head }) => listed(head) > 0) ?? group.find(({ base }) => listed(base) > 0);
    if (trait === undefined || !first || distinct(group.map(endsOf)).length < 2) continue;
    const sum = (side: Side): Tally => group.map((row) => row[side]).reduce(addTallies);
    for (const row of group) joined.set(row, null);
    joined.set(first, {
      base: sum("base"),
      head: sum("head"),
      oldTests: sum("oldTests"),
      oldCode: sum("oldCode"),
      sample: first.sample,
    });
  }
  return rows.flatMap((row) => (joined.has(row) ? (joined.get(row) ?? []) : row));
}

function addTallies(a: Tally, b: Tally): Tally {
  return {
    passed: a.passed + b.passed,
    failed: a.failed + b.failed,
    skipped: a.skipped + b.skipped,
    flaky: a.flaky + b.flaky,
    sample: (b.failed > a.failed ? b.sample : a.sample) ?? b.sample,
  };
}
