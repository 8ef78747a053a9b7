import { and, eq, isNotNull } from "drizzle-orm";
import type { Database } from "@/db/database";
import { projects } from "@/db/schema/access";
import { folders, repositories, webhooks } from "@/db/schema/jobs";
import { invalid } from "@/server/contract/parse";
import { commit } from "@/server/ledger/commit";
import { INSTANCE } from "@/server/rules/entry";
import { auditAccess } from "./audit";
import { type Caller, noSuchProject, requireAdmin } from "./caller";
import { projectNamed } from "./projects";

const REGISTERED = { repository: repositories, folder: folders, webhook: webhooks };

/** From then on it answers as a project that does not exist. Its entries stay, as all do, so its key stays taken. */
export async function removeSample(db: Database, caller: Caller, key: string): Promise<void> {
  requireAdmin(caller);
  await commit(db, async (open) => {
    const [project] = await open.tx
      .update(projects)
      .set({ removedAt: open.watermark })
      .where(projectNamed(key))
      .returning();
    if (!project) throw noSuchProject(key);
    if (!project.sample) throw invalid(`Only a sample project can be removed, and ${key} is not one`, "key");
    for (const [kind, table] of Object.entries(REGISTERED)) {
      if ((await open.tx.$count(table, eq(table.project, key))) > 0)
        throw invalid(`${key} has a ${kind}; remove that first`, "key");
    }
    await auditAccess(open, caller, [key, INSTANCE], key, `The sample project ${key} is removed`);
  });
}

/** Brings a removed sample back as it was, and leaves any other project alone. */
export async function restoreSample(db: Database, caller: Caller, key: string): Promise<void> {
  requireAdmin(caller);
  await commit(db, async (open) => {
    const restored = await open.tx
      .update(projects)
      .set({ removedAt: null })
      .where(and(eq(projects.key, key), isNotNull(projects.removedAt)))
      .returning();
    if (restored.length > 0)
      await auditAccess(open, caller, [key, INSTANCE], key, `The sample project ${key} is back`);
  });
}
