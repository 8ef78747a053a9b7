// The edits to a change's code, each a run of changed lines, and the trees in which some are undone.

import type { Span } from "@/server/contract/holding";
import { groupBy, sortBy } from "@/server/lib/collections";
import { isManifest } from "@/server/runner/conventions";
import { readObjectId, type Scratch } from "@/server/runner/scratch/clone";
import type { Ends } from "./check-goal";
import type { Diff } from "./edits";
import { mixTrees, readBlob } from "./trees";

/** Lines of one end's file, counted from 0. */
type Stretch = { start: number; count: number };

/** One that only takes lines out is placed at the line before them. */
export type Hunk = Span & { oldFile: string; old: Stretch; new: Stretch };

const PROSE =
  /\.(?:md|markdown|rst|adoc)$|(?:^|\/)(?:README|LICEN[CS]E|CHANGE(?:S|LOG)|NOTICE|AUTHORS)(?:\.txt)?$/;
const SETTINGS = /^\.(?:evidence|github)\/|(?:^|\/)\.git\w+$/;
const HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm;
const BLOBS = /^index (\w+)\.\.(\w+)/m;

/** No test is expected to hold prose or settings, and undoing a manifest would mean installing again. */
export async function listHunks(
  diff: Diff,
  { base, head }: Ends,
  isTestSide: (path: string) => boolean,
): Promise<Hunk[]> {
  const isPlain = (entry = "100"): boolean => entry.startsWith("100");
  const changes = (await diff.listChanges()).filter(
    ({ file }) =>
      !(isTestSide(file) || isManifest(file) || PROSE.test(file) || SETTINGS.test(file)) &&
      isPlain(base.files.get(file)) &&
      isPlain(head.files.get(file)),
  );
  if (changes.length === 0) return [];
  // A section is known by its two objects, which spares reading git's quoted paths.
  const sections = new Map(
    (await diff.readBarePatch()).split(/^diff --git /m).map((section) => {
      const [, ...objects] = BLOBS.exec(section) ?? [];
      return [objects.map((id) => id.replace(/^0+$/, "")).join(), section];
    }),
  );
  return changes.flatMap(({ file, renamedFrom: oldFile = file }) => {
    const objects = [base.files.get(oldFile), head.files.get(file)].map((entry) => readObjectId(entry));
    return [...(sections.get(objects.join()) ?? "").matchAll(HEADER)].map((header): Hunk => {
      const [old, made] = [toStretch(header[1], header[2]), toStretch(header[3], header[4])];
      const to = Math.max(1, made.start + made.count);
      return { file, from: Math.min(made.start + 1, to), to, oldFile, old, new: made };
    });
  });
}

/** Git names the line before a stretch that is empty, and else its first. */
function toStretch(line = "0", length = "1"): Stretch {
  const count = Number(length);
  return { start: Number(line) - Math.sign(count), count };
}

/** Head's tree, with these hunks as base has them. */
export async function undoHunks(scratch: Scratch, ends: Ends, hunks: Hunk[]): Promise<string> {
  const { base, head } = ends;
  const entries = new Map<string, string>();
  const byFile = groupBy(hunks, ({ file }) => file);
  for (const [file, own] of byFile) {
    const oldFile = own[0]?.oldFile ?? file;
    const [before, after] = [base.files.get(oldFile), head.files.get(file)];
    if (before && !after) entries.set(file, before);
    if (!before || !after) continue;
    const old = await readLines(scratch, base, oldFile);
    let lines = await readLines(scratch, head, file);
    for (const { old: taken, new: made } of sortBy(own, (hunk) => [-hunk.new.start]))
      lines = lines
        .slice(0, made.start)
        .concat(old.slice(taken.start, taken.start + taken.count), lines.slice(made.start + made.count));
    const input = Buffer.from(lines.join(""), "latin1");
    const id = (await scratch.git(["hash-object", "-w", "--stdin"], { input })).toString().trim();
    entries.set(file, after.replace(/\w+$/, id));
  }
  return mixTrees(scratch, head.id, [...byFile.keys()], entries);
}

/** Each with its line end, and byte for byte whatever the encoding. */
async function readLines(scratch: Scratch, { files }: Ends["base"], path: string): Promise<string[]> {
  return (await readBlob(scratch, files, path)).toString("latin1").split(/(?<=\n)/);
}
