import { randomBytes, randomUUID } from "node:crypto";
import { and, desc, eq, isNull, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { deliveries, RECEIVER, type Webhook, webhooks } from "@/db/schema/jobs";
import { auditAccess } from "@/server/access/audit";
import { type Caller, requireAdmin } from "@/server/access/caller";
import { requireProjects } from "@/server/access/projects";
import { deriveId } from "@/server/contract/ids";
import { type NewWebhook, receiverName, type WebhookView } from "@/server/contract/jobs";
import { Problem } from "@/server/contract/problem";
import { cancel } from "@/server/jobs/queue";
import { type Commit, commit } from "@/server/ledger/commit";
import { settle } from "@/server/ledger/settle";
import { currentRows } from "@/server/ledger/state";
import { formatTime } from "@/server/lib/time";
import { type Draft, WORKBENCH } from "@/server/rules/entry";
import { isSlack } from "./slack";
import { nextReport } from "./weekly";

const DELIVERIES_SHOWN = 10;

/** The secret is shown this once. The ledger gets only the host, since an address may itself be a secret. */
export async function addWebhook(
  db: Database,
  caller: Caller,
  { project, url, format, weekly }: NewWebhook,
  workbenchUrl: string,
): Promise<{ id: string; secret: string }> {
  requireAdmin(caller);
  const [id, secret] = [deriveId("whk", randomUUID()), `whsec_${randomBytes(32).toString("base64")}`];
  await commit(db, async (open) => {
    await requireProjects(open.tx, caller, [project]);
    await refuseDuplicate(open, project, url);
    await open.tx.insert(webhooks).values({
      id,
      project,
      url,
      format: format ?? (isSlack(url) ? "slack" : "standard"),
      secret,
      workbenchUrl,
      gone: false,
      position: open.watermark,
      weekly,
      reportAt: weekly && nextReport(weekly, open.watermark),
    });
    await auditAccess(open, caller, [project], id, `Notifications go to ${nameOf({ id, url })}`);
  });
  return { id, secret };
}

export async function removeWebhook(db: Database, caller: Caller, id: string): Promise<void> {
  requireAdmin(caller);
  await commit(db, async (open) => {
    const [removed] = await open.tx.delete(webhooks).where(eq(webhooks.id, id)).returning();
    if (!removed) throw new Problem("not_found", "There is no such webhook.");
    await auditAccess(
      open,
      caller,
      [removed.project],
      id,
      `Notifications no longer go to ${nameOf(removed)}`,
    );
    await dropMessages(open, removed);
  });
}

export function nameOf({ id, url }: Pick<Webhook, "id" | "url">): string {
  return receiverName({ webhook: id, host: new URL(url).host });
}

async function refuseDuplicate({ tx }: Commit, project: string, url: string): Promise<void> {
  const live = await tx
    .select()
    .from(webhooks)
    .where(and(eq(webhooks.project, project), eq(webhooks.gone, false)));
  if (live.some((other) => requested(other.url) === requested(url))) {
    const detail = `The project ${project} already has a webhook with this address. For a new secret, remove it and add it again.`;
    throw new Problem("already_exists", detail, { field: "url" });
  }
}

/** One spelling of an address. Its fragment is never sent. */
function requested(url: string): string {
  return Object.assign(new URL(url), { hash: "" }).href;
}

/** What has not been delivered never will be, and leaves Attention. A try that is under way drops itself as it ends. */
async function dropMessages(open: Commit, { id: webhook, project }: Webhook): Promise<void> {
  await cancel(open, eq(RECEIVER, webhook));
  const undelivered = await currentRows(
    open,
    deliveries,
    sql`webhook = ${webhook} and state <> 'delivered' order by id`,
  );
  const drafts = undelivered.map(
    ({ id, host, title }): Draft => ({
      type: "notification.dropped",
      subject: id,
      body: { webhook, host, title },
    }),
  );
  if (drafts.length > 0) await settle(open, project, WORKBENCH, drafts);
}

export async function listWebhooks(db: Database, caller: Caller): Promise<WebhookView[]> {
  requireAdmin(caller);
  const views = [];
  for (const { id, project, url, format, weekly, gone, heldUntil } of await db.queries
    .select()
    .from(webhooks)
    .orderBy(webhooks.project, webhooks.url)) {
    const latest = await db.queries
      .select()
      .from(deliveries)
      .where(and(eq(deliveries.webhook, id), isNull(deliveries.validTo)))
      .orderBy(desc(deliveries.validFrom))
      .limit(DELIVERIES_SHOWN);
    const shown = latest.map(({ id, title, state, detail, tries, validFrom, retryAt }) => ({
      ...{ id, title, state, detail, tries },
      triedAt: formatTime(validFrom),
      retryAt: retryAt === null || gone ? null : formatTime(Math.max(retryAt, heldUntil ?? 0)),
    }));
    views.push({ id, project, url, format, weekly, gone, deliveries: shown });
  }
  return views;
}
