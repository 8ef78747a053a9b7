import { eq } from "drizzle-orm";
import type { Database, Queries } from "@/db/database";
import { type Repository, repositories } from "@/db/schema/jobs";
import { auditAccess } from "@/server/access/audit";
import { type Caller, requireAdmin } from "@/server/access/caller";
import { requireProjects } from "@/server/access/projects";
import { deriveId } from "@/server/contract/ids";
import type { NewRepository, RepositoryView } from "@/server/contract/jobs";
import { Problem } from "@/server/contract/problem";
import { removeSource } from "@/server/jobs/sources";
import { commit } from "@/server/ledger/commit";
import { assignGoals, sourceName } from "./sync";

/** A resource has one repository, so registering it again changes its path or branch. */
export async function registerRepository(
  db: Database,
  caller: Caller,
  { after, history, ...input }: NewRepository,
): Promise<RepositoryView> {
  requireAdmin(caller);
  const { project, resource, branch } = input;
  const id = deriveId("rep", project, resource);
  return commit(db, async (open) => {
    await requireProjects(open.tx, caller, [project]);
    const known = await findRepository(open.tx, id);
    const isSame = known?.path === input.path && known.branch === branch && known.fetch === input.fetch;
    const landings = {
      ...(isSame ? known.landings : { since: open.watermark, after: after ?? undefined }),
      history: history ?? 0,
    };
    const unread = { goals: [], problem: null, gap: null, ...known, ...input, id, commit: null };
    const repository = { ...(isSame ? known : unread), landings, checkedAt: null };
    await open.tx
      .insert(repositories)
      .values(repository)
      .onConflictDoUpdate({ target: repositories.id, set: repository });
    if (isSame) return toRepositoryView(known);
    await auditAccess(
      open,
      caller,
      [project],
      id,
      `The runner may run the goals of ${resource}, as ${branch} defines them`,
    );
    return toRepositoryView(repository);
  });
}

export async function removeRepository(db: Database, caller: Caller, id: string): Promise<void> {
  requireAdmin(caller);
  await commit(db, async (open) => {
    const [removed] = await open.tx.delete(repositories).where(eq(repositories.id, id)).returning();
    if (!removed) throw new Problem("not_found", "There is no such repository.");
    await auditAccess(
      open,
      caller,
      [removed.project],
      id,
      `The runner no longer runs the goals of ${removed.resource}`,
    );
    await assignGoals(open, removed, []);
    await removeSource(open, removed.project, sourceName(removed.resource));
  });
}

export async function listRepositories(db: Database, caller: Caller): Promise<RepositoryView[]> {
  requireAdmin(caller);
  return (
    await db.queries.select().from(repositories).orderBy(repositories.project, repositories.resource)
  ).map(toRepositoryView);
}

export async function findRepository(tx: Queries, id: string): Promise<Repository | undefined> {
  const [repository] = await tx.select().from(repositories).where(eq(repositories.id, id));
  return repository;
}

function toRepositoryView({
  id,
  project,
  resource,
  path,
  branch,
  fetch,
  commit,
  problem,
  goals,
}: Repository): RepositoryView {
  return { id, project, resource, path, branch, fetch, commit, problem, goals: goals.map(({ key }) => key) };
}
