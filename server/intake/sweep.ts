import { and, eq, isNull } from "drizzle-orm";
import type { Database } from "@/db/database";
import { projects } from "@/db/schema/access";
import { cohorts } from "@/db/schema/reliability";
import { commitInTurn } from "@/server/ledger/commit";
import { rowsAt } from "@/server/ledger/state";
import { reviewCohortTime, reviewTime } from "@/server/rules/sentinel/engine";
import { expirePayloads } from "./retention";
import { settleTime } from "./settle";

// More in one commit would keep other writers waiting, and on the embedded database every request.
export const SWEEP_COHORTS_MAX = 50;

/** Lets the Sentinel and the engine see what time has changed in one project. */
export async function sweepProject(db: Database, project: string): Promise<void> {
  const current = await db.queries
    .select({ id: cohorts.id })
    .from(cohorts)
    .where(and(eq(cohorts.project, project), isNull(cohorts.validTo)));
  const ids = current.map(({ id }) => id);
  while (ids.length > SWEEP_COHORTS_MAX) {
    const some = ids.splice(0, SWEEP_COHORTS_MAX);
    await commitInTurn(db, async (open) =>
      settleTime(open, project, await rowsAt(open, cohorts, some), reviewCohortTime),
    );
  }
  // Last, so that no finding escalates which its cohort's review resolves.
  await commitInTurn(db, async (open) => {
    await settleTime(open, project, await rowsAt(open, cohorts, ids), reviewTime);
    await expirePayloads(open, project);
    await open.tx.update(projects).set({ sweptAt: open.watermark }).where(eq(projects.key, project));
  });
}
