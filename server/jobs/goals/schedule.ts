import { and, eq, ne, sql } from "drizzle-orm";
import type { Database, Queries } from "@/db/database";
import { jobs, type Repository, repositories } from "@/db/schema/jobs";
import { type Goal, goals } from "@/db/schema/proofs";
import { attempts } from "@/db/schema/verification";
import { deriveId, ids } from "@/server/contract/ids";
import { resolveHash } from "@/server/integrations/git/git";
import { enqueue } from "@/server/jobs/queue";
import { liveView } from "@/server/ledger/clock";
import { type Commit, commit } from "@/server/ledger/commit";
import { settle } from "@/server/ledger/settle";
import { currentRows, rowAt, rowsAt, type View } from "@/server/ledger/state";
import { formatTime, type Micros } from "@/server/lib/time";
import { WORKBENCH } from "@/server/rules/entry";
import { type Due, dueOccurrence } from "@/server/rules/proofs/schedule";
import { goalsFor } from "@/server/runner/verification";

/** Queues a run for each proof request, and for each schedule that is due. */
export async function queueProofs(db: Database): Promise<void> {
  const view = await liveView(db);
  for (const repository of await db.queries.select().from(repositories)) {
    const { id, project } = repository;
    for (const goal of await rowsAt(
      view,
      goals,
      repository.goals.map(({ key }) => ids.goal(project, key)),
    )) {
      for (const { id: request, commit, at } of goal.requests) {
        const cause = { kind: "request", ref: request };
        const task = {
          repository: id,
          goal: goal.key,
          commit: commit ?? undefined,
          pinned: commit !== null,
          request,
          cause,
        };
        await enqueue(
          db.queries,
          { id: deriveId("job", request), project, kind: "proof", subject: goal.id, task },
          at,
        );
      }
      if (await dueNow(view, goal)) await commit(db, (open) => fire(open, repository, goal.id));
    }
  }
}

/** Looks again under the write lock, so an occurrence fires once, whatever the number of workers. */
async function fire(open: Commit, { id, project }: Repository, subject: string): Promise<void> {
  const goal = await rowAt(open, goals, subject);
  const due = goal && (await dueNow(open, goal));
  if (!goal || !due) return;
  await settle(open, project, WORKBENCH, [
    { type: "schedule.fired", subject, body: { goal: goal.key, ...due } },
  ]);
  const task = {
    repository: id,
    goal: goal.key,
    cause: { kind: "occurrence", ref: formatTime(due.occurrence) },
  };
  await enqueue(
    open.tx,
    { id: deriveId("job", subject, due.occurrence), project, kind: "proof", subject, task },
    open.watermark,
  );
}

/** Runs do not pile up behind a slow one: the occurrences that it overlaps count as missed. */
async function dueNow({ tx, watermark }: View, goal: Goal): Promise<Due | null> {
  const due = dueOccurrence(goal, watermark);
  return due && !(await isBusy(tx, goal.id)) ? due : null;
}

export async function isBusy(tx: Queries, subject: string): Promise<boolean> {
  return (await tx.$count(jobs, and(eq(jobs.subject, subject), ne(jobs.state, "done")))) > 0;
}

/** Queues each re-verification whose commit and goals are at hand. The others wait for another verifier. */
export async function queueVerifications(db: Database, repository: Repository): Promise<void> {
  const { id, project, resource, path } = repository;
  const waiting = await currentRows(
    await liveView(db),
    attempts,
    sql`project = ${project} and requested_at is not null`,
  );
  for (const { id: subject, report, commits, requestedAt } of waiting) {
    if (!report || (report.cohort.resource ?? resource) !== resource) continue;
    const commit =
      (repository.goals.length === 0 || goalsFor(report.cohort.capability, repository.goals).length > 0) &&
      (await firstAtHand(path, commits));
    if (!commit) continue;
    const task = { repository: id, commit, cause: { kind: "reverification", ref: subject } };
    await enqueue(
      db.queries,
      { id: deriveId("job", subject, requestedAt), project, kind: "verification", subject, task },
      requestedAt as Micros,
    );
  }
}

/** An attempt's own commit comes first. Where a squash has replaced it, the merge commit comes last. */
async function firstAtHand(path: string, commits: string[]): Promise<string | null> {
  const [own = "", merged = own] = [commits[0], commits.at(-1)];
  return (await resolveHash(path, own)) ?? resolveHash(path, merged);
}
