import type { Database } from "@/db/database";
import type { Job, Repository } from "@/db/schema/jobs";
import { type Goal, goals } from "@/db/schema/proofs";
import { attempts } from "@/db/schema/verification";
import { ids } from "@/server/contract/ids";
import type { EvidenceInput } from "@/server/contract/records/record";
import { Notes } from "@/server/integrations/formats/reading";
import { isAncestor, isDropped, resolveHash } from "@/server/integrations/git/git";
import { killRun } from "@/server/integrations/process/process";
import { abandoned, finish, holding, lease } from "@/server/jobs/queue";
import { liveView } from "@/server/ledger/clock";
import { hasEverRun } from "@/server/ledger/queries/proofs";
import { rowAt, rowsAt } from "@/server/ledger/state";
import { formatTime, micros } from "@/server/lib/time";
import { isTry } from "@/server/rules/reliability/outcome";
import type { GoalRun } from "@/server/runner/prove";
import { type CommitFacts, commitFacts } from "@/server/runner/repository";
import { proveCommit, removeTemporaryClone } from "@/server/runner/scratch/temporary";
import { goalsFor } from "@/server/runner/verification";
import { narrowBreaks } from "./bisect";
import { checkAgain, checkNext, retryCheck, stampedBy } from "./checks";
import { findRepository } from "./repositories";
import { type Ran, RUN_PREFIX, type RunJob, recordRuns } from "./results";
import { recordAsRunner, syncRepository } from "./sync";

const KINDS = ["proof", "verification"] as const;

type Planned = Pick<Ran, "goal" | "file">;

/** Runs the next job, if there is one. One at a time, since the tests of two may want the same port. */
export async function runNext(db: Database, stopping?: AbortSignal): Promise<boolean> {
  const job = await lease(db, [...KINDS]);
  if (!job) return checkNext(db, stopping);
  await holding(db, job, stopping, async (signal) => {
    const known = await findRepository(db.queries, job.task.repository);
    const repository = known && (await syncRepository(db, known));
    const { watermark: startedAt } = await liveView(db);
    const ran: Ran[] = [];
    for (const planned of await planRuns(db, job, repository)) {
      if (repository) ran.push({ ...planned, ...(await runAtCommit(db, job, repository, planned, signal)) });
    }
    const checks =
      repository && job.kind === "verification" ? await reverify(db, job, repository, signal) : [];
    await finish(db, job, async (open) => {
      await recordAsRunner(open, checks.map(stampedBy(open)));
      return recordRuns(open, job, repository?.branch, ran, startedAt);
    });
    if (repository && job.kind === "proof") await narrowBreaks(db, repository);
  });
  return true;
}

/** If the check cannot be made, the goals' own runs still answer the request. */
async function reverify(
  db: Database,
  job: Job<"verification">,
  repository: Repository,
  signal: AbortSignal,
): Promise<EvidenceInput[]> {
  const attempt = await rowAt(await liveView(db), attempts, job.subject);
  if (!isTry(attempt) || signal.aborted) return [];
  return checkAgain(db, repository, attempt, job.task.commit, signal).catch((error) => {
    if (!signal.aborted) console.error(error);
    return [];
  });
}

/** A dead worker's job ends as a runner failure. What it left on this machine is cleared away. */
export async function failAbandoned(db: Database): Promise<void> {
  for (const job of await abandoned(db, ["check", "probe"])) await retryCheck(db, job);
  for (const job of await abandoned(db, [...KINDS])) {
    await killRun(job.id);
    await removeTemporaryClone(job.id);
    const repository = await findRepository(db.queries, job.task.repository);
    const run: GoalRun = {
      result: "runner_failure",
      detail: "Its worker stopped answering, and the lease was lost.",
    };
    const commit = repository && (await chooseCommit(job, repository));
    const facts = commit ? await commitFacts(repository.path, commit).catch(() => undefined) : undefined;
    const ran = (await planRuns(db, job, repository)).map((planned) => ({ ...planned, run, facts }));
    await finish(db, job, (open) => recordRuns(open, job, repository?.branch, ran, open.watermark));
  }
}

/** The job's goals that are still enabled, as the registered branch defines them now. */
async function planRuns(db: Database, job: RunJob, repository: Repository | undefined): Promise<Planned[]> {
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

async function chooseCommit({ task }: RunJob, { path, commit: tip }: Repository): Promise<string | null> {
  return task.commit ? resolveHash(path, task.commit) : tip;
}

async function runAtCommit(
  db: Database,
  job: RunJob,
  repository: Repository,
  { goal, file }: Planned,
  signal: AbortSignal,
): Promise<Pick<Ran, "run" | "facts">> {
  const commit = await chooseCommit(job, repository);
  if (!commit) {
    const detail = job.task.commit
      ? `The repository has no commit with the hash ${job.task.commit}.`
      : repository.problem;
    return { run: { result: "blocked", detail } };
  }
  let facts: CommitFacts | undefined;
  try {
    facts = await loadCommitFacts(job, repository, goal, commit);
    const place = { root: repository.path, run: job.id, signal };
    return { facts, run: await proveCommit(file, commit, place, await hasEverRun(await liveView(db), goal)) };
  } catch (error) {
    return {
      facts,
      run: { result: "runner_failure", detail: new Notes().text((error as Error).message, "a message") },
    };
  }
}

/**
 * Proofs are ordered by commit time, but a tip can be older than the one before: after a reset, or by a
 * false date. It must still take over from the runner's last proof, and from any proof of an ancestor
 * or of a commit that was dropped.
 */
async function loadCommitFacts(
  job: RunJob,
  { path }: Repository,
  { standing: { current } }: Goal,
  commit: string,
): Promise<CommitFacts> {
  const facts = await commitFacts(path, commit);
  if (job.task.commit || !current || micros(facts.commitTime) >= current.orderedAt) return facts;
  const follows =
    current.key.startsWith(`${RUN_PREFIX}_`) ||
    (await isAncestor(path, current.commit ?? "", commit)) ||
    (await isDropped(path, current.commit ?? ""));
  return follows ? { ...facts, commitTime: formatTime(current.orderedAt) } : facts;
}
