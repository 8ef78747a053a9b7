import type { Counts } from "@/server/contract/records/proof";
import type { Micros } from "@/server/lib/time";

export type Case = {
  name: string;
  /** Its class, module or package, or failing that its suite. */
  suite: string;
  /** The titles of the suites that it is nested in. They stay the same when it moves to another file. */
  groups?: string;
  file?: string;
  /** `flaky` passed on a retry. */
  status: "passed" | "flaky" | "failed" | "error" | "skipped";
  message?: string;
  /** All that the report says of why it failed. */
  output?: string;
  /** It stands for a whole file or package that did not load. */
  unloaded?: boolean;
};

/** What a test runner said of one run, in whichever format. */
export type Report = {
  counts: Counts;
  cases: Case[];
  durationMs: number | null;
  /** The latest that the last suite can have begun, by the report's timestamps. */
  ranBy: Micros | null;
  /** Errors of a whole suite, outside any case. */
  suiteErrors: number;
  /** The header tells of failures and of more tests than are listed, so the failed ones may be the missing ones. */
  hidesFailures: boolean;
  warnings: string[];
};

const COUNTED_AS = {
  passed: "passed",
  flaky: "passed",
  failed: "failed",
  error: "errors",
  skipped: "skipped",
} as const;

export function toReport(cases: Case[]): Report {
  const counts = { tests: 0, passed: 0, failed: 0, errors: 0, skipped: 0, flaky: 0 };
  for (const { status } of cases) countCase(counts, status);
  return { counts, cases, durationMs: null, ranBy: null, suiteErrors: 0, hidesFailures: false, warnings: [] };
}

export function countCase(counts: Counts, status: Case["status"]): void {
  counts.tests++;
  counts[COUNTED_AS[status]]++;
  if (status === "flaky") counts.flaky++;
}

export function hasFailed({ status }: Pick<Case, "status">): boolean {
  return status === "failed" || status === "error";
}

/** A case that failed, or passed only on a retry. */
export function isTroubled(each: Case): each is Case & { status: "failed" | "error" | "flaky" } {
  return hasFailed(each) || each.status === "flaky";
}
