import { Cron } from "croner";
import { and, eq, lte } from "drizzle-orm";
import type { Database } from "@/db/database";
import { type Webhook, webhooks } from "@/db/schema/jobs";
import { systemCaller } from "@/server/access/caller";
import { deriveId } from "@/server/contract/ids";
import type { Weekly, WeeklyReport } from "@/server/contract/jobs";
import { enqueue } from "@/server/jobs/queue";
import { presentTime } from "@/server/ledger/clock";
import { formatTime, type Micros } from "@/server/lib/time";
import { toMarkdown } from "@/server/reporting/markdown";
import { selectOverview } from "@/server/reporting/overview/overview";
import { weekBefore } from "@/server/reporting/overview/period";
import { layOutOverview, overviewUrl } from "@/server/reporting/overview/report";
import { read } from "@/server/reporting/snapshot";
import { linkBase } from "./notices";

const REPORTER = systemCaller("Reporter");
// A message in a chat has room for no more.
const SET_UPS = 10;

export function nextReport({ cadence, zone }: Weekly, after: Micros): Micros | null {
  const next = new Cron(cadence, { timezone: zone }).nextRun(new Date(Math.floor(after / 1000)));
  return next && next.getTime() * 1000;
}

/** After an outage, only the latest report that fell due is sent. It says what was known at its own time. */
export async function queueReports(db: Database): Promise<void> {
  const now = await presentTime(db);
  const due = and(eq(webhooks.gone, false), lte(webhooks.reportAt, now));
  for (const webhook of await db.queries.select().from(webhooks).where(due)) {
    const { id, project, weekly, reportAt } = webhook;
    if (!weekly || !reportAt) continue;
    const [missed] = new Cron(weekly.cadence, { timezone: weekly.zone }).previousRuns(
      1,
      new Date(now / 1000),
    );
    const at = Math.max(reportAt, (missed?.getTime() ?? 0) * 1000);
    const message = deriveId("msg", id, at);
    const task = { webhook: id, notice: await buildReport(db, webhook, weekly, at) };
    await enqueue(db.queries, { id: message, project, kind: "notification", subject: message, task }, at);
    await db.queries
      .update(webhooks)
      .set({ reportAt: nextReport(weekly, at) })
      .where(eq(webhooks.id, id));
  }
}

async function buildReport(
  db: Database,
  webhook: Webhook,
  { zone }: Weekly,
  at: Micros,
): Promise<WeeklyReport> {
  const { project } = webhook;
  const asOf = formatTime(at);
  const overview = await read(db, REPORTER, { project, at: asOf }, (snapshot) =>
    selectOverview(snapshot, { ...weekBefore(at, zone), limit: SET_UPS }),
  );
  const { title, blocks } = layOutOverview(overview);
  const url = overviewUrl(linkBase(webhook), overview, project);
  const markdown = toMarkdown(title, blocks);
  return { type: "report.weekly", timestamp: asOf, data: { project, title, asOf, url, markdown, overview } };
}
