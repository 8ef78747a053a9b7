import type { Database } from "@/db/database";
import type { Job, Repository, Tasks } from "@/db/schema/jobs";
import { type Goal, goals } from "@/db/schema/proofs";
import { attempts } from "@/db/schema/verification";
import { deriveId } from "@/server/contract/ids";
import type { GoalFile } from "@/server/contract/jobs";
import type { EvidenceInput } from "@/server/contract/records/record";
import { enqueue } from "@/server/jobs/queue";
import { liveView } from "@/server/ledger/clock";
import type { Commit } from "@/server/ledger/commit";
import { loadHistories } from "@/server/ledger/history";
import { rowAt } from "@/server/ledger/state";
import { sameCommit } from "@/server/lib/commits";
import { formatTime, type Micros } from "@/server/lib/time";
import { ofType } from "@/server/rules/entry";
import type { GoalRun } from "@/server/runner/prove";
import { type CommitFacts, commitBetween } from "@/server/runner/repository";
import { GOALS_VERIFIER, goalsVerification } from "@/server/runner/verification";
import { recordAsRunner } from "./sync";

export type RunJob = Job<"proof" | "verification">;

export type Ran = { goal: Goal; file: GoalFile; run: GoalRun; facts?: CommitFacts };

/** The ids of the runner's own proofs begin with this. */
export const RUN_PREFIX = "run";

/** Records a job's runs as proofs, and queues the second run that confirms a critical failure. */
export async function recordRuns(
  open: Commit,
  job: RunJob,
  branch: string | undefined,
  ran: Ran[],
  startedAt: Micros,
): Promise<null> {
  const { pinned, request, order } =
    job.kind === "proof" ? job.task : ({ pinned: true } as Partial<Tasks["proof"]>);
  const now = formatTime(open.watermark);
  const proofs = ran.map(
    ({ goal, file, run, facts }): EvidenceInput => ({
      type: "proof",
      project: job.project,
      id: deriveId(RUN_PREFIX, job.id, file.key, open.watermark),
      occurredAt: now,
      goal: file.key,
      goalVersion: file.version,
      branch,
      // Without a commit it would be ordered by its own time, and outrank every later run of an older tip.
      ...(facts ?? { commitTime: formatTime(goal.standing.current?.orderedAt ?? 0) }),
      requestedAt: formatTime(startedAt),
      ...order,
      pinned,
      request,
      links: [job.task.cause],
      ...run,
    }),
  );
  await recordAsRunner(open, [
    ...proofs,
    ...(job.kind === "verification" ? await nextRound(open, job, ran) : []),
  ]);

  for (const { file, run, facts } of ran) {
    if (job.kind !== "proof" || file.severity !== "critical" || run.result !== "failed" || !facts) continue;
    const again = followUp(job, file.version, facts.commit, "confirmation");
    const task = {
      ...again.task,
      order: { commitTime: facts.commitTime, requestedAt: formatTime(startedAt + 1) },
    };
    await enqueue(open.tx, { ...again, task }, open.watermark);
  }
  return null;
}

/** Proofs answer for their goals. What `ewb run` verified has a lineage of its own, which needs a new round. */
async function nextRound(open: Commit, job: RunJob, ran: Ran[]): Promise<EvidenceInput[]> {
  const attempt = await rowAt(open, attempts, job.subject);
  const earlier = attempt?.verifiers.find(({ id }) => id === GOALS_VERIFIER);
  if (!attempt?.report || !earlier || ran.length === 0) return [];
  // Its commit's proofs remember an inherited failure, also after the goal is mended.
  const history = (await loadHistories(open, [attempt.id], ["goal.checked"])).get(attempt.id) ?? [];
  const reasons = new Map(ofType(history, "goal.checked").map(({ body }) => [body.goalId, body.reason]));
  const checked = ran.map(({ goal: { id, standing }, file, run }) => ({
    goal: file,
    run,
    alreadyFailing:
      reasons.get(id) === "already_failing" ||
      (standing.firstFailing !== null &&
        standing.firstFailing.orderedAt < attempt.occurredAt &&
        !attempt.commits.some((commit) => sameCommit(commit, standing.firstFailing?.commit))),
  }));
  const about = {
    project: job.project,
    id: deriveId("round", job.id, open.watermark),
    attempt: attempt.key,
    agent: attempt.report.cohort.agent,
  };
  return [
    goalsVerification(
      { ...about, round: earlier.round + 1, occurredAt: formatTime(open.watermark) },
      checked,
      attempt.report,
    ),
  ];
}

/** A break is laid on an attempt only when its parent is last green, so the commits between are bisected. */
export async function narrowBreak(db: Database, job: Job<"proof">, { path }: Repository): Promise<void> {
  const view = await liveView(db);
  const { definition, standing } = (await rowAt(view, goals, job.subject)) ?? {};
  const [green, failing] = [standing?.lastGreen?.commit, standing?.firstFailing?.commit];
  if (definition?.severity !== "critical" || !green || !failing || job.task.pinned) return;
  const middle = await commitBetween(path, green, failing);
  if (middle)
    await enqueue(db.queries, followUp(job, definition.version, middle, "bisection"), view.watermark);
}

/** Its id lets each commit have one run of each kind. */
function followUp(job: Job<"proof">, version: number, commit: string, kind: string): Job<"proof"> {
  const { repository, goal, pinned } = job.task;
  const id = deriveId("job", job.subject, version, commit, kind, Number(pinned ?? false));
  return { ...job, id, tries: 0, task: { repository, goal, commit, pinned, cause: { kind, ref: commit } } };
}
