import type { HunkState, Span } from "@/server/contract/holding";
import type { CheckVerdict, Fact } from "@/server/contract/verdicts";

/** The verdict that each reason calls for. A note calls for none. */
export const REASON_VERDICTS = {
  no_change: "empty",
  tests_broke: "broken",
  head_unusable: "broken",
  held_out_broke: "broken",
  no_goal: "unknown",
  setup_failed: "unknown",
  tests_not_run: "unknown",
  nothing_passes: "unknown",
  tests_rewritten: "needs_review",
  tests_dropped: "needs_review",
  tests_removed: "needs_review",
  checks_changed: "needs_review",
  tests_fixed: "proven",
  tests_shown: "proven",
  nothing_broke: "unbroken",
  goals_from_head: null,
  goal_inferred: null,
  held_out_passed: null,
  held_out_missing: null,
  not_measured: null,
} as const satisfies Record<string, CheckVerdict | null>;

export type Reason = {
  code: keyof typeof REASON_VERDICTS;
  text: string;
  /** What to do about it. */
  next?: string;
  /** The end of what the command printed. */
  output?: string;
  goal?: string;
  edits?: Edit[];
};

/** Part of a file's diff, each line with its sign. `omitted` counts the file's other changed lines. */
export type Edit = { file: string; line: number; lines: string[]; omitted: number };

export type CaseResult = {
  name: string;
  fact: Fact;
  message?: string;
  suite?: string;
  file?: string;
  /** How many cases the line stands for, if several: those of a file that did not load, or of one name. */
  count?: number;
  edits?: Edit[];
};

/** Only lines that the report calls executable count. `unmeasured` has the changed source files that it does not name. */
export type Lines = { changed: number; executed: number; missed: Span[]; unmeasured: string[] };

/** The first few that are unheld come with their lines. */
export type ProbedHunk = Span & { state: HunkState; cases: string[]; edit?: Edit };

export type GoalResult = {
  key: string;
  verdict: CheckVerdict;
  /** Runs made now, and not taken from the cache. */
  executed: number;
  /** Only those with a fact. */
  cases: CaseResult[];
  /** The test side's files that lost lines. No run sees an assertion that was weakened there. */
  lostLines: { file: string; removed: number; added: number }[];
  lines?: Lines;
};

export type CheckResult = {
  verdict: CheckVerdict;
  summary: string;
  base: string;
  /** Null for a work tree with uncommitted changes. */
  head: string | null;
  tree: string;
  reasons: Reason[];
  goals: GoalResult[];
  lines?: Lines;
  hunks?: ProbedHunk[];
};
