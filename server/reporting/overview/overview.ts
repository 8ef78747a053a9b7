import { sql } from "drizzle-orm";
import { attempts, RARE_ATTEMPTS } from "@/db/schema/verification";
import type { OverviewReply } from "@/server/contract/replies/overview";
import type { OverviewQuery } from "@/server/contract/requests/inquiries";
import { shortKey } from "@/server/contract/wording";
import { decodeState, heldAt } from "@/server/ledger/state";
import { distinct, sortBy } from "@/server/lib/collections";
import { formatTime } from "@/server/lib/time";
import { attentionRows } from "@/server/reporting/attention/list";
import { attentionOrder } from "@/server/reporting/attention/row";
import type { Snapshot } from "@/server/reporting/snapshot";
import { describeSnapshot } from "@/server/reporting/status";
import { isTry } from "@/server/rules/reliability/outcome";
import { loadCounter } from "./counting";
import { countChanges, sumCost } from "./figures";
import { choosePeriod, type Span, spanReply, splitForTrend, splitIntoWeeks } from "./period";
import { selectSetUps } from "./set-ups";

const SET_UPS_DEFAULT = 20;
const ROWS = 5;

export async function selectOverview(snapshot: Snapshot, query: OverviewQuery): Promise<OverviewReply> {
  const period = choosePeriod(query, snapshot.asOf);
  const weeks = splitIntoWeeks(period, query.zone);
  const projects = snapshot.projects.map((project) => ({ project, cohortId: null }));
  const count = await loadCounter(snapshot, projects, weeks);
  const total = count(projects, period);
  const [earlier, later] = splitForTrend(period);
  return {
    snapshot: await describeSnapshot(snapshot),
    period: { ...spanReply(period), zone: query.zone },
    total: { ...countChanges(total), cost: sumCost(total) },
    weeks: weeks.map((week) => ({ ...spanReply(week), ...countChanges(count(projects, week)) })),
    trend: { earlier: spanReply(earlier), later: spanReply(later) },
    setUps: await selectSetUps(snapshot, period, query.limit ?? SET_UPS_DEFAULT),
    rolledBack: await selectRollbacks(snapshot, period),
    waiting: await selectWaiting(snapshot),
  };
}

/** By the time of the rollback, or a change of one week that is undone in the next would be in neither. */
async function selectRollbacks(snapshot: Snapshot, { from, to }: Span): Promise<OverviewReply["rolledBack"]> {
  const at = sql`(judgements->'latest'->>'at')::bigint`;
  const undone = sql`${RARE_ATTEMPTS.rolled_back} and report is not null and not retracted and ${at} >= ${from} and ${at} < ${to}`;
  const found = await snapshot.tx.execute(sql`
    select *, count(*) over ()::int from ${heldAt(snapshot, attempts, snapshot.projects, undone)}
    order by ${at} desc, id limit ${2 * ROWS}`);
  return {
    count: Number(found[0]?.count ?? 0),
    items: decodeState(attempts, found)
      .filter(isTry)
      .map(({ id, project, key, report, judgements: { latest } }) => ({
        id,
        project,
        title: report.title ?? shortKey(key),
        cohort: report.cohort,
        by: latest?.by ?? null,
        at: formatTime(latest?.at ?? 0),
      })),
  };
}

async function selectWaiting(snapshot: Snapshot): Promise<OverviewReply["waiting"]> {
  const own = (await attentionRows(snapshot)).filter(({ project }) => snapshot.projects.includes(project));
  const rows = sortBy(own, attentionOrder);
  const approvals = rows.filter(({ status }) => status === "approval");
  return {
    count: rows.length,
    critical: rows.filter(({ severity }) => severity === "critical").length,
    oldest: rows.length > 0 ? formatTime(Math.min(...rows.map(({ traits }) => traits.time))) : null,
    approvals: approvals.length,
    items: distinct([...rows.slice(0, ROWS), ...approvals.slice(0, ROWS)]).map((row) => row.item()),
  };
}
