// No work holds the write lock for much longer than an ordinary batch. Longer work is planned, and holds it only to write.

import { setTimeout } from "node:timers/promises";
import type { Database, Queries } from "@/db/database";
import { processWide } from "@/db/process-wide";
import { gatherFirstStatistics } from "@/db/statistics";
import { type Commit, commit, inTurn } from "./commit";
import { loadWatermark } from "./history";
import { lending } from "./loan";
import { type Plan, plan } from "./plan";

// A batch of 1,000 mixed records reads and writes up to 10,000. One that goes over is worked out twice.
const ROWS_MAX = 12_000;
// After these, work that keeps being overtaken is done under the lock.
const PLANS_MAX = 3;
// A plan may be written this long before its position, since it must have the lock by then.
const EARLY_MS = 200;

class TooMuch extends Error {}
class Overtaken extends Error {}

type Work<Result> = (commit: Commit) => Promise<Result>;

// The worker and the web app must both leave a planned project alone.
const plannedProjects = processWide("plans", () => new WeakMap<Queries, Map<string, Promise<unknown>>>());

/** `work` may run more than once. Bulk work waits its turn, and leaves the lock to actions and live evidence. */
export async function commitBounded<Result>(
  db: Database,
  work: Work<Result>,
  isBulk = false,
): Promise<Result> {
  let rows = 0;
  const charge = (more: number): void => {
    rows += more;
    if (rows > ROWS_MAX) throw new TooMuch();
  };
  try {
    return await (isBulk
      ? inTurn(db, async () => {
          // The commit says better than this why the database cannot be written to.
          await gatherFirstStatistics(db.queries).catch(() => undefined);
          return commitLending(db, work, { charge });
        })
      : commit(db, work, { charge }));
  } catch (error) {
    if (!(error instanceof TooMuch)) throw error;
    return inTurn(db, () => commitPlanned(db, work));
  }
}

/** Whatever can wait does so while its project is being planned for, or it would spoil the plan. An action does not. */
export async function afterPlans(db: Database, projects: string[]): Promise<void> {
  const planned = plannedProjects.get(db.queries);
  await Promise.allSettled(projects.flatMap((project) => planned?.get(project) ?? []));
}

export function isPlanning(db: Database): boolean {
  return Boolean(plannedProjects.get(db.queries)?.size);
}

function commitPlanned<Result>(db: Database, work: Work<Result>): Promise<Result> {
  const planned = new Map<string, Promise<unknown>>();
  plannedProjects.set(db.queries, planned);
  const done = planAndWrite(db, work, (project) => planned.set(project, done));
  return done.finally(() => planned.clear());
}

/**
 * Entries and rows hold their position, so a plan needs one before it is made. The first takes the present, which
 * does if nothing else commits meanwhile. The next looks as far ahead as that one took, and waits for its time.
 */
async function planAndWrite<Result>(
  db: Database,
  work: Work<Result>,
  onProject: (project: string) => void,
): Promise<Result> {
  for (let tries = 0, leadMs = 0; tries < PLANS_MAX; tries++) {
    const started = performance.now();
    const made = await plan(db, work, { lead: Math.ceil(leadMs) * 1000, onProject });
    const statements = await made.statements();
    if (statements.length === 0) return made.result;
    const tookMs = performance.now() - started;
    await setTimeout(Math.max(0, leadMs - tookMs - EARLY_MS));
    try {
      await commitLending(db, (open) => refuseOvertaken(open, made).then(() => open.write(statements)), {
        at: made.position,
      });
      return made.result;
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
      leadMs = tookMs * 1.25 + 2 * EARLY_MS;
    }
  }
  return commitLending(db, work);
}

async function refuseOvertaken(open: Commit, { position, projects, base }: Plan<unknown>): Promise<void> {
  if (open.watermark !== position || (await loadWatermark(open, projects)) > base) throw new Overtaken();
}

function commitLending<Result>(
  db: Database,
  work: Work<Result>,
  options?: Parameters<typeof commit>[2],
): Promise<Result> {
  return lending(db, (lend) => commit(db, (open) => lend(open, () => work(open)), options));
}
