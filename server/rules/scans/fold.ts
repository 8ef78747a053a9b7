import { sql } from "drizzle-orm";
import { type Scanned, scanLines, scanResults } from "@/db/schema/scans";
import { historiesOf } from "@/server/ledger/history";
import { type Change, currentRows, foldRows, rowAt, type Scope } from "@/server/ledger/state";
import { byId, groupBy } from "@/server/lib/collections";
import { about, type Entry, ofType, unretracted } from "@/server/rules/entry";
import { advance, UNSCANNED } from "./results";

export async function foldScans(scope: Scope, fresh: Entry[]): Promise<Change<Scanned>[]> {
  const changes: Change<Scanned>[][] = [];
  for (const [id, own] of groupBy(about(fresh, "scn"), (entry) => entry.subject)) {
    const open = byId(await currentRows(scope, scanResults, sql`line_id = ${id} and open`));
    const scannedAt = (await rowAt(scope, scanLines, id))?.scannedAt ?? null;
    // Scans are large, so only a retraction reads the earlier ones again.
    const line = own.every(({ type }) => type === "scan")
      ? ofType(own, "scan").reduce(advance, { scannedAt, open })
      : ofType(unretracted((await historiesOf(scope, [id])).get(id) ?? []), "scan").reduce(
          advance,
          UNSCANNED,
        );

    await foldRows(scope, scanLines, [id], () => ({ id, project: scope.project, scannedAt: line.scannedAt }));
    const rows = new Map([...byId([...open.values()].map((row) => ({ ...row, open: false }))), ...line.open]);
    changes.push(await foldRows(scope, scanResults, rows.keys(), (result) => rows.get(result) as Scanned));
  }
  return changes.flat();
}
