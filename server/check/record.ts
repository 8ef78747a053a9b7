// A check as the workbench keeps it: the facts in the record, and the diff as its payload.

import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { countHunks } from "@/server/contract/holding";
import { LIST_LENGTH_MAX, PAYLOAD_BYTES_MAX } from "@/server/contract/limits";
import type { AttemptName } from "@/server/contract/records/attempt";
import type { CheckedCase, RecordedCheck } from "@/server/contract/records/check";
import type { EvidenceInput } from "@/server/contract/records/record";
import { CHECK_VERIFIER } from "@/server/contract/verdicts";
import { Notes } from "@/server/integrations/formats/reading";
import type { Origins } from "@/server/integrations/git/origins";
import { distinct, sortBy } from "@/server/lib/collections";
import { mask } from "@/server/lib/mask";
import { isManifest } from "@/server/runner/conventions";
import type { Examined } from "./check";
import type { Diff, FileChange } from "./edits";
import type { CheckResult, Edit } from "./result";

// These keep the page of a change quick, however large the change is.
const FILES_LISTED = 300;
const FILES_IN_DIFF = 100;
const DIFF_LINES_MAX = 3_000;
const FILE_LINES_MAX = 1_000;
const DIFF_BYTES_MAX = PAYLOAD_BYTES_MAX / 2;
const LINE_LENGTH_MAX = 400;
const CASES_MAX = 200;
const HUNKS_MAX = 300;
const MESSAGE_LENGTH_MAX = 2_000;

/** A check's result, and what a reviewer needs of the change itself. */
export type Described = { check: Omit<RecordedCheck, "history" | "author">; payload?: string };

export async function describeCheck({ result, diff, isTestSide, secrets }: Examined): Promise<Described> {
  const { check } = describeResult(result);
  const changes = await diff.listChanges();
  const edited = new Set(
    [...result.reasons, ...result.goals.flatMap(({ cases }) => cases)].flatMap(({ edits = [] }) =>
      edits.map(({ file }) => file),
    ),
  );
  for (const { file, state } of result.hunks ?? []) if (state === "unheld") edited.add(file);
  const rank = ({ file }: FileChange): number => (edited.has(file) ? 0 : isLockFile(file) ? 2 : 1);
  const listed = sortBy(changes, (change) => [rank(change), change.file]).slice(0, FILES_LISTED);
  const sections = await readSections(
    diff,
    listed.filter((change) => rank(change) < 2),
  );
  const total = (count: "added" | "removed"): number =>
    changes.reduce((sum, change) => sum + change[count], 0);
  const outputs = distinct([...result.reasons.map(({ output }) => output), ...secrets]).map((text) =>
    text.replace(/^/gm, "  "),
  );
  return {
    check: {
      ...check,
      // The workbench has no use for the id of a change of millions of lines, and git would have to print it all.
      patches: total("added") + total("removed") < 1e6 ? distinct([await diff.findPatchId()]) : [],
      size: { files: changes.length, added: total("added"), removed: total("removed") },
      files: listed.map(({ file, added, removed, renamedFrom }) => ({
        path: file,
        added,
        removed,
        renamedFrom,
        testSide: isTestSide(file),
        inDiff: sections.has(file),
      })),
    },
    payload: new Notes().payload([...outputs, ...sections.values()].join("\n"), "the diff") || undefined,
  };
}

export function describeResult({
  verdict,
  summary,
  base,
  head,
  tree,
  reasons,
  goals,
  lines,
  hunks,
}: CheckResult): Described {
  const fit = (text: string): string => new Notes().text(text.slice(0, MESSAGE_LENGTH_MAX), "a text");
  const places = (edits: Edit[] = []): CheckedCase["edits"] =>
    edits.map(({ file, line }) => ({ file, line }));
  return {
    check: {
      verdict,
      summary: fit(summary),
      base,
      head,
      tree,
      reasons: reasons.map(({ code, text, next, edits }) => ({
        code,
        text: fit(text),
        next: next && fit(next),
        edits: places(edits),
      })),
      goals: goals.map(({ key, verdict: own, cases }) => ({
        key,
        verdict: own,
        cases: cases.slice(0, CASES_MAX).map(({ name, suite, message, edits, ...rest }) => ({
          ...rest,
          name: fit(name),
          suite: suite && fit(suite),
          message: message && fit(message),
          edits: places(edits),
        })),
        casesLeftOut: Math.max(0, cases.length - CASES_MAX),
      })),
      files: [],
      lines: lines && {
        ...lines,
        missed: lines.missed.slice(0, LIST_LENGTH_MAX),
        unmeasured: lines.unmeasured.slice(0, LIST_LENGTH_MAX),
      },
      probing: hunks && {
        counts: countHunks(hunks),
        hunks: hunks
          .slice(0, HUNKS_MAX)
          .map(({ file, from, to, state, cases }) => ({ file, from, to, state, cases: cases.map(fit) })),
      },
    },
  };
}

/** By path, in the order given, as many files' diffs as there is room for. */
async function readSections(diff: Diff, changes: FileChange[]): Promise<Map<string, string>> {
  const sections = new Map<string, string>();
  const room = { lines: DIFF_LINES_MAX, bytes: DIFF_BYTES_MAX };
  for (const change of changes) {
    const changed = change.added + change.removed;
    if (sections.size === FILES_IN_DIFF) break;
    if (changed === 0 || changed > Math.min(room.lines, FILE_LINES_MAX)) continue;
    // Each by itself, since the start of a private key would mask all that follows it.
    const lines = mask(await diff.readPatch(change))
      .trimEnd()
      .split("\n");
    const section = lines
      .filter((line, index) => index === 0 || !line.startsWith("diff --git "))
      .map((line) => (line.length > LINE_LENGTH_MAX ? `${line.slice(0, LINE_LENGTH_MAX)}…` : line))
      .join("\n");
    if (Buffer.byteLength(section) > room.bytes) continue;
    room.lines -= lines.length;
    room.bytes -= Buffer.byteLength(section);
    sections.set(change.file, section);
  }
  return sections;
}

function isLockFile(path: string): boolean {
  return isManifest(path) && /lock|\.sum$/i.test(basename(path));
}

export type CheckPlace = AttemptName & {
  project: string;
  round: number;
  history?: boolean;
  confirms?: boolean;
};

/** With `confirms`, it also says that the attempt made the commit that was checked. */
export function toVerification(
  { check, payload }: Described,
  { history = false, confirms, ...about }: CheckPlace,
  { author, links }: Origins,
): EvidenceInput {
  return {
    type: "verification",
    ...about,
    id: `check-${randomUUID()}`,
    occurredAt: new Date().toISOString(),
    commit: confirms ? check.head : undefined,
    verifier: { id: CHECK_VERIFIER, kind: "deterministic" },
    check: { ...check, history, author: author && new Notes().name(author, "a name") },
    links,
    payload,
  };
}
