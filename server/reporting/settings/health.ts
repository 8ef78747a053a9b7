import { sql } from "drizzle-orm";
import type { Project } from "@/db/schema/access";
import { payloads, type Source } from "@/db/schema/ledger";
import type { PartStatus, RetentionReply } from "@/server/contract/replies/maintenance";
import { loadEnds } from "@/server/ledger/history";
import { loadSources } from "@/server/ledger/queries/sources";
import { among } from "@/server/ledger/sql";
import { sortBy } from "@/server/lib/collections";
import { instant } from "@/server/reporting/item";
import { projectsShown, type Snapshot } from "@/server/reporting/snapshot";
import { isUnswept, stateFaults } from "@/server/reporting/status";
import { RULES } from "@/server/rules/versions";

/** For each project: its ledger, its state, its sweep and its outside sources. No projection trails the ledger. */
export async function selectHealth(snapshot: Snapshot): Promise<PartStatus[]> {
  const outside = sortBy(await loadSources(snapshot, snapshot.projects), ({ name }) => [name]);
  const ends = await loadEnds(snapshot, snapshot.projects);
  const watermarks = new Map(ends.map(({ project, position }) => [project, position]));
  const parts: PartStatus[] = [];
  for (const project of projectsShown(snapshot)) {
    const watermark = instant(watermarks.get(project.key) ?? 0);
    const own = outside.filter((source) => source.project === project.key);
    parts.push(...builtIn(project, watermark, snapshot), ...own.map(sourceStatus));
  }
  return parts;
}

export async function selectRetention(snapshot: Snapshot): Promise<RetentionReply[]> {
  const counts = await snapshot.tx.execute<{
    project: string;
    state: string;
    count: number;
    bytes: string;
  }>(sql`
    select project, state, count(*)::int, coalesce(sum(octet_length(text)), 0) as bytes from ${payloads}
    where ${among(payloads.project, snapshot.projects)} group by project, state`);
  return projectsShown(snapshot).map(({ key, payloadDays }) => {
    const [kept, expired, redacted] = ["kept", "expired", "redacted"].map((state) =>
      counts.find((row) => row.project === key && row.state === state),
    );
    return {
      project: key,
      payloadDays,
      kept: kept?.count ?? 0,
      keptBytes: Number(kept?.bytes ?? 0),
      expired: expired?.count ?? 0,
      redacted: redacted?.count ?? 0,
    };
  });
}

function builtIn(project: Project, watermark: string | null, { now }: Snapshot): PartStatus[] {
  const good = {
    project: project.key,
    state: "current" as const,
    watermark,
    lastGoodAt: watermark,
    notes: [],
    error: null,
  };
  const error = stateFaults(project).join(" ") || null;
  const overdue = isUnswept(project, now);
  return [
    { ...good, kind: "ledger", name: "ledger", version: RULES.version },
    {
      ...good,
      kind: "projection",
      name: "state",
      version: project.stateVersion,
      ...(error && { state: "stale", lastGoodAt: instant(project.rebuiltAt), error }),
    },
    {
      ...good,
      kind: "sweep",
      name: "sentinel",
      version: null,
      watermark: null,
      lastGoodAt: instant(project.sweptAt),
      ...(overdue && {
        state: "stale",
        error: "No sweep for over ten minutes. Check that a worker is running.",
      }),
    },
  ];
}

function sourceStatus({ project, name, state, notes, readAt, lastGoodAt }: Source): PartStatus {
  const failed = state === "unavailable";
  return {
    project,
    kind: "source",
    name,
    state,
    version: null,
    watermark: instant(readAt),
    lastGoodAt: instant(lastGoodAt),
    notes: failed ? [] : notes,
    error: failed ? notes.join(" ") || "It could not be read." : null,
  };
}
