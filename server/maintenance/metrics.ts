import { Counter, type CounterConfiguration, Gauge, type GaugeConfiguration, Registry } from "prom-client";
import type { Database } from "@/db/database";
import { type Caller, requireAdmin } from "@/server/access/caller";
import { SEVERITIES } from "@/server/contract/fields";
import { loadTip } from "@/server/ledger/history";
import { SECOND } from "@/server/lib/time";
import { attentionRows } from "@/server/reporting/attention/list";
import { selectHealth } from "@/server/reporting/settings/health";
import { read, type Snapshot } from "@/server/reporting/snapshot";
import { requestDurations } from "./traffic";

/** Prometheus's text format. The `ewb_http_` and `process_` metrics are this process's; the rest are the database's. */
export async function metricsText(db: Database, caller: Caller): Promise<string> {
  requireAdmin(caller);
  const registry = new Registry();
  await read(db, caller, {}, (snapshot) => addEvidenceMetrics(registry, snapshot));
  registry.registerMetric(requestDurations);
  const registers = [registry];
  const { user, system } = process.cpuUsage();
  new Gauge({ name: "process_resident_memory_bytes", help: "Resident memory.", registers }).set(
    process.memoryUsage.rss(),
  );
  new Counter({ name: "process_cpu_seconds_total", help: "User and system processor time.", registers }).inc(
    (user + system) / SECOND,
  );
  return registry.metrics();
}

async function addEvidenceMetrics(registry: Registry, snapshot: Snapshot): Promise<void> {
  const about = (
    name: string,
    help: string,
    ...labelNames: string[]
  ): GaugeConfiguration<string> & CounterConfiguration<string> => ({
    name,
    help,
    labelNames,
    registers: [registry],
  });
  const entries = new Counter(about("ewb_ledger_entries_total", "Entries in a project's ledger.", "project"));
  const lastEntry = new Gauge(
    about("ewb_ledger_last_entry_timestamp_seconds", "When a project's last entry was committed.", "project"),
  );
  const attention = new Gauge(about("ewb_attention_items", "Rows in Attention.", "project", "severity"));
  const current = new Gauge(
    about(
      "ewb_part_current",
      "1 while a project's state, sweep or source is current, else 0.",
      "project",
      "kind",
      "name",
    ),
  );

  for (const project of snapshot.projects) {
    const { seq, position } = await loadTip(snapshot.tx, project);
    entries.inc({ project }, seq);
    lastEntry.set({ project }, position / SECOND);
    for (const severity of SEVERITIES) attention.set({ project, severity }, 0);
  }
  for (const { project, severity } of await attentionRows(snapshot)) attention.inc({ project, severity });
  for (const { project, kind, name, state } of await selectHealth(snapshot))
    current.set({ project, kind, name }, Number(state === "current"));
}
