import * as z from "zod";
import { Commit, Count, listOf, Name, oneOf, Text } from "@/server/contract/fields";
import { HUNK_STATES } from "@/server/contract/holding";
import { CHECK_VERDICTS, FACTS } from "@/server/contract/verdicts";

const Edits = listOf(z.strictObject({ file: Text, line: Count }))
  .default([])
  .describe("The places in the diff that bear on it");

export const CheckedCase = z.strictObject({
  name: Text,
  fact: oneOf(FACTS),
  suite: Text.nullish(),
  file: Text.nullish(),
  count: Count.nullish().describe("How many cases it stands for, if several"),
  message: Text.nullish(),
  edits: Edits,
});
export type CheckedCase = z.output<typeof CheckedCase>;

export const ChangedFile = z.strictObject({
  path: Text,
  added: Count,
  removed: Count,
  testSide: z.boolean(),
  renamedFrom: Text.nullish(),
  inDiff: z
    .boolean()
    .describe("The payload has a section for it. The sections are in the order of this list"),
});
export type ChangedFile = z.output<typeof ChangedFile>;

export const ChangeSize = z.strictObject({ files: Count, added: Count, removed: Count });

export const Patches = listOf(Name)
  .nullish()
  .describe("From `git patch-id --stable`, by which the same work is known after a squash or a rebase");

const SPAN = { file: Text, from: Count, to: Count };

export const Probing = z.strictObject({
  counts: z.record(z.enum(HUNK_STATES), Count).describe("Of all the edits to the code"),
  hunks: listOf(
    z.strictObject({ ...SPAN, state: oneOf(HUNK_STATES), cases: listOf(Text).default([]) }),
  ).describe("The first of them, the unheld ones on top"),
});
export type Probing = z.output<typeof Probing>;

/** What `ewb check` found. The diff is the record's payload. */
export const RecordedCheck = z.strictObject({
  verdict: oneOf(CHECK_VERDICTS),
  summary: Text,
  base: Commit,
  head: Commit.nullable().describe("Null for uncommitted work"),
  tree: Commit.describe("A person's word on the check holds for this tree alone"),
  history: z
    .boolean()
    .default(false)
    .describe("The change had landed before, so it is kept out of Attention"),
  author: Name.nullish().describe("The person who drove the agent"),
  patches: Patches,
  reasons: listOf(z.strictObject({ code: Name, text: Text, next: Text.nullish(), edits: Edits })).default([]),
  goals: listOf(
    z.strictObject({
      key: Name,
      verdict: oneOf(CHECK_VERDICTS),
      cases: listOf(CheckedCase).default([]),
      casesLeftOut: Count.default(0),
    }),
  ).default([]),
  size: ChangeSize.nullish(),
  files: listOf(ChangedFile).default([]).describe("The first of them, those to look at on top"),
  lines: z
    .strictObject({
      changed: Count,
      executed: Count,
      missed: listOf(z.strictObject(SPAN)),
      unmeasured: listOf(Text),
    })
    .nullish()
    .describe("Which of the changed lines ran, by the goals' coverage"),
  probing: Probing.nullish(),
});
export type RecordedCheck = z.output<typeof RecordedCheck>;
