import { severityRank } from "@/server/contract/fields";
import { deriveId, digest } from "@/server/contract/ids";
import type { EvidenceInput } from "@/server/contract/records/record";
import { SCAN_RESULTS_MAX, type ScanCounts, type ScanResult } from "@/server/contract/records/scan";
import { readJson } from "@/server/integrations/formats/json";
import { Notes, type Reading, type SourceFile } from "@/server/integrations/formats/reading";
import { groupBy, sortBy } from "@/server/lib/collections";
import { mask } from "@/server/lib/mask";
import { formatTime, parseTime } from "@/server/lib/time";
import { type Invocation, Log, type Run } from "./log";
import { type Resolved, resolveResults } from "./results";

export type ScanContext = {
  project: string;
  resource: string | null;
  commit: string | null;
  /** For a file that does not say when its tool ran. */
  occurredAt: string;
  /** The folder that was scanned, as a `file:` URL. */
  root: string | null;
};

// So that the most results that a scan may have still fit in one request.
const EXCERPT_LENGTH = 400;

/** Runs of the same tool and category are one scan, across all the files. */
export function readSarif(files: SourceFile[], context: ScanContext): Reading {
  const notes = new Notes();
  const runs = files.flatMap((file) => {
    const log = readJson(Log, file);
    if (log.runs.length === 0) notes.add(`${file.path} has no run, so it gave no scan.`);
    return log.runs;
  });
  const scans = groupBy(runs, (run) => JSON.stringify([run.tool.driver.name, readCategory(run)]));
  const records = [...scans.values()].map((group) => toScanRecord(group as [Run, ...Run[]], context, notes));
  return { records, notes: notes.all() };
}

function toScanRecord(runs: [Run, ...Run[]], context: ScanContext, notes: Notes): EvidenceInput {
  const [first] = runs;
  const { driver } = first.tool;
  const name = (value: string | null | undefined, what: string): string | null =>
    value?.trim() ? notes.name(value, what) : null;
  const resolved = runs.flatMap((run) => resolveResults(run, context.root));
  const open = openResults(resolved, notes);
  const invocations = runs.flatMap((run) => run.invocations ?? []);
  const ended = invocations.reduce((last, each) => Math.max(last, parseTime(each.endTimeUtc ?? "") ?? 0), 0);

  const finished = runs.every((run) => run.results) && invocations.every(succeeded);
  if (!finished) notes.add(`${driver.name} did not finish its scan, so the scan resolves nothing.`);
  if (open.length > SCAN_RESULTS_MAX) {
    notes.add(
      `Kept the gravest ${SCAN_RESULTS_MAX} of ${open.length} results of ${driver.name}, so the scan resolves nothing.`,
    );
  }

  const scan = {
    type: "scan" as const,
    project: context.project,
    occurredAt: ended > 0 ? formatTime(ended) : context.occurredAt,
    tool: notes.name(driver.name, "a tool's name"),
    toolVersion: name(driver.semanticVersion ?? driver.version, "a version"),
    category: name(readCategory(first), "a category"),
    resource: context.resource,
    commit: name(first.versionControlProvenance?.[0]?.revisionId, "a commit") ?? context.commit,
    complete: finished && open.length <= SCAN_RESULTS_MAX,
    counts: countResults(resolved),
    results: open.slice(0, SCAN_RESULTS_MAX),
  };
  return { ...scan, id: deriveId("sarif", digest(scan)) };
}

/** A tool that could not read a file, or load a rule, may say so in a notification alone. */
function succeeded(invocation: Invocation): boolean {
  const notifications = [invocation.toolExecutionNotifications, invocation.toolConfigurationNotifications];
  return (
    invocation.executionSuccessful !== false &&
    !notifications.flat().some((each) => each?.level?.toLowerCase() === "error")
  );
}

/** An automation id is a category, a slash, and the name of this one run. */
function readCategory(run: Run): string {
  return (run.automationDetails?.id ?? "").split("/").slice(0, -1).join("/");
}

function openResults(resolved: Resolved[], notes: Notes): ScanResult[] {
  const excerpt = (text: string | null, what: string): string | null => {
    if (text === null || text.length <= EXCERPT_LENGTH) return text && notes.storable(text, what);
    notes.add(`Shortened ${what} to ${EXCERPT_LENGTH} characters.`);
    return `${notes.storable([...mask(text)].slice(0, EXCERPT_LENGTH - 1).join(""), what)}…`;
  };
  const open = resolved.filter((result) => result.open);
  const formerKeys = assignKeys(open, "formerIdentity");
  const results = [...assignKeys(open, "identity")].map(([result, key]) => ({
    key,
    ...(formerKeys.get(result) !== key && { formerKey: formerKeys.get(result) }),
    rule: result.rule && notes.name(result.rule, "a rule's id"),
    severity: result.severity,
    message: excerpt(result.message, "a message"),
    file: excerpt(result.file, "a path"),
    line: result.line,
  }));
  return sortBy(results, ({ severity, key }) => [severityRank(severity), key]);
}

function assignKeys(results: Resolved[], by: "identity" | "formerIdentity"): Map<Resolved, string> {
  return new Map(
    [...groupBy(results, (result) => result[by])].flatMap(([identity, alike]) =>
      sortBy(alike, ({ file, line }) => [file ?? "", line ?? 0]).map(
        (result, order) => [result, deriveId("result", identity, order)] as const,
      ),
    ),
  );
}

function countResults(resolved: Resolved[]): ScanCounts {
  const counts = { results: resolved.length, error: 0, warning: 0, note: 0, none: 0, suppressed: 0 };
  for (const { level, suppressed } of resolved) {
    counts[level]++;
    if (suppressed) counts.suppressed++;
  }
  return counts;
}
