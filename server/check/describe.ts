// Gives the findings what a person needs beside them: the file, the failure and the edit.

import { basename, parse } from "node:path";
import { FACTS } from "@/server/contract/verdicts";
import { distinct, sortBy } from "@/server/lib/collections";
import { isManifest } from "@/server/runner/conventions";
import type { ChangedCheck } from "./checks-changed";
import type { Diff, Failure } from "./edits";
import type { Change, Finding } from "./finding";
import type { CaseResult, Edit, GoalResult, Reason } from "./result";
import type { RunCase } from "./run";

const CASES_WITH_EDITS_MAX = 50;
const EDITS_MAX = 3;

export async function describeCases(findings: Finding[], change: Change, diff: Diff): Promise<CaseResult[]> {
  const cases: CaseResult[] = [];
  let withEdits = 0;
  for (const { fact, count, subject, failure, remark } of sortBy(findings, (each) => [
    FACTS.indexOf(each.fact),
  ])) {
    const isGone = fact === "dropped" || fact === "removed";
    const file = findFile(isGone ? "base" : "head", subject, failure, change);
    const needsEdits = (fact === "rewritten" || fact === "dropped") && withEdits++ < CASES_WITH_EDITS_MAX;
    const oldFile = needsEdits ? (findFile("base", failure ?? subject, failure, change) ?? file) : undefined;

    cases.push({
      name: subject.name,
      fact,
      message: [remark, failure?.message].filter(Boolean).join("\n") || undefined,
      suite: describeSuite(subject) || undefined,
      file,
      count: count > 1 ? count : undefined,
      edits: needsEdits
        ? await findEdits(oldFile, { ...failure, name: subject.name }, change, diff)
        : undefined,
    });
  }
  return cases;
}

export async function listLostLines(
  diff: Diff,
  { touchesTests, isTestSide }: Change,
): Promise<GoalResult["lostLines"]> {
  if (!touchesTests) return [];
  const lost = (await diff.listChanges()).filter(({ file, removed }) => removed > 0 && isTestSide(file));
  return lost.map(({ file, removed, added }) => ({ file, removed, added }));
}

export async function describeChangedChecks(changed: ChangedCheck[], diff: Diff): Promise<Reason[]> {
  if (changed.length === 0) return [];
  const names = distinct(
    changed.map(({ file, script }) => (script ? `the script "${script}" in ${file}` : file)),
  );
  const edits = [];
  for (const { file, script } of changed.slice(0, EDITS_MAX))
    edits.push(await diff.findEdit(file, { name: script ?? "" }));
  const text = `The change edits what it is checked with. That is ${names.join(", ")}.`;
  return [{ code: "checks_changed", text, edits: distinctEdits(edits) }];
}

/** What the report says of a case's place, beyond its file. */
function describeSuite({ name, suite, groups, file, standsFor }: RunCase): string {
  if (groups || standsFor) return groups ?? "";
  // Node and Mocha put these where there is no class.
  if ([name, "test", "Mocha Tests"].includes(suite) || file?.endsWith(suite)) return "";
  const module = parse(file ?? "").name;
  return file && `.${suite}.`.includes(`.${module}.`)
    ? (`.${suite}.`.split(`.${module}.`)[1]?.slice(0, -1) ?? "")
    : suite;
}

/** By the report if it says, and else by where the name is written or the failure points. */
function findFile(
  side: "base" | "head",
  subject: RunCase,
  failure: RunCase | undefined,
  change: Change,
): string | undefined {
  if (subject.file) return subject.file;
  const pointed = (failure?.trace ?? []).map((place) => place.replace(/:\d+$/, ""));
  const isPointedAt = (path: string): boolean =>
    pointed.some((end) => `/${path}`.endsWith(`/${end.replace(/^\.\//, "")}`));
  const [parent = ""] = subject.name.split(/[/[]/);
  const homes =
    (subject.standsFor ? [] : [subject.name, parent])
      .map((name) => change.filesNaming(side, name))
      .find(({ length }) => length > 0) ?? [];
  const changed = pointed.length > 0 && homes.length === 0 ? [...change.paths].filter(isPointedAt) : [];
  return (
    homes.find(isPointedAt) ??
    homes.find((path) => change.paths.has(path)) ??
    homes[0] ??
    changed.find(change.isTestSide) ??
    pointed.find(change.isTestSide)
  );
}

/** In the case's own file and its snapshots. If those are as they were, in whatever else can have done it. */
async function findEdits(
  file: string | undefined,
  failure: Failure,
  change: Change,
  diff: Diff,
): Promise<Edit[]> {
  const changes = sortBy(await diff.listChanges(), ({ removed }) => [removed > 0 ? 0 : 1]);
  const tests = changes.filter((each) => change.isTestSide(each.file));
  const own = tests.filter(
    (each) =>
      file &&
      [each.file, each.renamedFrom].some(
        (path) => path === file || basename(path ?? "").startsWith(`${basename(file)}.`),
      ),
  );
  const manifests = changes.filter((each) => isManifest(each.file) && !each.file.includes("lock"));
  for (const candidates of [own, tests, manifests]) {
    const edits = [];
    for (const each of candidates.slice(0, EDITS_MAX)) edits.push(await diff.findEdit(each.file, failure));
    if (edits.some(Boolean)) return distinctEdits(edits);
  }
  return [];
}

function distinctEdits(edits: (Edit | null)[]): Edit[] {
  return [...new Map(distinct(edits).map((edit) => [`${edit.file}:${edit.line}`, edit])).values()];
}
