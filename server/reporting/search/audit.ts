import { type SQL, sql } from "drizzle-orm";
import { entries } from "@/db/schema/ledger";
import { explain } from "@/server/contract/reasons";
import type { ChangeAudit } from "@/server/contract/replies/search";
import type { AttemptDetail } from "@/server/contract/replies/verifications";
import { loadHistories, selectEntries } from "@/server/ledger/history";
import { authorityAt } from "@/server/ledger/queries/autonomy";
import { DAY, formatTime, type Micros } from "@/server/lib/time";
import { activityItem } from "@/server/reporting/activity/timeline";
import { projectStates } from "@/server/reporting/autonomy/item";
import { earlier } from "@/server/reporting/earlier";
import { instant } from "@/server/reporting/item";
import type { Snapshot } from "@/server/reporting/snapshot";
import { verificationList } from "@/server/reporting/verification/list";
import { type Entry, effectiveTime, ofType, unretracted } from "@/server/rules/entry";

const ADMISSIONS_SHOWN = 5;

/** Who made a change, what it was allowed to do then, what verified it, and who accepted it. */
export async function selectAudit(snapshot: Snapshot, id: string): Promise<ChangeAudit | undefined> {
  const attempt = await verificationList.detail(snapshot, id);
  if (!attempt) return undefined;
  const history = (await loadHistories(snapshot, [id])).get(id) ?? [];
  const [report] = ofType(history, "attempt");
  // Before its own arrival, or a critical attempt would seem to have been made while revoked.
  const made = report && Math.min(effectiveTime(report), report.position - 1);
  return {
    attempt,
    report: report ? activityItem(report) : null,
    allowed: made ? await allowedAt(earlier(snapshot, made), attempt) : null,
    revokedSince: made ? instant(await firstRevokeAfter(snapshot, attempt, made)) : null,
    judgements: ofType(unretracted(history), "judgement")
      .toSorted((a, b) => effectiveTime(a) - effectiveTime(b))
      .map((entry) => ({
        verdict: entry.body.verdict,
        by: entry.body.by ?? null,
        entry: activityItem(entry),
      })),
  };
}

async function allowedAt(then: Snapshot, attempt: AttemptDetail): Promise<ChangeAudit["allowed"]> {
  const { project, cohort, cohortId } = attempt;
  const existed = then.authorized.some(({ key, createdAt }) => key === project && createdAt <= then.asOf);
  if (!existed || !cohort || !cohortId) return null;
  const projectState = (await projectStates(then))(project);
  const { authority, known } = await authorityAt(then, projectState, cohortId, cohort);
  const { caps: _caps, restrictions, ...levels } = authority;
  const admissions = await cohortEntries(
    then,
    attempt,
    sql`type = 'admission' and position > ${then.asOf - DAY} order by position desc limit ${ADMISSIONS_SHOWN}`,
  );
  return {
    ...levels,
    restrictions: restrictions.map((restriction) => ({ ...restriction, ...explain(restriction.code) })),
    at: formatTime(then.asOf),
    policyVersion: projectState.version,
    newCohort: !known,
    admissions: admissions.reverse().map((entry) => activityItem(entry)),
  };
}

async function firstRevokeAfter(
  snapshot: Snapshot,
  attempt: AttemptDetail,
  made: Micros,
): Promise<Micros | undefined> {
  const [revoke] = await cohortEntries(
    snapshot,
    attempt,
    sql`type = 'autonomy.decided' and body->>'kind' = 'revoke' and position > ${made} order by position limit 1`,
  );
  return revoke?.position;
}

function cohortEntries(
  { tx, watermark }: Snapshot,
  { cohortId }: AttemptDetail,
  rest: SQL,
): Promise<Entry[]> {
  return selectEntries(
    tx,
    sql`select * from ${entries} where subject = ${cohortId} and position <= ${watermark} and ${rest}`,
  );
}
