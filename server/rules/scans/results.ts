import type { Scanned } from "@/db/schema/scans";
import { deriveId } from "@/server/contract/ids";
import type { Micros } from "@/server/lib/time";
import { type Entry, effectiveTime } from "@/server/rules/entry";

/** The open results of one tool on one resource, after all its scans. */
export type Line = { scannedAt: Micros | null; open: ReadonlyMap<string, Scanned> };

export const UNSCANNED: Line = { scannedAt: null, open: new Map() };

/** A scan that is older than the latest is history. Only a complete one closes the results that it lacks. */
export function advance(line: Line, scan: Entry<"scan">): Line {
  const { subject: lineId, project, body } = scan;
  if (effectiveTime(scan) < (line.scannedAt ?? 0)) return line;
  const open = new Map(body.complete ? [] : line.open);
  // A result whose key has changed keeps its id, and so its finding.
  const known = new Map([...line.open.values()].map(({ id, result }) => [result.key, id]));
  for (const result of body.results) {
    const id =
      known.get(result.key) ??
      known.get(result.formerKey ?? result.key) ??
      deriveId("res", lineId, result.key);
    const { baseline = line.scannedAt === null, entry = scan.id } = line.open.get(id) ?? {};
    const resource = body.resource ?? null;
    open.set(id, { id, project, lineId, tool: body.tool, resource, result, open: true, baseline, entry });
  }
  return { scannedAt: effectiveTime(scan), open };
}
