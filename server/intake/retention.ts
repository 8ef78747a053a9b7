import { and, eq, lt, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { projects } from "@/db/schema/access";
import { payloads } from "@/db/schema/ledger";
import { auditAccess } from "@/server/access/audit";
import { type Caller, noSuchProject, requireAdmin } from "@/server/access/caller";
import { projectNamed } from "@/server/access/projects";
import type { Retention } from "@/server/contract/requests/maintenance";
import { plural } from "@/server/contract/wording";
import { type Commit, commit } from "@/server/ledger/commit";
import { DAY } from "@/server/lib/time";
import { WORKBENCH } from "@/server/rules/entry";

/** Takes effect at the next sweep. */
export async function setRetention(
  db: Database,
  caller: Caller,
  key: string,
  { payloadDays }: Retention,
): Promise<void> {
  requireAdmin(caller);
  await commit(db, async (open) => {
    const [project] = await open.tx.select().from(projects).where(projectNamed(key));
    if (!project) throw noSuchProject(key);
    if (project.payloadDays === payloadDays) return;
    await open.tx.update(projects).set({ payloadDays }).where(eq(projects.key, key));
    const span = payloadDays === null ? "ever" : plural(payloadDays, "day");
    await auditAccess(open, caller, [key], key, `Retention changed: payloads are kept for ${span}`);
  });
}

/** Counts whole UTC days from arrival, so that Activity gets one entry a day and not one a minute. */
export async function expirePayloads({ tx, watermark, append }: Commit, project: string): Promise<void> {
  const [settings] = await tx
    .select({ days: projects.payloadDays })
    .from(projects)
    .where(eq(projects.key, project));
  const days = settings?.days;
  if (!days) return;
  const cutoff = watermark - (watermark % DAY) - days * DAY;
  const { count } = await tx
    .update(payloads)
    .set({ state: "expired", text: null })
    .where(and(eq(payloads.project, project), sql`state = 'kept'`, lt(payloads.storedAt, cutoff)));
  if (count > 0)
    await append(project, WORKBENCH, [{ type: "payloads.expired", subject: project, body: { count, days } }]);
}
