import type { Database } from "@/db/database";
import { type Project, STATE_VERSION } from "@/db/schema/access";
import { Problem } from "@/server/contract/problem";
import { inFull } from "@/server/contract/reasons";
import type { SnapshotReply, SourceStatus } from "@/server/contract/replies/common";
import { loadSources } from "@/server/ledger/queries/sources";
import { canRecord } from "@/server/ledger/room";
import { sortBy } from "@/server/lib/collections";
import { formatTime, MINUTE, type Micros } from "@/server/lib/time";
import { instant } from "./item";
import { once, projectsShown, type Snapshot } from "./snapshot";

export const SWEEP_OVERDUE = 10 * MINUTE;

/** When, and how completely, a reply knows what it says. */
export const describeSnapshot = once(async (snapshot): Promise<SnapshotReply> => {
  const watermark = formatTime(snapshot.watermark);
  const outside = sortBy(await loadSources(snapshot, snapshot.projects), ({ project, name }) => [
    project,
    name,
  ]);
  const existing = projectsShown(snapshot);
  return {
    asOf: formatTime(snapshot.asOf),
    watermark,
    historical: snapshot.historical,
    projects: existing.map(({ key }) => key),
    partial: outside.some(({ state }) => state !== "current"),
    sources: [
      ledgerStatus(snapshot),
      ...existing.flatMap(degradedState),
      ...overdueSweep(snapshot),
      ...outside.map(({ name, state, lastGoodAt, project, notes }) => ({
        name,
        state,
        watermark: instant(lastGoodAt),
        project,
        notes,
      })),
    ],
  };
});

export async function requireRecording(db: Database): Promise<void> {
  if (!(await canRecord(db))) throw new Problem("database_unavailable", inFull("cannot_record"));
}

/** The oldest last sweep among the projects shown. Null when none has had one. */
function sweptAt({ authorized, projects }: Snapshot): Micros | null {
  const times = authorized
    .filter(({ key }) => projects.includes(key))
    .flatMap((project) => project.sweptAt ?? []);
  return times.length > 0 ? Math.min(...times) : null;
}

export function isUnswept(project: Project, now: Micros): boolean {
  return now - (project.sweptAt ?? project.createdAt) > SWEEP_OVERDUE;
}

export function isOutdated({ stateVersion }: Project): boolean {
  return stateVersion !== STATE_VERSION;
}

/** Why a project's state may not be what its ledger says. */
export function stateFaults(project: Project): string[] {
  const { rebuildError, stateVersion } = project;
  return [
    ...(rebuildError === null
      ? []
      : [`The last rebuild failed, so this is the state from before it. ${rebuildError}`]),
    ...(isOutdated(project)
      ? [
          `The state is of version ${stateVersion}, and this release needs ${STATE_VERSION}. Restart the workbench, which upgrades it.`,
        ]
      : []),
  ];
}

function ledgerStatus({ watermark, troubles }: Snapshot): SourceStatus {
  const notes = troubles.map(({ code }) => inFull(code));
  const status = { name: "ledger", watermark: formatTime(watermark) };
  return notes.length > 0 ? { ...status, state: "stale", notes } : { ...status, state: "current" };
}

function degradedState(project: Project): SourceStatus[] {
  const notes = stateFaults(project);
  return notes.length > 0
    ? [{ name: "state", state: "stale", watermark: instant(project.rebuiltAt), project: project.key, notes }]
    : [];
}

function overdueSweep(snapshot: Snapshot): SourceStatus[] {
  const { authorized, projects, historical, now } = snapshot;
  const overdue = authorized.some((project) => projects.includes(project.key) && isUnswept(project, now));
  return overdue && !historical
    ? [{ name: "sentinel", state: "stale", watermark: instant(sweptAt(snapshot)) }]
    : [];
}
