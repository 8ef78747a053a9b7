import { randomBytes, randomUUID } from "node:crypto";
import { and, desc, eq, isNull } from "drizzle-orm";
import type { Database } from "@/db/database";
import { deliveries, webhooks } from "@/db/schema/jobs";
import { auditAccess } from "@/server/access/audit";
import { type Caller, requireAdmin } from "@/server/access/caller";
import { requireProjects } from "@/server/access/projects";
import { deriveId } from "@/server/contract/ids";
import type { NewWebhook, WebhookView } from "@/server/contract/jobs";
import { Problem } from "@/server/contract/problem";
import { commit } from "@/server/ledger/commit";
import { formatTime } from "@/server/lib/time";

const DELIVERIES_SHOWN = 10;

/** The secret is shown this once. The ledger gets only the host, since an address may itself be a secret. */
export async function addWebhook(
  db: Database,
  caller: Caller,
  { project, url }: NewWebhook,
  workbenchUrl: string,
): Promise<{ id: string; secret: string }> {
  requireAdmin(caller);
  const [id, secret] = [deriveId("whk", randomUUID()), `whsec_${randomBytes(32).toString("base64")}`];
  await commit(db, async (open) => {
    await requireProjects(open.tx, caller, [project]);
    await open.tx
      .insert(webhooks)
      .values({ id, project, url, secret, workbenchUrl, gone: false, position: open.watermark });
    await auditAccess(open, caller, [project], id, `Notifications go to ${new URL(url).host}`);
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
      `Notifications no longer go to ${new URL(removed.url).host}`,
    );
  });
}

export async function listWebhooks(db: Database, caller: Caller): Promise<WebhookView[]> {
  requireAdmin(caller);
  const views = [];
  for (const { id, project, url, gone } of await db.queries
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
      retryAt: retryAt === null ? null : formatTime(retryAt),
    }));
    views.push({ id, project, url, gone, deliveries: shown });
  }
  return views;
}
