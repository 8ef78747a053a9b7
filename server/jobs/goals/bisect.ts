import { sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import type { Repository } from "@/db/schema/jobs";
import { jobs } from "@/db/schema/jobs";
import { goals, proofs } from "@/db/schema/proofs";
import { deriveId, ids } from "@/server/contract/ids";
import { readCommit } from "@/server/integrations/git/git";
import { enqueue } from "@/server/jobs/queue";
import { liveView } from "@/server/ledger/clock";
import { among } from "@/server/ledger/sql";
import { currentRows, rowsAt } from "@/server/ledger/state";
import { commitKey, sameCommit } from "@/server/lib/commits";
import { formatTime, SECOND } from "@/server/lib/time";
import { chooseMiddle, placeBetween } from "@/server/rules/proofs/bisect";
import { commitsBetween } from "@/server/runner/repository";
import { isBusy } from "./schedule";

/** For each of the repository's failing goals, queues a run of one commit that may have broken it. */
export async function narrowBreaks(
  db: Database,
  { id, project, path, goals: files }: Repository,
): Promise<void> {
  const view = await liveView(db);
  for (const goal of await rowsAt(
    view,
    goals,
    files.map(({ key }) => ids.goal(project, key)),
  )) {
    const { lastGreen, firstFailing } = goal.standing;
    if (goal.status !== "enabled" || !lastGreen?.commit || !firstFailing?.commit) continue;
    if (sameCommit(firstFailing.parent, lastGreen.commit) || (await isBusy(view.tx, goal.id))) continue;
    const between = await commitsBetween(path, lastGreen.commit, firstFailing.commit);
    const jobId = (commit: string): string =>
      deriveId("job", goal.id, lastGreen.goalVersion, commit, "bisection");
    const done = await view.tx
      .select({ id: jobs.id })
      .from(jobs)
      .where(among(jobs.id, between.map(jobId)));
    const known = await currentRows(
      view,
      proofs,
      sql`project = ${project} and ${among(proofs.commitKey, between.map(commitKey))}
        and goal_id = ${goal.id} and goal_version = ${lastGreen.goalVersion} and not retracted`,
    );
    const commit = chooseMiddle(between, known, (each) => done.some((job) => job.id === jobId(each)));
    if (!commit) continue;
    const { orderedAt, requestedAt } = placeBetween(
      lastGreen,
      firstFailing,
      (await readCommit(path, commit)).seconds * SECOND,
    );
    const order = { commitTime: formatTime(orderedAt), requestedAt: formatTime(requestedAt) };
    const task = { repository: id, goal: goal.key, commit, order, cause: { kind: "bisection", ref: commit } };
    await enqueue(
      view.tx,
      { id: jobId(commit), project, kind: "proof", subject: goal.id, task },
      view.watermark,
    );
  }
}
