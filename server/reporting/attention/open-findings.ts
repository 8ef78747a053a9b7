import { sql } from "drizzle-orm";
import { type Finding, findings } from "@/db/schema/sentinel";
import { openIn } from "@/server/ledger/queries/findings";
import { rowsAt } from "@/server/ledger/state";
import { byId } from "@/server/lib/collections";
import type { Snapshot } from "@/server/reporting/snapshot";

// The gravest come first, and the findings list has the rest.
const FINDINGS_MAX = 10_000;
const LOUD = sql`(severity = 'critical' or observation->>'quiet' is distinct from 'true')`;

/**
 * The open findings that Attention may show, gravest first. Every page counts them, so the database is asked only
 * which versions they are, and a version that the last page read is not fetched again. Never change one.
 */
export async function loadLoudFindings(snapshot: Snapshot, projects: string[]): Promise<Finding[]> {
  const { tx, memory, authorized } = snapshot;
  const [listed] = await tx.execute<{ versions: string | null }>(sql`
    select string_agg(id || '@' || valid_from, ' ') as versions
    from (select id, valid_from ${openIn(snapshot, projects, LOUD)} limit ${FINDINGS_MAX}) open`);
  const versions = listed?.versions?.split(" ") ?? [];
  const idOf = (version: string): string => version.slice(0, version.indexOf("@"));
  // Only a rebuild changes a version.
  const rebuiltAt = Math.max(0, ...authorized.map((project) => project.rebuiltAt ?? 0));
  const known =
    memory.findings?.rebuiltAt === rebuiltAt ? memory.findings.versions : new Map<string, Finding>();
  const fetched = byId(
    await rowsAt(snapshot, findings, versions.filter((version) => !known.has(version)).map(idOf)),
  );
  const found = versions.map((version) => (known.get(version) ?? fetched.get(idOf(version))) as Finding);
  if (fetched.size > 0) {
    const kept = known.size + fetched.size > 2 * FINDINGS_MAX ? new Map<string, Finding>() : known;
    for (const [index, version] of versions.entries()) kept.set(version, found[index] as Finding);
    memory.findings = { rebuiltAt, versions: kept };
  }
  return found;
}
