import { invalid } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import type { ReportKind } from "@/server/contract/records/mission/lessons";
import { loadSeriesMembers, missionStateAt } from "@/server/ledger/queries/missions";
import { formatTime } from "@/server/lib/time";
import { toMarkdown } from "@/server/reporting/markdown";
import type { Snapshot } from "@/server/reporting/snapshot";
import { findMission } from "./item";
import { buildReport, type FullReport } from "./reports";

export type Range = { since?: string; until?: string };
export type ReportFile = { name: string; type: string; text: string };

export async function selectReport(
  snapshot: Snapshot,
  name: string,
  kind: ReportKind,
  { since, until }: Range = {},
): Promise<FullReport> {
  if (since && until && since > until) throw invalid("since must not be later than until", "since");
  const row = await findMission(snapshot, name);
  if (!row) throw new Problem("not_found", "There is no mission with this id or key.");
  return buildReport(kind, {
    mission: (await missionStateAt(snapshot, row.id)).mission,
    series: (await loadSeriesMembers(snapshot, [row.seriesId])).map(({ tally }) => tally),
    asOf: formatTime(snapshot.asOf),
    since: since ?? null,
    until: until ?? null,
  });
}

export function reportFile(
  kind: ReportKind,
  { title, values, blocks }: FullReport,
  format: "json" | "markdown",
): ReportFile {
  if (format === "markdown")
    return { name: `${kind}.md`, type: "text/markdown", text: toMarkdown(title, blocks) };
  const name = kind === "health" ? "health-check.json" : `${kind}.json`;
  return { name, type: "application/json", text: `${JSON.stringify(values, null, 2)}\n` };
}
