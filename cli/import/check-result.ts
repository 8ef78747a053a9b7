import * as z from "zod";
import { type CheckResult, REASON_VERDICTS, type Reason } from "@/server/check/result";
import { Count, listOf, Name } from "@/server/contract/fields";
import { HUNK_STATES } from "@/server/contract/holding";
import { CHECK_VERDICTS, FACTS } from "@/server/contract/verdicts";

const Hash = z.string().regex(/^[0-9a-f]{40,64}$/, "must be a whole hash");
const Words = z.string().optional();
const Edit = z.object({ file: z.string(), line: Count, lines: z.array(z.string()), omitted: Count });
const Span = z.object({ file: z.string(), from: Count, to: Count });
const Lines = z.object({
  changed: Count,
  executed: Count,
  missed: z.array(Span),
  unmeasured: z.array(z.string()).default([]),
});

const Case = z.object({
  name: z.string(),
  fact: z.enum(FACTS),
  message: Words,
  suite: Words,
  file: Words,
  count: Count.optional(),
  edits: z.array(Edit).optional(),
});

/** What `ewb check --json` prints. A field that this release does not know is passed over. */
export const CheckJson: z.ZodType<CheckResult> = z.object({
  verdict: z.enum(CHECK_VERDICTS),
  summary: z.string(),
  base: Hash,
  head: Hash.nullable(),
  tree: Hash,
  reasons: listOf(
    z.object({
      code: z.enum(Object.keys(REASON_VERDICTS) as Reason["code"][]),
      text: z.string(),
      next: Words,
      output: Words,
      goal: Words,
      edits: z.array(Edit).optional(),
    }),
  ),
  goals: listOf(
    z.object({
      key: Name,
      verdict: z.enum(CHECK_VERDICTS),
      executed: Count,
      cases: z.array(Case),
      lostLines: z.array(z.object({ file: z.string(), removed: Count, added: Count })).default([]),
    }),
  ),
  lines: Lines.optional(),
  hunks: z
    .array(Span.extend({ state: z.enum(HUNK_STATES), cases: z.array(z.string()), edit: Edit.optional() }))
    .optional(),
});
