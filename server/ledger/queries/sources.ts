import { sql } from "drizzle-orm";
import { type Source, sources } from "@/db/schema/ledger";
import { allAt, type View } from "@/server/ledger/state";

/** The outside sources that some projects have. */
export function loadSources(view: View, projects: string[]): Promise<Source[]> {
  return allAt(view, sources, projects, sql`not removed`);
}
