// Files that did not load, and runs that failed as a whole. Each fails every case that it had, and is one line.

import type { Fact } from "@/server/contract/verdicts";
import { groupBy } from "@/server/lib/collections";
import { type Change, type Finding, findHomes } from "./finding";
import type { Row, Tally } from "./rows";
import type { RunCase, Side } from "./run";

/** Finds the failure to load, on one side, that kept a case from running there. */
export type FindUnloaded = (side: Side, each: RunCase) => RunCase | undefined;

/** The side with the same tests and the other code. What does not load there either explains nothing. */
const SAME_TESTS: Record<Side, Side> = { base: "oldTests", head: "base", oldTests: "base", oldCode: "head" };

export function indexUnloaded(wholes: Row[], change: Change): FindUnloaded {
  const indexSide = (side: Side): ((each: RunCase) => RunCase | undefined) => {
    const failures = wholes.flatMap((row) =>
      row[side].failed > 0 && row[SAME_TESTS[side]].failed === 0 ? (row[side].sample ?? []) : [],
    );
    const whole = failures.find(({ standsFor }) => standsFor === "run");
    const by = (trait: "file" | "name" | "suite"): Map<string | undefined, RunCase> =>
      new Map(failures.map((each) => [each[trait], each]));
    const [byFile, byName, bySuite] = [by("file"), by("name"), by("suite")];
    return (each) => {
      if (whole || failures.length === 0) return whole;
      // Python names a module or a package that does not load, and its cases begin with that name.
      const modules = each.suite.split(".").map((_, at, parts) => parts.slice(0, at + 1).join("."));
      const homes = each.file ? [each.file] : findHomes(side === "oldCode" ? "head" : "base", each, change);
      const inSuite = bySuite.get(each.suite);
      return (
        homes.map((file) => byFile.get(file)).find(Boolean) ??
        modules.map((module) => byName.get(module)).find(Boolean) ??
        (inSuite?.file && homes.length > 0 ? undefined : inSuite)
      );
    };
  };
  const sides = {
    base: indexSide("base"),
    head: indexSide("head"),
    oldTests: indexSide("oldTests"),
    oldCode: indexSide("oldCode"),
  };
  return (side, each) => sides[side](each);
}

/** Less of the new code is covered by the old tests, and less of the old code by the new. That says nothing. */
export function withoutThreshold(row: Row): Row {
  const cleared = (tally: Tally): Tally =>
    row.base.failed + row.head.failed === 0 && tally.sample?.isThreshold ? row.head : tally;
  return { ...row, oldTests: cleared(row.oldTests), oldCode: cleared(row.oldCode) };
}

/** If the file lives on, the cases that left it keep their own lines. */
export function foldUnloaded(found: Finding[]): Finding[] {
  return [...groupBy(found, ({ through }) => through)].flatMap(([through, own]) => {
    if (!through) return own;
    const fact = own.find((each) => each.fact !== "dropped")?.fact ?? "dropped";
    const count = own.reduce((sum, each) => sum + (each.fact === fact ? each.count : 0), 0);
    const line = { fact, count, subject: through, failure: fact === "fixed" ? undefined : through };
    return [line, ...own.filter((each) => each.fact !== fact)];
  });
}

/** For those of which no case has told already. */
export function factsOfWholes(wholes: Row[], found: Finding[], change: Change): Finding[] {
  const told = new Set(found.flatMap(({ through }) => through ?? []));
  const hasNewCase = found.some(({ fact }) => fact === "shown" || fact === "idle");
  return wholes.flatMap(({ base, head, oldTests, oldCode, sample: subject }) => {
    const say = (fact: Fact, { sample: failure }: Tally, remark?: string): Finding[] =>
      !failure || told.has(failure)
        ? []
        : [{ fact, count: 1, subject, failure: fact === "fixed" ? undefined : failure, remark }];
    const flaky = [head, base, oldTests, oldCode].find((each) => each.flaky > 0);
    if (flaky) return say("flaky", flaky);
    if (head.failed > 0) return say(base.failed > 0 ? "inherited" : "broke", head);
    if (oldTests.failed > 0) return say("rewritten", oldTests);
    if (base.failed > 0) return subject.standsFor === "run" ? say("fixed", base) : [];
    const isEdited = subject.file ? change.paths.has(subject.file) : change.touchesTests;
    return isEdited && !hasNewCase ? say("shown", oldCode, "It could not load on the old code.") : [];
  });
}
