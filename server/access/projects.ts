import { and, eq, isNull, type Placeholder, type SQL, sql } from "drizzle-orm";
import type { Database, Queries } from "@/db/database";
import { type Project, projects } from "@/db/schema/access";
import type { NewProject, ProjectChange } from "@/server/contract/access";
import { DEFAULT_POLICY } from "@/server/contract/policy";
import { Problem } from "@/server/contract/problem";
import { type Commit, commit } from "@/server/ledger/commit";
import { adoptRules } from "@/server/ledger/settle";
import { among } from "@/server/ledger/sql";
import { auditAccess } from "./audit";
import { type Caller, noSuchProject, requireAdmin } from "./caller";

/** A removed project is no project. */
export function projectNamed(key: string | Placeholder): SQL {
  return sql`${projects.key} = ${key} and ${projects.removedAt} is null`;
}

/** The projects in which the caller has any role. */
export function listProjects(tx: Queries, caller: Caller): Promise<Project[]> {
  const own = caller.admin ? undefined : among(projects.key, [...caller.roles.keys()]);
  return tx
    .select()
    .from(projects)
    .where(and(own, isNull(projects.removedAt)))
    .orderBy(projects.key);
}

export async function existingProjects(tx: Queries, keys: string[]): Promise<Set<string>> {
  const found = await tx.execute<{ key: string }>(
    sql`select key from ${projects} where ${among(sql`key`, keys)} and removed_at is null`,
  );
  return new Set(found.map(({ key }) => key));
}

export async function requireProjects(tx: Queries, caller: Caller, keys: string[]): Promise<void> {
  const known = new Set((await listProjects(tx, caller)).map((project) => project.key));
  const unknown = keys.find((key) => !known.has(key));
  if (unknown !== undefined) throw noSuchProject(unknown);
}

export async function createProject(db: Database, caller: Caller, input: NewProject): Promise<Project> {
  requireAdmin(caller);
  return commit(db, async (open) => {
    await addProject(open, caller, input);
    return (await open.tx.select().from(projects).where(projectNamed(input.key)))[0] as Project;
  });
}

export async function addProject(open: Commit, caller: Caller, project: NewProject): Promise<void> {
  const [taken] = await open.tx.select().from(projects).where(eq(projects.key, project.key));
  if (taken) {
    const detail =
      taken.removedAt === null
        ? `The project "${project.key}" exists already.`
        : `The key "${project.key}" belongs to a sample project that was removed. Choose another.`;
    throw new Problem("already_exists", detail, { field: "key" });
  }
  await open.write([
    open.tx
      .insert(projects)
      .values({ ...project, createdAt: open.watermark })
      .getSQL(),
  ]);
  await auditAccess(
    open,
    caller,
    [project.key],
    project.key,
    `Project created, as ${project.classification}`,
  );
  await adoptRules(open, project.key, DEFAULT_POLICY);
}

export async function changeProject(
  db: Database,
  caller: Caller,
  key: string,
  change: ProjectChange,
): Promise<Project> {
  requireAdmin(caller);
  return commit(db, async (open) => {
    const [project] = await open.tx.update(projects).set(change).where(projectNamed(key)).returning();
    if (!project) throw noSuchProject(key);
    await auditAccess(open, caller, [key], key, `Project classified as ${project.classification}`);
    return project;
  });
}
