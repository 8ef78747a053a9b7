import { sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { entries } from "@/db/schema/ledger";
import { type Caller, requireAdmin } from "@/server/access/caller";
import { SEVERITIES } from "@/server/contract/fields";
import { textArray } from "@/server/ledger/sql";
import { SECOND } from "@/server/lib/time";
import { attentionRows } from "@/server/reporting/attention/list";
import { selectHealth } from "@/server/reporting/settings/health";
import { read, type Snapshot } from "@/server/reporting/snapshot";
import { DURATION_BOUNDS_SECONDS, requestCounts } from "./traffic";

type Sample = [labels: Record<string, string | number>, value: number, suffix?: string];
type Metric = [name: string, type: "gauge" | "counter" | "histogram", help: string, samples: Sample[]];

/** Prometheus's text format. The `ewb_http_` and `process_` metrics are this process's; the rest are the database's. */
export async function metricsText(db: Database, caller: Caller): Promise<string> {
  requireAdmin(caller);
  const metrics = [...(await read(db, caller, {}, evidenceMetrics)), ...processMetrics()];
  const lines = metrics.flatMap(([name, type, help, samples]) => [
    `# HELP ${name} ${help}`,
    `# TYPE ${name} ${type}`,
    ...samples.map(([labels, value, suffix = ""]) => `${name}${suffix}${labelsOf(labels)} ${value}`),
  ]);
  return `${lines.join("\n")}\n`;
}

async function evidenceMetrics(snapshot: Snapshot): Promise<Metric[]> {
  const tips = await snapshot.tx.execute<{ project: string; seq: string; position: string }>(sql`
    select last.* from unnest(${textArray(snapshot.projects)}) scope(key), lateral (
      select project, seq, position from ${entries} where project = scope.key
      order by position desc, seq desc limit 1) last`);
  const attention = (await attentionRows(snapshot)).map(({ item }) => item);
  const parts = await selectHealth(snapshot);
  const open = (project: string, severity: string): number =>
    attention.filter((item) => item.project === project && item.severity === severity).length;
  return [
    [
      "ewb_ledger_entries_total",
      "counter",
      "Entries in a project's ledger.",
      tips.map(({ project, seq }) => [{ project }, Number(seq)]),
    ],
    [
      "ewb_ledger_last_entry_timestamp_seconds",
      "gauge",
      "When a project's last entry was committed.",
      tips.map(({ project, position }) => [{ project }, Number(position) / SECOND]),
    ],
    [
      "ewb_attention_items",
      "gauge",
      "Rows in Attention.",
      snapshot.projects.flatMap((project) =>
        SEVERITIES.map((severity): Sample => [{ project, severity }, open(project, severity)]),
      ),
    ],
    [
      "ewb_part_current",
      "gauge",
      "1 while a project's state, sweep or source is current, else 0.",
      parts.map(({ project, kind, name, state }) => [{ project, kind, name }, Number(state === "current")]),
    ],
  ];
}

function processMetrics(): Metric[] {
  const durations = [...requestCounts().values()].flatMap(({ labels, within, count, seconds }): Sample[] => [
    ...DURATION_BOUNDS_SECONDS.map((le, index): Sample => [{ ...labels, le }, within[index] ?? 0, "_bucket"]),
    [{ ...labels, le: "+Inf" }, count, "_bucket"],
    [labels, seconds, "_sum"],
    [labels, count, "_count"],
  ]);
  const { user, system } = process.cpuUsage();
  return [
    ["ewb_http_request_duration_seconds", "histogram", "How long requests took.", durations],
    ["process_resident_memory_bytes", "gauge", "Resident memory.", [[{}, process.memoryUsage.rss()]]],
    [
      "process_cpu_seconds_total",
      "counter",
      "User and system processor time.",
      [[{}, (user + system) / SECOND]],
    ],
  ];
}

function labelsOf(labels: Sample[0]): string {
  const pairs = Object.entries(labels).map(
    ([name, value]) => `${name}="${String(value).replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`,
  );
  return pairs.length > 0 ? `{${pairs.join()}}` : "";
}
