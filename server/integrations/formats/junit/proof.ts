import { stripVTControlCharacters } from "node:util";
import { fitChangedFiles } from "@/server/contract/changed-files";
import { deriveId, sha256 } from "@/server/contract/ids";
import type { Counts, ProofResult } from "@/server/contract/records/proof";
import type { EvidenceInput } from "@/server/contract/records/record";
import { keepStart, Notes, type Reading, type SourceFile } from "@/server/integrations/formats/reading";
import { type Case, isTroubled, type Report } from "@/server/integrations/formats/tests/report";
import { formatTime, type Micros } from "@/server/lib/time";
import { parseReport } from "./report";

export type ProofInput = Extract<EvidenceInput, { type: "proof" }>;

/** What a report does not say of itself. */
export type ProofContext = Pick<
  ProofInput,
  | "project"
  | "goal"
  | "branch"
  | "commit"
  | "parent"
  | "commitTime"
  | "changedFiles"
  | "pinned"
  | "run"
  | "shards"
> & {
  /** When the files were written. Their own timestamps can only make the proof older. */
  writtenAt: Micros;
  /** When the tests ran, if that is known better. */
  ranAt?: Micros;
};

/** The fields of a proof that come from its reports. */
export type Findings = Pick<ProofInput, "detail" | "cases" | "durationMs" | "payload"> & {
  result: ProofResult;
  counts: Counts;
};

// The whole message is in the payload, which can expire; this much stays in the ledger.
const MESSAGE_BYTES_MAX = 500;

/** Several files are one proof. Its id follows from their content and from what was tested. */
export function readJunit(files: SourceFile[], { writtenAt, ranAt, ...context }: ProofContext): Reading {
  const notes = new Notes();
  const reports = files.map((file) => parseReport(file));
  const { goal, commit, branch, run, changedFiles } = context;
  const contents = files.map(({ bytes }) => sha256(bytes)).sort();
  const ranBy = reports.reduce((latest, report) => Math.max(latest, report.ranBy ?? writtenAt), 0);
  const occurredAt = formatTime(ranAt ?? Math.min(ranBy, writtenAt));

  const proof: ProofInput = {
    type: "proof",
    ...context,
    id: deriveId("junit", goal, commit ?? null, branch ?? null, run ?? null, ...contents),
    occurredAt,
    // Orders two runs of one commit.
    requestedAt: occurredAt,
    ...fitChangedFiles(changedFiles ?? undefined),
    ...summarizeReports(reports, notes),
  };
  return { records: [proof], notes: notes.all(), warnings: reports.flatMap((report) => report.warnings) };
}

export function summarizeReports(reports: Report[], notes: Notes): Findings {
  const sum = (of: (report: Report) => number): number =>
    reports.reduce((total, report) => total + of(report), 0);
  const total = (name: keyof Counts): number => sum((report) => report.counts[name]);
  const counts = {
    tests: total("tests"),
    passed: total("passed"),
    failed: total("failed"),
    errors: total("errors"),
    skipped: total("skipped"),
    flaky: total("flaky"),
  };
  // Flaky cases last, so that a list which is cut keeps the failures.
  const troubles = reports
    .flatMap((report) => report.cases.filter(isTroubled))
    .sort((a, b) => Number(a.status === "flaky") - Number(b.status === "flaky"));
  const timed = reports.some((report) => report.durationMs !== null);

  return {
    ...judgeCounts(counts, reports),
    counts,
    durationMs: timed ? Math.round(sum((report) => report.durationMs ?? 0)) : undefined,
    cases: notes.list(troubles, "failing or flaky cases").map(({ name, suite, status, message, output }) => ({
      name: notes.text(name, "a test's name"),
      suite: notes.text(suite, "a suite's name") || undefined,
      status,
      message: notes.storable(summarizeCase(message || output?.trim() || ""), "a message") || undefined,
    })),
    payload: notes.payload(troubles.map(collectOutput).join("\n\n"), "the failure output") || undefined,
  };
}

function judgeCounts(counts: Counts, reports: Report[]): Pick<Findings, "result" | "detail"> {
  if (counts.failed + counts.errors > 0) return { result: "failed" };
  if (reports.some((report) => report.suiteErrors > 0))
    return { result: "failed", detail: "A suite reports an error outside its tests." };
  if (reports.some((report) => report.hidesFailures))
    return { result: "inconclusive", detail: "A report counts failures, and does not list them." };
  if (counts.passed > 0) return { result: "passed" };
  return {
    result: "inconclusive",
    detail: counts.tests ? "Every test was skipped." : "The report holds no tests.",
  };
}

function summarizeCase(message: string): string {
  const text = stripVTControlCharacters(message);
  return Buffer.byteLength(text) <= MESSAGE_BYTES_MAX ? text : `${keepStart(text, MESSAGE_BYTES_MAX)}…`;
}

function collectOutput({ name, suite, status, output = "" }: Case): string {
  return `${status.toUpperCase()} ${suite ? `${suite} › ` : ""}${name}\n${stripVTControlCharacters(output)}`;
}
