import { and, eq, gt, lte, notInArray, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { type Job, jobs, RECEIVER, type Webhook, webhooks } from "@/db/schema/jobs";
import { entries } from "@/db/schema/ledger";
import { deriveId } from "@/server/contract/ids";
import { abandoned, enqueue, finish, lease } from "@/server/jobs/queue";
import { liveView, presentTime } from "@/server/ledger/clock";
import { loadWatermark, selectEntries } from "@/server/ledger/history";
import { settle } from "@/server/ledger/settle";
import { among } from "@/server/ledger/sql";
import { HOUR, MINUTE, SECOND } from "@/server/lib/time";
import { type Draft, WORKBENCH } from "@/server/rules/entry";
import { buildNotice, linkBase, NEWS_TYPES } from "./notices";
import { type Posted, post } from "./post";
import { toSlack } from "./slack";

// Well inside a lease, which therefore needs no renewing.
export const TIMEOUT_MS = 15_000;
const PAUSES = [5 * SECOND, MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR];
// A receiver may ask for as long a pause as our own longest, and no more.
const HOLD_MAX = 10 * HOUR;

/** Follows the ledger for each webhook. Positions rise in commit order, so nothing is passed over. */
export async function queueNotifications(db: Database): Promise<void> {
  const view = await liveView(db);
  for (const webhook of await db.queries.select().from(webhooks).where(eq(webhooks.gone, false))) {
    const { id, project } = webhook;
    const position = await loadWatermark(view, [project]);
    if (position <= webhook.position) continue;
    const news = await selectEntries(
      db.queries,
      sql`select * from ${entries} where project = ${project} and ${among(entries.type, NEWS_TYPES)}
        and position > ${webhook.position} and position <= ${position} order by position, seq`,
    );
    for (const entry of news) {
      const notice = await buildNotice(db.queries, entry, linkBase(webhook));
      if (!notice) continue;
      const message = deriveId("msg", id, entry.id);
      const task = { webhook: id, notice };
      await enqueue(
        db.queries,
        { id: message, project, kind: "notification", subject: message, task },
        entry.position,
      );
    }
    await db.queries.update(webhooks).set({ position }).where(eq(webhooks.id, id));
  }
}

/** The webhooks for which a message is due. */
export async function listWaiting(db: Database): Promise<string[]> {
  const due = and(
    eq(jobs.state, "queued"),
    lte(jobs.dueAt, await presentTime(db)),
    eq(jobs.kind, "notification"),
  );
  const waiting = await db.queries.selectDistinct({ webhook: RECEIVER }).from(jobs).where(due);
  return waiting.map(({ webhook }) => webhook);
}

/**
 * Sends the next message, of one webhook or of any, if there is one.
 * Every try has the same id, so that a receiver can drop repeats.
 */
export async function deliverNext(db: Database, timeoutMs = TIMEOUT_MS, webhook?: string): Promise<boolean> {
  const held = db.queries
    .select({ id: webhooks.id })
    .from(webhooks)
    .where(gt(webhooks.heldUntil, await presentTime(db)));
  const wanted = and(notInArray(RECEIVER, held), webhook ? eq(RECEIVER, webhook) : undefined);
  const job = await lease(db, ["notification"], wanted);
  if (!job) return false;
  await tryDelivery(db, job, ({ url, format, secret }) => {
    const body = JSON.stringify(format === "slack" ? toSlack(job.task.notice) : job.task.notice);
    return post({ id: job.id, url, secret, body, sentAt: new Date() }, timeoutMs);
  });
  return true;
}

export async function doubtAbandoned(db: Database): Promise<void> {
  for (const job of await abandoned(db, ["notification"])) {
    await tryDelivery(db, job, async () => ({
      state: "uncertain",
      detail: "Its worker stopped while sending it.",
    }));
  }
}

async function tryDelivery(
  db: Database,
  job: Job<"notification">,
  send: (webhook: Webhook) => Promise<Posted>,
): Promise<void> {
  const { project, subject, task } = job;
  const [webhook] = await db.queries
    .select()
    .from(webhooks)
    .where(and(eq(webhooks.id, task.webhook), eq(webhooks.gone, false)));
  if (!webhook) return finish(db, job, async () => null);
  const { state, detail, askedWait } = await send(webhook);
  await finish(db, job, async (open) => {
    const asked = askedWait ? open.watermark + Math.min(askedWait, HOLD_MAX) : null;
    const [kept] = await open.tx
      .update(webhooks)
      .set({
        gone: sql`gone or ${state === "gone"}`,
        heldUntil: sql`greatest(held_until, ${asked}::bigint)`,
      })
      .where(eq(webhooks.id, webhook.id))
      .returning();
    const pause = state === "failed" || state === "uncertain" ? PAUSES[job.tries - 1] : undefined;
    const retryAt = kept && pause ? Math.max(open.watermark + pause, kept.heldUntil ?? 0) : null;
    const about = { webhook: webhook.id, host: new URL(webhook.url).host, title: task.notice.data.title };
    const body = { ...about, state: state === "gone" ? "failed" : state, detail, retryAt };
    const drafts: Draft[] = [{ type: "notification.tried", subject, body }];
    if (!kept && state !== "delivered") drafts.push({ type: "notification.dropped", subject, body: about });
    await settle(open, project, WORKBENCH, drafts);
    return retryAt;
  });
}
