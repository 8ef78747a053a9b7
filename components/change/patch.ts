// Reads the diff in a check's payload. Masking may have taken lines out, so a hunk's own counts are not relied on.

import type { Span } from "@/server/contract/holding";
import type { ChangedFile } from "@/server/contract/records/check";

/** `number` is in the old file for a line that was taken out. `next` is where the new file goes on, with this line. */
export type Line = { sign: "+" | "-" | " "; text: string; number: number; next: number };

/** `start` is its first line in the new file. */
export type Hunk = { heading: string; start: number; lines: Line[] };

/** `output` is what the payload has before the diff: the end of a run that failed. */
export type Patch = { output: string; hunks: Map<string, Hunk[]> };

export function readPatch(payload: string, files: ChangedFile[]): Patch {
  const [output = "", ...sections] = payload.split(/^diff --git .*/m);
  const paths = files.filter(({ inDiff }) => inDiff).map(({ path }) => path);
  return {
    output: output.trimEnd(),
    hunks: new Map(paths.map((path, index) => [path, readHunks(sections[index] ?? "")])),
  };
}

function readHunks(section: string): Hunk[] {
  const hunks: Hunk[] = [];
  let [old, next] = [0, 0];
  for (const row of section.split("\n")) {
    const header = /^@@ -(\d+)\S* \+(\d+)\S* @@ ?(.*)/.exec(row);
    const [sign] = row;
    if (header) {
      [old, next] = [Number(header[1]), Number(header[2])];
      hunks.push({ heading: header[3] ?? "", start: next, lines: [] });
    } else if (sign === "+" || sign === "-" || sign === " ") {
      hunks.at(-1)?.lines.push({
        sign,
        text: row.slice(1).replace(/\r$/, ""),
        number: sign === "-" ? old : next,
        next,
      });
      old += Number(sign !== "+");
      next += Number(sign !== "-");
    }
  }
  return hunks;
}

/** The part of a file's diff from about this line of the new file on. */
export function excerpt(hunks: Hunk[], line: number, length: number): Hunk | undefined {
  const hunk = hunks.findLast(({ start }) => start <= line) ?? hunks[0];
  if (!hunk || hunk.lines.length <= length) return hunk;
  const before = hunk.lines.findLastIndex(({ sign, number }) => sign !== "-" && number < line);
  return { ...hunk, lines: hunk.lines.slice(before + 1, before + 1 + length) };
}

/** Each run of changed lines by itself, and the lines between them. */
export function splitRuns({ lines }: Hunk): Line[][] {
  const starts = [...lines.keys()].filter(
    (at) => (lines[at]?.sign === " ") !== (lines[at - 1]?.sign === " ") || at === 0,
  );
  return starts.map((start, at) => lines.slice(start, starts[at + 1]));
}

/** A run that only takes lines out is placed at the line before them. */
export function isAt(run: Line[], { from, to }: Omit<Span, "file">): boolean {
  const [first] = run;
  if (!first || first.sign === " ") return false;
  const last = Math.max(1, first.next + run.filter(({ sign }) => sign === "+").length - 1);
  return from <= last && to >= Math.min(first.next, last);
}
