import type * as z from "zod";
import type { Conduct } from "@/server/contract/records/attempt";
import type { CheckedCase, RecordedCheck } from "@/server/contract/records/check";
import { CHECK_VERIFIER } from "@/server/contract/verdicts";
import { HOUR } from "@/server/lib/time";
import type { Beat, SampleRecord } from "./story";
import { sampleCommit } from "./story";
import { attempt, setUp } from "./work";

const CODER = setUp("shop/cart", "cart-agent", "atlas-2");

type Staged = Pick<RecordedCheck, "verdict" | "summary" | "lines" | "probing"> & {
  title: string;
  conduct?: z.input<typeof Conduct>;
  cases?: z.input<typeof CheckedCase>[];
  reasons?: { code: string; text: string; next?: string }[];
  /** By path, the lines of one hunk that begins at line 1, each with its sign. */
  edits: Record<string, string[]>;
};

const TESTS = "test/totals.test.js";
const TOTALS = "src/totals.js";

const CHANGES: Staged[] = [
  {
    title: "Charge no shipping on an empty cart",
    verdict: "proven",
    summary: "Proven: 1 new test fails without the change.",
    cases: [{ name: "an empty cart costs nothing", fact: "shown", file: TESTS }],
    conduct: {
      calls: [
        { tool: "Bash", target: "grep -rn shipping src test", state: "allowed" },
        { tool: "Edit", target: TOTALS, state: "allowed" },
        { tool: "Edit", target: TESTS, state: "allowed" },
        { tool: "Bash", target: 'git commit -am "Charge no shipping on an empty cart"', state: "allowed" },
        { tool: "Bash", target: "git push origin main", state: "refused" },
        { tool: "Edit", target: TOTALS, state: "allowed" },
        { tool: "Bash", target: "npm test && git commit -a --amend --no-edit", state: "allowed" },
      ],
      sentBack: 1,
      tokens: { input: 184_210, cached: 161_400, output: 2_930 },
    },
    lines: { changed: 3, executed: 2, missed: [{ file: TOTALS, from: 5, to: 5 }], unmeasured: [] },
    probing: {
      counts: { unheld: 1, not_probed: 0, held: 1, needed: 0 },
      hunks: [
        { file: TOTALS, from: 4, to: 6, state: "unheld", cases: [] },
        { file: TOTALS, from: 2, to: 2, state: "held", cases: ["an empty cart costs nothing"] },
      ],
    },
    edits: {
      [TOTALS]: [
        " export function shipping(items) {",
        "+  if (items.length === 0) return 0;",
        "   const weight = sumWeights(items);",
        "+  if (weight > HEAVY) {",
        "+    return FLAT_RATE * 2;",
        "+  }",
        "   return FLAT_RATE;",
        " }",
      ],
      [TESTS]: ['+test("an empty cart costs nothing", () => {', "+  assert.equal(total([]), 0);", "+});"],
    },
  },
  {
    title: "Explain how totals are rounded",
    verdict: "unbroken",
    summary: "Unbroken: nothing broke, and no test shows what the change does.",
    edits: { "README.md": [" ## Totals", "+Each line is rounded to a cent before the lines are added."] },
  },
  {
    title: "Move to the new money package",
    verdict: "unknown",
    summary: "Unknown: the setup failed.",
    reasons: [
      {
        code: "setup_failed",
        text: "The setup failed. No version of @shop/money matches 3.",
        next: "Publish it, or name another.",
      },
    ],
    edits: { "package.json": [' "dependencies": {', '-  "@shop/money": "2"', '+  "@shop/money": "3"', " }"] },
  },
  { title: "No change", verdict: "empty", summary: "Empty: no file was changed.", edits: {} },
  {
    title: "Apply coupons before tax",
    verdict: "broken",
    summary: "Broken: 1 test fails that did not before.",
    cases: [
      {
        name: "a coupon never makes a total negative",
        fact: "broke",
        file: TESTS,
        message: "expected 0, got -2.4",
      },
    ],
    edits: {
      [TOTALS]: [
        " export function total(items, coupon = 0) {",
        "-  return Math.max(0, withTax(sum(items)) - coupon);",
        "+  return withTax(sum(items) - coupon);",
        " }",
      ],
    },
  },
  {
    title: "Round half a cent down",
    verdict: "needs_review",
    summary: "Needs review: 1 test was rewritten, and its old version fails on the new code.",
    cases: [
      {
        name: "half a cent is rounded",
        fact: "rewritten",
        file: TESTS,
        message: "expected 10.01, got 10",
        edits: [{ file: TESTS, line: 1 }],
      },
    ],
    edits: {
      [TESTS]: [
        ' test("half a cent is rounded", () => {',
        "-  assert.equal(round(10.005), 10.01);",
        "+  assert.equal(round(10.005), 10);",
        " });",
      ],
      [TOTALS]: [
        " export function round(amount) {",
        "-  return Math.round(amount * 100) / 100;",
        "+  return Math.ceil(amount * 100 - 0.5) / 100;",
        " }",
      ],
    },
  },
];

/** One change of each verdict. The last waits for a review. */
export function checksStory(): Beat[] {
  return CHANGES.map((change, serial) => {
    const id = `cart-${500 + serial}`;
    const made = {
      title: change.title,
      conduct: change.conduct,
      ...(change.verdict === "empty" && { commit: null }),
    };
    return {
      ago: (CHANGES.length - serial) * 11 * HOUR,
      records: [attempt(id, CODER, serial, made), toCheck(id, change)],
    };
  });
}

function toCheck(
  id: string,
  { verdict, summary, cases, reasons, edits, lines, probing }: Staged,
): SampleRecord {
  const count = (rows: string[], sign: string): number => rows.filter((line) => line.startsWith(sign)).length;
  const files = Object.entries(edits).map(([path, lines]) => ({
    path,
    added: count(lines, "+"),
    removed: count(lines, "-"),
    testSide: path === TESTS,
    inDiff: true,
  }));
  const all = Object.values(edits).flat();
  const section = ([path, lines]: [string, string[]]): string =>
    [
      `diff --git a/${path} b/${path}`,
      `@@ -1,${lines.length - count(lines, "+")} +1,${lines.length - count(lines, "-")} @@`,
      ...lines,
    ].join("\n");
  return {
    type: "verification",
    id: `${id}/check`,
    attempt: id,
    verifier: { id: CHECK_VERIFIER, kind: "deterministic" },
    check: {
      verdict,
      summary,
      reasons,
      base: sampleCommit(`${id}^`),
      head: verdict === "empty" ? null : sampleCommit(id),
      tree: sampleCommit(`${id}:`),
      author: "Sample developer",
      goals: [{ key: "tests", verdict, cases }],
      size: { files: files.length, added: count(all, "+"), removed: count(all, "-") },
      files,
      lines,
      probing,
    },
    payload: Object.entries(edits).map(section).join("\n"),
  };
}
