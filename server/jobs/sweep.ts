import { and, eq, isNull, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { projects } from "@/db/schema/access";
import { cohorts } from "@/db/schema/reliability";
import { expirePayloads } from "@/server/intake/retention";
import { presentTime, readLive } from "@/server/ledger/clock";
import { commitInTurn } from "@/server/ledger/commit";
import { settle, trySettling } from "@/server/ledger/settle";
import { MINUTE } from "@/server/lib/time";
import { WORKBENCH } from "@/server/rules/entry";
import type { Sweep } from "@/server/rules/step";

const SWEEP_PERIOD = MINUTE;
// More in one commit would keep other writers waiting, and on the embedded database every request.
export const SWEEP_COHORTS_MAX = 50;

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

/** Lets the stages see what time has changed in one project. */
export async function sweepProject(db: Database, project: string): Promise<void> {
  const current = await db.queries
    .select({ id: cohorts.id })
    .from(cohorts)
    .where(and(eq(cohorts.project, project), isNull(cohorts.validTo)));
  const ids = current.map(({ id }) => id);
  while (ids.length > SWEEP_COHORTS_MAX)
    await sweepPart(db, project, { cohortIds: ids.splice(0, SWEEP_COHORTS_MAX), allElse: false });
  // Last, so that no finding escalates which its cohort's review resolves.
  await sweepPart(db, project, { cohortIds: ids, allElse: true });
  await commitInTurn(db, async (open) => {
    await expirePayloads(open, project);
    await open.tx.update(projects).set({ sweptAt: open.watermark }).where(eq(projects.key, project));
  });
}

/** Most sweeps find nothing, so the lock is taken only after a trial has found something. */
async function sweepPart(db: Database, project: string, sweep: Sweep): Promise<void> {
  const trial = await readLive(db, (view) => trySettling({ ...view, project }, WORKBENCH, [], sweep));
  if (trial.entries.length > 0) await commitInTurn(db, (open) => settle(open, project, WORKBENCH, [], sweep));
}
