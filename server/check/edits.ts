// The part of a diff that a person should see beside a failure.

import { basename } from "node:path";
import { mask } from "@/server/evidence/mask";
import { splitList } from "@/server/runner/git";
import type { Scratch } from "@/server/runner/scratch/clone";
import type { Edit, GoalResult } from "./result";
import type { RunCase } from "./run";

type Line = { text: string; old: number; new: number; hunk: number };
type FileChange = GoalResult["lostLines"][number] & { renamedFrom?: string };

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

  /** The file may be given by its old name. Null if no line of it changed. */
  async findEdit(path: string, failure?: Pick<RunCase, "name" | "message" | "trace">): Promise<Edit | null> {
    const change = (await this.listChanges()).find(
      ({ file, renamedFrom }) => file === path || renamedFrom === path,
    );
    if (!change) return null;
    const paths = [change.file, change.renamedFrom ?? []].flat();
    const lines =
      this.lines.get(change.file) ??
      this.scratch.git([...PLAIN_DIFF, "-U2", ...this.trees, "--", ...paths]).then(parsePatch);
    this.lines.set(change.file, lines);
    const shown = chooseLines(await lines, basename(paths.at(-1) ?? path), failure);
    const [first] = shown;
    if (!first) return null;
    const omitted = change.added + change.removed - shown.filter(isChanged).length;
    return {
      file: change.file,
      line: first.new || first.old,
      lines: shown.map(({ text }) => mask(text.slice(0, LINE_LENGTH_MAX))),
      omitted,
    };
  }
}

/** Around the removed line that the failure points at, or else that shares the most words with it. */
function chooseLines(
  lines: Line[],
  fileName: string,
  failure?: Pick<RunCase, "name" | "message" | "trace">,
): Line[] {
  const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];
  const told = new Set(wordsOf(`${failure?.name ?? ""} ${failure?.message ?? ""}`));
  const places = (failure?.trace ?? []).filter((place) => basename(place).startsWith(`${fileName}:`));
  const pointed = places.map((place) => Number(place.split(":").at(-1)));
  const score = ({ text, old }: Line): number => {
    const distance = Math.min(1000, ...pointed.map((line) => Math.abs(line - old)));
    const shared = new Set(wordsOf(text).filter((word) => told.has(word))).size;
    return (text.startsWith("-") ? 1000 : 0) + (distance === 0 ? 100 : 0) + shared - distance / 50;
  };
  let best: { line: Line; score: number } | undefined;
  for (const line of lines.filter(isChanged))
    if (!best || score(line) > best.score) best = { line, score: score(line) };
  const hunk = lines.filter((line) => line.hunk === best?.line.hunk);
  const at = best ? hunk.indexOf(best.line) : 0;
  const start = Math.max(0, Math.min(at - LINES_SHOWN / 4, hunk.length - LINES_SHOWN));
  return hunk.slice(start, start + LINES_SHOWN);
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
