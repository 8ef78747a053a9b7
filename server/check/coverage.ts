// Which of the changed lines the head run reached.

import type { Span } from "@/server/contract/holding";
import { Problem } from "@/server/contract/problem";
import { placeCoverage } from "@/server/integrations/formats/coverage/places";
import { readCoverage } from "@/server/integrations/formats/coverage/read";
import { MARKS } from "@/server/integrations/formats/coverage/report";
import { distinct } from "@/server/lib/collections";
import { loadReport } from "@/server/runner/execute";
import type { Hunk } from "./hunks";
import type { Lines } from "./result";

/** By path, a digit for each line. It has every file, since the cached run may be the head of another change. */
export type Marks = Record<string, string>;
export type Coverage = { marks: Marks; problem?: undefined } | { marks?: undefined; problem: string };

const SOURCE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|go|rs|java|kts?|scala|rb|php|cs|c|cc|cpp|h|hpp|swift|exs?|dart|lua|sh)$/;

export async function loadCoverage(
  pattern: string,
  written: string[],
  workTree: string,
  paths: Iterable<string>,
): Promise<Coverage> {
  if (written.length === 0) return { problem: `The tests wrote no file that matches ${pattern}.` };
  try {
    const reports = [];
    for (const path of written) reports.push(readCoverage(await loadReport(workTree, path)));
    const placed = [...placeCoverage(reports, workTree, paths)];
    return { marks: Object.fromEntries(placed.map(([file, marks]) => [file, marks.join("")])) };
  } catch (error) {
    if (error instanceof Problem) return { problem: error.message };
    throw error;
  }
}

/** A line ran if any of the reports says so. Undefined if they name no changed file. */
export function measureLines(hunks: Hunk[], reports: Marks[]): Lines | undefined {
  const isMeasured = (file: string): boolean => reports.some((marks) => Object.hasOwn(marks, file));
  const added = hunks.filter((hunk) => hunk.new.count > 0);
  if (!added.some(({ file }) => isMeasured(file))) return undefined;
  const unmeasured = listSources(hunks).filter((file) => !isMeasured(file));
  const lines: Lines = { changed: 0, executed: 0, missed: [], unmeasured };
  for (const hunk of added.filter(({ file }) => isMeasured(file)))
    for (const [at, mark] of listMarks(hunk, reports).entries()) {
      if (mark !== MARKS.idle) lines.changed++;
      if (mark === MARKS.ran) lines.executed++;
      if (mark !== MARKS.missed) continue;
      const [last, line] = [lines.missed.at(-1), hunk.from + at];
      if (last?.file === hunk.file && last.to === line - 1) last.to = line;
      else lines.missed.push({ file: hunk.file, from: line, to: line });
    }
  return lines;
}

/** The source files that gained lines, and that a report could therefore be expected to name. */
export function listSources(hunks: Hunk[]): string[] {
  return distinct(hunks.map((hunk) => (hunk.new.count > 0 && SOURCE.test(hunk.file) ? hunk.file : null)));
}

/** It has lines that can run, and none did. */
export function neverRan(hunk: Hunk, marks: Marks): boolean {
  const own = hunk.new.count > 0 && Object.hasOwn(marks, hunk.file) ? listMarks(hunk, [marks]) : [];
  return own.includes(MARKS.missed) && !own.includes(MARKS.ran);
}

function listMarks({ file, from, to }: Span, reports: Marks[]): number[] {
  return Array.from({ length: to - from + 1 }, (_, at) =>
    Math.max(...reports.map((marks) => Number(marks[file]?.[from + at] ?? MARKS.idle))),
  );
}
