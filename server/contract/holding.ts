// Which of a change's lines the tests hold, in the words of the terminal, of Markdown and of the page.

import { formatCount, plural } from "./wording";

/** In the order in which a person should read them. */
export const HUNK_STATES = ["unheld", "not_probed", "held", "needed"] as const;
export type HunkState = (typeof HUNK_STATES)[number];

export type Span = { file: string; from: number; to: number };

export const HUNK_WORDS: Record<HunkState, string> = {
  unheld: "No test would miss it",
  not_probed: "Not probed in time",
  held: "Held by tests",
  needed: "Needed to build or load",
};

export type HunkCounts = Record<HunkState, number>;

export function countHunks(hunks: { state: HunkState }[]): HunkCounts {
  const counts = { unheld: 0, not_probed: 0, held: 0, needed: 0 };
  for (const { state } of hunks) counts[state]++;
  return counts;
}

export function summarizeHunks({ unheld, not_probed: left, held, needed }: HunkCounts): string {
  const all = unheld + left + held + needed;
  if (all === 0) return "There is no edit to the code to probe.";
  if (left === all) return `Time ran out before any of ${plural(all, "edit")} was probed.`;
  const clauses = [
    `Tests hold ${formatCount(held)} of ${plural(all, "edit")}`,
    needed > 0 && `${formatCount(needed)} ${needed === 1 ? "is" : "are"} needed to build or load`,
    left > 0 && `${formatCount(left)} ${left === 1 ? "was" : "were"} not probed in time`,
    unheld > 0 && (unheld === 1 ? "read this one" : `read these ${formatCount(unheld)}`),
  ];
  return `${clauses.filter(Boolean).join("; ")}.`;
}

export function summarizeLines(lines: { changed: number; executed: number; unmeasured: string[] }): string {
  const { changed, executed, unmeasured } = lines;
  const ran =
    changed === 0
      ? "No changed line that was measured is one that runs."
      : `The tests ran ${formatCount(executed)} of ${plural(changed, "changed line")}.`;
  return unmeasured.length > 0
    ? `${ran} The coverage report leaves out ${plural(unmeasured.length, "changed source file")}.`
    : ran;
}

export function nameSpan({ file, from, to }: Span): string {
  return `${file}:${from}${to > from ? `-${to}` : ""}`;
}
