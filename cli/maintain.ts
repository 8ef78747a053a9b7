import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "@/client/client";
import { ConnectionError } from "@/client/errors";
import type { Database } from "@/db/database";
import { systemCaller } from "@/server/access/caller";
import { listProjects } from "@/server/access/projects";
import { backUp } from "@/server/maintenance/backup";
import { examine } from "@/server/maintenance/doctor";
import { rebuildProject } from "@/server/maintenance/rebuild";
import { projectReply } from "@/server/reporting/settings/access";
import { openConfiguredDatabase } from "./database";
import { warn } from "./output";
import { connect, dataDir, readCredential } from "./settings";

export type Maintenance = Pick<Client, "listProjects" | "rebuild" | "doctor" | "backup">;

/** Through the workbench while it runs, since it alone can open the embedded database; else on the database itself. */
export async function maintain<Result>(work: (workbench: Maintenance) => Promise<Result>): Promise<Result> {
  const { EWB_URL, DATABASE_URL } = process.env;
  if (EWB_URL?.trim()) return work(connect());
  if (!DATABASE_URL?.trim()) {
    if (!existsSync(join(dataDir(), "database")) || (await isRunning())) return work(connect());
    warn(`No workbench is running, so this opens the embedded database in ${dataDir()}.`);
  }
  const database = await openConfiguredDatabase();
  return work(directly(database)).finally(database.close);
}

async function isRunning(): Promise<boolean> {
  if (!readCredential()) return false;
  return connect()
    .listProjects()
    .then(
      () => true,
      (error) => !(error instanceof ConnectionError),
    );
}

function directly(db: Database): Maintenance {
  const caller = systemCaller("Maintenance");
  return {
    listProjects: async () => (await listProjects(db.queries, caller)).map(projectReply),
    rebuild: (project) => rebuildProject(db, caller, project),
    doctor: (project) => examine(db, caller, project),
    backup: () => backUp(db, caller),
  };
}
