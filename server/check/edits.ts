// The part of a diff that a person should see beside a failure.

import { basename } from "node:path";
import { splitList } from "@/server/integrations/git/git";
import { identifyPatches, PATCH_DIFF } from "@/server/integrations/git/patches";
import { distinct, groupBy } from "@/server/lib/collections";
import { mask } from "@/server/lib/mask";
import type { Scratch } from "@/server/runner/scratch/clone";
import type { Hunk } from "./hunks";
import type { Edit, GoalResult } from "./result";
import type { RunCase } from "./run";

export type Failure = Pick<RunCase, "name" | "message" | "trace">;

type Line = { text: string; old: number; new: number; hunk: number };
export type FileChange = GoalResult["lostLines"][number] & { renamedFrom?: string };

const LINES_SHOWN = 16;
const LINE_LENGTH_MAX = 300;
const PLAIN_DIFF = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color"];

/** The diff between two trees, read as it is asked for. */
export class Diff {
  private changes: Promise<FileChange[]> | undefined;
  private readonly lines = new Map<string, Promise<Line[]>>();

  constructor(
    private readonly scratch: Scratch,
    private readonly trees: [before: string, after: string],
  ) {}

  listChanges(): Promise<FileChange[]> {
    this.changes ??= this.scratch.git([...PLAIN_DIFF, "--numstat", "-z", ...this.trees]).then(parseNumstat);
    return this.changes;
  }

  /** One file's part of the diff, as git prints it. */
  async readPatch({ file, renamedFrom }: FileChange): Promise<string> {
    return (
      await this.scratch.git([...PLAIN_DIFF, "-p", ...this.trees, "--", ...distinct([file, renamedFrom])])
    ).toString();
  }

  /** With no line of context, so that each hunk is one run of changed lines. */
  async readBarePatch(): Promise<string> {
    return (await this.scratch.git([...PLAIN_DIFF, "-U0", "--full-index", ...this.trees])).toString("latin1");
  }

  async findPatchId(): Promise<string | undefined> {
    const patch = await this.scratch.git([...PATCH_DIFF, ...this.trees]);
    return (await identifyPatches(this.scratch.options.root, patch))[0]?.[0];
  }

  /** The file may be given by its old name. Null if no line of it changed. */
  async findEdit(path: string, failure?: Failure): Promise<Edit | null> {
    const change = (await this.listChanges()).find(
      ({ file, renamedFrom }) => file === path || renamedFrom === path,
    );
    if (!change) return null;
    const shown = chooseLines(await this.readLines(change), basename(change.renamedFrom ?? path), failure);
    return toEdit(change.file, shown, change.added + change.removed);
  }

  /** One run of changed lines, with a line of context on each side. */
  async readEdit({ file, oldFile, old, new: made }: Hunk): Promise<Edit | undefined> {
    const lines = await this.readLines({ file, renamedFrom: oldFile });
    const at = lines.findIndex(
      (line) => isChanged(line) && (line.old === old.start + 1 || line.new === made.start + 1),
    );
    const shown = narrow(lines, at).filter(({ hunk }) => hunk === lines[at]?.hunk);
    return toEdit(file, shown, old.count + made.count) ?? undefined;
  }

  private readLines({ file, renamedFrom }: Pick<FileChange, "file" | "renamedFrom">): Promise<Line[]> {
    const paths = distinct([file, renamedFrom]);
    const lines =
      this.lines.get(file) ??
      this.scratch.git([...PLAIN_DIFF, "-U2", ...this.trees, "--", ...paths]).then(parsePatch);
    this.lines.set(file, lines);
    return lines;
  }
}

function toEdit(file: string, shown: Line[], changed: number): Edit | null {
  const [first] = shown;
  if (!first) return null;
  return {
    file,
    line: first.new || first.old,
    lines: shown.map(({ text }) => mask(text.slice(0, LINE_LENGTH_MAX))),
    omitted: Math.max(0, changed - shown.filter(isChanged).length),
  };
}

/** The hunk of the removed line that the failure points at, or else of the one that its words fit best. */
function chooseLines(lines: Line[], fileName: string, failure?: Failure): Line[] {
  const told = wordsIn([failure?.name ?? "", failure?.message ?? ""]);
  const countTold = (words: Iterable<string>): number => [...words].filter((word) => told.has(word)).length;
  const places = (failure?.trace ?? []).filter((place) => basename(place).startsWith(`${fileName}:`));
  const pointed = places.map((place) => Number(place.split(":").at(-1)));

  let best = { score: Number.NEGATIVE_INFINITY, hunk: [] as Line[], at: 0 };
  for (const hunk of groupBy(lines, (line) => line.hunk).values()) {
    // A failure tends to name both the old value and the new one.
    const [before, after] = [wordsIn(withSign("-", hunk)), wordsIn(withSign("+", hunk))];
    const altered = countTold([...before, ...after].filter((word) => before.has(word) !== after.has(word)));
    for (const [at, line] of hunk.entries()) {
      const distance = Math.min(1000, ...pointed.map((place) => Math.abs(place - line.old)));
      const fit = 2 * Math.min(altered, 3) + countTold(wordsIn([line.text])) - distance / 50;
      const score = (line.text.startsWith("-") ? 1000 : 0) + (distance === 0 ? 100 : 0) + fit;
      if (isChanged(line) && score > best.score) best = { score, hunk, at };
    }
  }
  return best.hunk.length > LINES_SHOWN ? narrow(best.hunk, best.at) : best.hunk;
}

/** The changed lines around one, with their context. Of very many, some old ones and the new ones that match them. */
function narrow(hunk: Line[], at: number): Line[] {
  const start = hunk.findLastIndex((line, index) => index < at && !isChanged(line)) + 1;
  const after = hunk.findIndex((line, index) => index > at && !isChanged(line));
  const end = after < 0 ? hunk.length : after;
  if (end - start <= LINES_SHOWN) return hunk.slice(Math.max(0, start - 1), end + 1);
  const from = Math.max(0, at - start - 2);
  const part = (sign: string): Line[] =>
    hunk
      .slice(start, end)
      .filter(({ text }) => text[0] === sign)
      .slice(from, from + LINES_SHOWN / 2);
  return [...part("-"), ...part("+")];
}

function withSign(sign: string, hunk: Line[]): string[] {
  return hunk.map(({ text }) => text).filter((text) => text[0] === sign);
}

function wordsIn(texts: string[]): Set<string> {
  return new Set(texts.join(" ").match(/[\p{L}\p{N}]{1,256}/gu));
}

function isChanged({ text }: Line): boolean {
  return /^[+-]/.test(text);
}

function parseNumstat(output: Buffer): FileChange[] {
  const fields = splitList(output).reverse();
  const changes: FileChange[] = [];
  for (let field = fields.pop(); field !== undefined; field = fields.pop()) {
    const [, added, removed, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(field) ?? [];
    const renamedFrom = path ? undefined : fields.pop();
    changes.push({
      file: path || (fields.pop() ?? ""),
      removed: Number(removed) || 0,
      added: Number(added) || 0,
      renamedFrom,
    });
  }
  return changes;
}

function parsePatch(output: Buffer): Line[] {
  const [, ...hunks] = output.toString().split(/^@@ /m);
  return hunks.flatMap((text, hunk) => {
    const [header = "", ...rest] = text.split(/\r?\n/);
    let [old = 0, next = 0] = [/-(\d+)/, /\+(\d+)/].map((start) => Number(start.exec(header)?.[1]));
    return rest
      .filter((line) => /^[ +-]/.test(line))
      .map((line) => ({
        text: line,
        hunk,
        old: line[0] === "+" ? old : old++,
        new: line[0] === "-" ? next : next++,
      }));
  });
}
