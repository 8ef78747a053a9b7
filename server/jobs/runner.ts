import type { Database } from "@/db/database";
import type { Job, Repository } from "@/db/schema/jobs";
import { type Goal, goals } from "@/db/schema/proofs";
import { attempts } from "@/db/schema/verification";
import { sameCommit } from "@/server/evidence/commits";
import { idOf, ids } from "@/server/evidence/ids";
import type { GoalFile } from "@/server/evidence/jobs";
import type { EvidenceInput } from "@/server/evidence/record";
import { formatTime, type Micros } from "@/server/evidence/time";
import type { Commit } from "@/server/ledger/commit";
import { rowAt, rowsAt } from "@/server/ledger/state";
import { resolveHash } from "@/server/runner/git";
import { killRun } from "@/server/runner/process";
import { type GoalRun, runGoal } from "@/server/runner/prove";
import {
  type CommitFacts,
  commitBetween,
  commitFacts,
  inWorkTree,
  removeWorkTree,
} from "@/server/runner/repository";
import { GOALS_VERIFIER, goalsFor, goalsVerification } from "@/server/runner/verification";
import { Notes } from "@/server/sources/reading";
import { recordAsRunner, syncRepository } from "./goal-sync";
import { abandoned, enqueue, finish, holding, lease } from "./queue";
import { findRepository } from "./repositories";
import { liveView } from "./schedule";

const KINDS = ["proof", "verification"] as const;
type RunJob = Job<(typeof KINDS)[number]>;

type Planned = { goal: Goal; file: GoalFile };
type Ran = Planned & { run: GoalRun; facts?: CommitFacts };

/** Runs the next job, if there is one. */
export async function runNext(db: Database, stopping?: AbortSignal): Promise<boolean> {
  const job = await lease(db, [...KINDS]);
  if (!job) return false;
  await holding(db, job, stopping, async (signal) => {
    const known = await findRepository(db.queries, job.task.repository);
    const repository = known && (await syncRepository(db, known));
    const { watermark: startedAt } = await liveView(db);
    const ran: Ran[] = [];
    for (const planned of await planOf(db, job, repository)) {
      ran.push({ ...planned, ...(await runAtCommit(job, repository as Repository, planned.file, signal)) });
    }
    await finish(db, job, (open) => record(open, job, repository, ran, startedAt));
    if (repository && job.kind === "proof") await narrowBreak(db, job, repository);
  });
  return true;
}

/** A dead worker's job ends as a runner failure. What it left on this machine is cleared away. */
export async function failAbandoned(db: Database): Promise<void> {
  for (const job of await abandoned(db, [...KINDS])) {
    await killRun(job.id);
    await removeWorkTree(job.id);
    const repository = await findRepository(db.queries, job.task.repository);
    const run: GoalRun = {
      result: "runner_failure",
      detail: "Its worker stopped answering, and the lease was lost.",
    };
    const commit = repository && (await commitOf(job, repository));
    const facts = commit ? await commitFacts(repository.path, commit).catch(() => undefined) : undefined;
    const ran = (await planOf(db, job, repository)).map((planned) => ({ ...planned, run, facts }));
    await finish(db, job, (open) => record(open, job, repository, ran, open.watermark));
  }
}

/** The job's goals that are still enabled, as the registered branch defines them now. */
async function planOf(db: Database, job: RunJob, repository: Repository | undefined): Promise<Planned[]> {
  const view = await liveView(db);
  const all = repository?.goals ?? [];
  const files =
    job.kind === "proof"
      ? all.filter(({ key }) => key === job.task.goal)
      : goalsFor((await rowAt(view, attempts, job.subject))?.report?.cohort.capability ?? "", all);
  const rows = await rowsAt(
    view,
    goals,
    files.map(({ key }) => ids.goal(job.project, key)),
  );
  return files.flatMap((file) =>
    rows
      .filter(({ key, status }) => key === file.key && status === "enabled")
      .map((goal) => ({ goal, file })),
  );
}

async function commitOf({ task }: RunJob, { path, commit: tip }: Repository): Promise<string | null> {
  return task.commit ? resolveHash(path, task.commit) : tip;
}

async function runAtCommit(
  job: RunJob,
  repository: Repository,
  file: GoalFile,
  signal: AbortSignal,
): Promise<Pick<Ran, "run" | "facts">> {
  const commit = await commitOf(job, repository);
  if (!commit) {
    const detail = job.task.commit
      ? `The repository has no commit with the hash ${job.task.commit}.`
      : repository.problem;
    return { run: { result: "blocked", detail } };
  }
  let facts: CommitFacts | undefined;
  try {
    facts = await commitFacts(repository.path, commit);
    const place = { folder: repository.path, commit, run: job.id };
    return { facts, run: await inWorkTree(place, (cwd) => runGoal(file, { cwd, run: job.id, signal })) };
  } catch (error) {
    return {
      facts,
      run: { result: "runner_failure", detail: new Notes().text((error as Error).message, "a message") },
    };
  }
}

async function record(
  open: Commit,
  job: RunJob,
  repository: Repository | undefined,
  ran: Ran[],
  startedAt: Micros,
): Promise<null> {
  const { project, task } = job;
  const asked = job.kind === "proof" ? job.task : { pinned: true, request: undefined };
  const proofs = ran.map(
    ({ goal, file, run, facts }): EvidenceInput => ({
      type: "proof",
      project,
      id: idOf("run", job.id, file.key, open.watermark),
      occurredAt: formatTime(open.watermark),
      goal: file.key,
      goalVersion: file.version,
      branch: repository?.branch,
      // Without a commit it would be ordered by its own time, and outrank every later run of an older tip.
      ...(facts ?? { commitTime: formatTime(goal.standing.current?.orderedAt ?? 0) }),
      requestedAt: formatTime(startedAt),
      pinned: asked.pinned,
      request: asked.request,
      links: [task.cause],
      ...run,
    }),
  );
  await recordAsRunner(open, [
    ...proofs,
    ...(job.kind === "verification" ? await nextRound(open, job, ran) : []),
  ]);

  const [{ file, run, facts } = {} as Partial<Ran>] = ran;
  if (job.kind === "proof" && file?.severity === "critical" && run?.result === "failed" && facts) {
    await enqueue(open.tx, followUp(job, file.version, facts.commit, "confirmation"), open.watermark);
  }
  return null;
}

/** Proofs answer for their goals. What `ewb run` verified has a lineage of its own, which needs a new round. */
async function nextRound(open: Commit, job: RunJob, ran: Ran[]): Promise<EvidenceInput[]> {
  const attempt = await rowAt(open, attempts, job.subject);
  const earlier = attempt?.verifiers.find(({ id }) => id === GOALS_VERIFIER);
  if (!attempt?.report || !earlier || ran.length === 0) return [];
  const checked = ran.map(({ goal: { standing }, file, run }) => ({
    goal: file,
    run,
    alreadyFailing:
      standing.firstFailing !== null &&
      standing.firstFailing.orderedAt < attempt.occurredAt &&
      !attempt.commits.some((commit) => sameCommit(commit, standing.firstFailing?.commit)),
  }));
  const about = { project: job.project, id: idOf("round", job.id, open.watermark), attempt: attempt.key };
  return [
    goalsVerification(
      { ...about, round: earlier.round + 1, occurredAt: formatTime(open.watermark) },
      checked,
      attempt.report.changedFiles,
    ),
  ];
}

/** A break is laid on an attempt only when its parent is last green, so the commits between are bisected. */
async function narrowBreak(db: Database, job: Job<"proof">, { path }: Repository): Promise<void> {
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
  const id = idOf("job", job.subject, version, commit, kind, Number(pinned ?? false));
  return { ...job, id, tries: 0, task: { repository, goal, commit, pinned, cause: { kind, ref: commit } } };
}
