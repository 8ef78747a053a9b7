import { eq, type SQL, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { projects } from "@/db/schema/access";
import { levels } from "@/db/schema/autonomy";
import { cohorts, outcomes } from "@/db/schema/reliability";
import { expirePayloads } from "@/server/intake/retention";
import { commitBounded } from "@/server/ledger/bounded";
import { presentTime, readLive } from "@/server/ledger/clock";
import { type Commit, commit, inTurn } from "@/server/ledger/commit";
import { plan } from "@/server/ledger/plan";
import { policyAt } from "@/server/ledger/queries/autonomy";
import { settle } from "@/server/ledger/settle";
import type { View } from "@/server/ledger/state";
import { chunked } from "@/server/lib/collections";
import { DAY, MINUTE } from "@/server/lib/time";
import { WORKBENCH } from "@/server/rules/entry";
import { RETIREMENT_AGE } from "@/server/rules/reliability/window";
import { GAP_HORIZON, GAP_PATIENCE } from "@/server/rules/sentinel/detectors/verification-gap";
import type { Step, Sweep } from "@/server/rules/step";

const SWEEP_PERIOD = MINUTE;
// More in one commit would keep other writers waiting.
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
  const { now, ids } = await readLive(db, async (view) => ({
    now: view.watermark,
    ids: await findAged(view, project),
  }));
  const parts = [...chunked(ids, SWEEP_COHORTS_MAX)];
  // All else comes last, so that no finding escalates which its cohort's review resolves.
  const last = parts.pop() ?? [];
  for (const cohortIds of parts) await sweepPart(db, project, { cohortIds, allElse: false });
  await sweepPart(db, project, { cohortIds: last, allElse: true });
  await inTurn(db, () =>
    commit(db, async (open) => {
      await expirePayloads(open, project);
      await open.tx.update(projects).set({ sweptAt: now }).where(eq(projects.key, project));
    }),
  );
}

/**
 * The cohorts that time can have changed since the last sweep: one of their outcomes, or their last activity, has
 * reached an age that a rule asks about, or they have had a decision, after which a hold may begin.
 */
async function findAged(view: View, project: string): Promise<string[]> {
  const { tx, watermark: now } = view;
  const { policy } = await policyAt(view, project);
  const [{ sweptAt = null } = {}] = await tx.select().from(projects).where(eq(projects.key, project));
  // If the ledger's time has been taken back, all is looked at again.
  const last = sweptAt !== null && sweptAt <= now ? sweptAt : null;
  const current = sql`project = ${project} and valid_to is null`;
  const reached = (age: number): SQL => sql`between ${(last ?? 0) - age} and ${now - age}`;
  const ages = [GAP_PATIENCE, GAP_HORIZON, policy.staleDays * DAY, policy.windowDays * DAY];
  const aged = [
    sql`select id from ${levels} where ${current} and valid_from >= ${last ?? 0}`,
    sql`select id from ${cohorts} where ${current} and active_at ${reached(RETIREMENT_AGE)}`,
    ...(last === null ? [] : ages).map(
      (age) => sql`select cohort_id from ${outcomes} where ${current} and occurred_at ${reached(age)}`,
    ),
  ];
  const found = await tx.execute<{ id: string }>(sql`${sql.join(aged, sql` union `)} order by id`);
  return found.map(({ id }) => id);
}

/** Most sweeps find nothing, so the lock is taken only after a plan has found something. */
async function sweepPart(db: Database, project: string, sweep: Sweep): Promise<void> {
  const work = (open: Commit): Promise<Step> => settle(open, project, WORKBENCH, [], sweep);
  if ((await plan(db, work)).result.entries.length > 0) await commitBounded(db, work, true);
}
