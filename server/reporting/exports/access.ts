import type { Database } from "@/db/database";
import type { Project } from "@/db/schema/access";
import { type Caller, may, senderIn } from "@/server/access/caller";
import type { Classification } from "@/server/contract/access";
import { Problem } from "@/server/contract/problem";
import { commit } from "@/server/ledger/commit";
import { maskAll } from "@/server/lib/mask";
import { projectsShown, type Snapshot } from "@/server/reporting/snapshot";
import type { Bodies } from "@/server/rules/entry";

/** Gives the caller with the rights that they have now, or throws. An export asks before every page. */
export type Authenticate = () => Promise<Caller>;

/** A restricted project among those shown, in which the caller is no operator. */
export function barredFromExport(snapshot: Snapshot): Project | undefined {
  return projectsShown(snapshot).find(
    (project) => isRestricted(project) && !may(snapshot.caller, "act", project.key),
  );
}

/** Refuses the whole export rather than leave a project out of it unsaid. */
export function requireClassification(snapshot: Snapshot): Classification {
  const barred = barredFromExport(snapshot);
  if (barred) {
    throw new Problem(
      "forbidden",
      `The project "${barred.key}" is restricted, so only an operator may export it. Ask for that role, or name another project.`,
      { field: "project" },
    );
  }
  return projectsShown(snapshot).some(isRestricted) ? "restricted" : "internal";
}

/** Written before the first byte leaves, so no export goes unrecorded. */
export async function recordExport(
  db: Database,
  caller: Caller,
  projects: string[],
  made: Bodies["export.made"],
): Promise<void> {
  // A filter could tell one project's readers of a name in another.
  const body = { ...made, filters: projects.length === 1 ? maskAll(made.filters) : {} };
  await commit(db, async ({ append }) => {
    for (const project of projects)
      await append(project, senderIn(caller, project), [{ type: "export.made", subject: project, body }]);
  });
}

function isRestricted({ classification }: Project): boolean {
  return classification === "restricted";
}
