import type { Job, Tasks } from "@/db/schema/jobs";
import type { Goal } from "@/db/schema/proofs";
import { deriveId } from "@/server/contract/ids";
import type { GoalFile } from "@/server/contract/jobs";
import type { EvidenceInput } from "@/server/contract/records/record";
import { enqueue } from "@/server/jobs/queue";
import type { Commit } from "@/server/ledger/commit";
import { formatTime, type Micros, micros } from "@/server/lib/time";
import type { GoalRun } from "@/server/runner/prove";
import type { CommitFacts } from "@/server/runner/repository";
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
  await recordAsRunner(open, proofs);
  for (const { file, run, facts } of ran) {
    if (job.kind !== "proof" || file.severity !== "critical" || run.result !== "failed" || !facts) continue;
    // Its id lets each commit have one, and its order keeps it next to the run that it confirms.
    const id = deriveId(
      "job",
      job.subject,
      file.version,
      facts.commit,
      "confirmation",
      Number(pinned ?? false),
    );
    const first = order ?? { commitTime: facts.commitTime, requestedAt: formatTime(startedAt) };
    const task = {
      repository: job.task.repository,
      goal: file.key,
      commit: facts.commit,
      pinned,
      order: { ...first, requestedAt: formatTime(micros(first.requestedAt) + 1) },
      cause: { kind: "confirmation", ref: facts.commit },
    };
    await enqueue(
      open.tx,
      { id, project: job.project, kind: "proof", subject: job.subject, task },
      open.watermark,
    );
  }
  return null;
}
