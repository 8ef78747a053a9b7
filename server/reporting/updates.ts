import { sql } from "drizzle-orm";
import { entries } from "@/db/schema/ledger";
import type { Updates } from "@/server/contract/replies/common";
import { loadWaitingLevels } from "@/server/ledger/queries/autonomy";
import { loadOpenFindings } from "@/server/ledger/queries/findings";
import { textArray } from "@/server/ledger/sql";
import type { Micros } from "@/server/lib/time";
import { authorizedKeys, type Snapshot } from "./snapshot";

const COUNT_MAX = 100;

/** What has come since a page was drawn. Something critical counts in any authorized project, whatever the filter. */
export async function selectUpdates(snapshot: Snapshot, since: Micros): Promise<Updates> {
  if (snapshot.watermark <= since) return { count: 0, critical: false };
  const [row] = await snapshot.tx.execute<{ count: number }>(sql`
    select least(count(*), ${COUNT_MAX})::int as count from unnest(${textArray(snapshot.ledgers)}) scope(key), lateral (
      select from ${entries} where project = scope.key and position > ${since} and position <= ${snapshot.watermark}
      order by position limit ${COUNT_MAX}) fresh`);
  const projects = authorizedKeys(snapshot);
  const findings = await loadOpenFindings(
    snapshot,
    projects,
    sql`severity = 'critical' and (opened_at > ${since} or exists (select from ${entries}
      where subject = findings.id and position > ${since} and type = 'finding.unsuppressed'))`,
    1,
  );
  const revoked = (await loadWaitingLevels(snapshot, projects)).some(
    ({ decision, changedAt }) => decision.revoked && changedAt > since,
  );
  const critical = revoked || findings.length > 0;
  return { count: Math.max(row?.count ?? 0, Number(critical)), critical };
}
