import { setTimeout } from "node:timers/promises";
import { and, eq, inArray, lt, lte, type SQL } from "drizzle-orm";
import { type Database, isUnreachable, type Queries } from "@/db/database";
import { type Job, type JobKind, jobs } from "@/db/schema/jobs";
import { presentTime } from "@/server/ledger/clock";
import { type Commit, commit } from "@/server/ledger/commit";
import { DAY, MINUTE, type Micros } from "@/server/lib/time";

export const LEASE = MINUTE;
const RENEW_MS = LEASE / 1000 / 4;
const OUTAGE_POLL_MS = 500;
const DONE_KEPT = 30 * DAY;

export type NewJob = {
  [Kind in JobKind]: Pick<Job<Kind>, "id" | "project" | "kind" | "subject" | "task">;
}[JobKind];

type Recorder = (open: Commit) => Promise<Micros | null>;

/** False when a job with this id is, or lately was, in the queue. */
export async function enqueue(tx: Queries, job: NewJob, dueAt: Micros): Promise<boolean> {
  const added = await tx
    .insert(jobs)
    .values({ ...job, state: "queued", dueAt })
    .onConflictDoNothing()
    .returning({ id: jobs.id });
  return added.length > 0;
}

/** Takes the job that has waited longest. No two workers get the same one. */
export function lease<Kind extends JobKind>(
  db: Database,
  kinds: Kind[],
  where?: SQL,
): Promise<Job<Kind> | undefined> {
  return db.queries.transaction(async (tx) => {
    const now = await presentTime(db, tx);
    const [job] = await tx
      .select()
      .from(jobs)
      .where(and(eq(jobs.state, "queued"), lte(jobs.dueAt, now), inArray(jobs.kind, kinds), where))
      .orderBy(jobs.dueAt, jobs.id)
      .limit(1)
      .for("update", { skipLocked: true });
    if (!job) return undefined;
    const leased = { state: "running" as const, dueAt: now + LEASE, tries: job.tries + 1 };
    await tx.update(jobs).set(leased).where(eq(jobs.id, job.id));
    return { ...job, ...leased } as Job<Kind>;
  });
}

/** Renews the lease for as long as the work takes. The work's signal fires if the lease is lost all the same. */
export async function holding<Result>(
  db: Database,
  job: Job,
  stopping: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const renew = async (): Promise<void> => {
    const dueAt = (await presentTime(db)) + LEASE;
    const held = await db.queries
      .update(jobs)
      .set({ dueAt })
      .where(matchLease(job))
      .returning({ id: jobs.id });
    if (held.length === 0) end();
  };
  const timer = setInterval(() => renew().catch((error) => console.error(error)), RENEW_MS);
  stopping?.addEventListener("abort", end);
  if (stopping?.aborted) end();
  try {
    return await work(ending.signal);
  } finally {
    clearInterval(timer);
    stopping?.removeEventListener("abort", end);
  }
}

/**
 * Ends the lease and records the job's result in one commit, or does neither if the lease has gone
 * to another. `record` may return the time of a further try. A result is not thrown away because the
 * database is restarting: it waits for as long as a lease lasts.
 */
export async function finish(db: Database, job: Job, record: Recorder): Promise<void> {
  const deadlineMs = performance.now() + LEASE / 1000;
  for (;;) {
    try {
      return await finishNow(db, job, record);
    } catch (error) {
      if (!isUnreachable(error) || performance.now() > deadlineMs) throw error;
      await setTimeout(OUTAGE_POLL_MS);
    }
  }
}

function finishNow(db: Database, job: Job, record: Recorder): Promise<void> {
  return commit(db, async (open) => {
    const [held] = await open.tx.select({ id: jobs.id }).from(jobs).where(matchLease(job)).for("update");
    if (!held) return;
    const retryAt = await record(open);
    await open.tx
      .update(jobs)
      .set({ state: retryAt === null ? "done" : "queued", dueAt: retryAt ?? open.watermark })
      .where(eq(jobs.id, job.id));
  });
}

/** Ends the matching jobs that have not started. */
export async function cancel({ tx, watermark }: Commit, where: SQL): Promise<void> {
  await tx
    .update(jobs)
    .set({ state: "done", dueAt: watermark })
    .where(and(eq(jobs.state, "queued"), where));
}

/** The jobs whose workers have stopped renewing them. */
export async function abandoned<Kind extends JobKind>(db: Database, kinds: Kind[]): Promise<Job<Kind>[]> {
  const lapsed = and(
    eq(jobs.state, "running"),
    lt(jobs.dueAt, await presentTime(db)),
    inArray(jobs.kind, kinds),
  );
  return (await db.queries.select().from(jobs).where(lapsed)) as Job<Kind>[];
}

export async function forgetDone(db: Database): Promise<void> {
  await db.queries
    .delete(jobs)
    .where(and(eq(jobs.state, "done"), lt(jobs.dueAt, (await presentTime(db)) - DONE_KEPT)));
}

function matchLease({ id, tries }: Job): SQL | undefined {
  return and(eq(jobs.id, id), eq(jobs.state, "running"), eq(jobs.tries, tries));
}
