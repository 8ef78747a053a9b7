import { sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { projects } from "@/db/schema/access";
import { sweepProject } from "@/server/intake/sweep";
import { presentTime } from "@/server/ledger/clock";
import { MINUTE } from "@/server/lib/time";

const SWEEP_PERIOD = MINUTE;

/** Sweeps each project that is due. A second worker that sweeps the same one finds nothing left to record. */
export async function sweepDue(db: Database): Promise<void> {
  const due = await db.queries
    .select({ key: projects.key })
    .from(projects)
    .where(
      sql`${projects.removedAt} is null and coalesce(${projects.sweptAt}, 0) <= ${(await presentTime(db)) - SWEEP_PERIOD}`,
    );
  // One project's fault must not keep the others from their sweep.
  for (const { key } of due) await sweepProject(db, key).catch((error) => console.error(error));
}
