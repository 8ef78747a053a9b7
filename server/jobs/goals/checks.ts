import { sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import type { Job, Repository } from "@/db/schema/jobs";
import { goals } from "@/db/schema/proofs";
import { attempts } from "@/db/schema/verification";
import type { CheckOptions } from "@/server/check/check";
import { checkCommits, findOriginsBetween, hadGoal } from "@/server/check/commits";
import { placeScratch } from "@/server/check/place";
import { toVerification } from "@/server/check/record";
import { LIST_LENGTH_MAX } from "@/server/contract/limits";
import type { EvidenceInput } from "@/server/contract/records/record";
import { findGitFolder, git, isAncestor } from "@/server/integrations/git/git";
import { finish, holding, lease } from "@/server/jobs/queue";
import { liveView } from "@/server/ledger/clock";
import type { Commit } from "@/server/ledger/commit";
import { currentRows, rowAt } from "@/server/ledger/state";
import { sameCommit } from "@/server/lib/commits";
import { formatTime, MINUTE } from "@/server/lib/time";
import { lastCheckRound } from "@/server/rules/attempts/checks";
import type { Try } from "@/server/rules/reliability/outcome";
import { isTry } from "@/server/rules/reliability/outcome";
import { Scratch } from "@/server/runner/scratch/clone";
import { goalsFor } from "@/server/runner/verification";
import { findRepository } from "./repositories";
import { recordAsRunner } from "./sync";

const TRIES_MAX = 3;

type Asked = { base?: string; commit: string; round: number; history: boolean };

/** The check of what landed for an attempt, as its verification. None if the repository has no tests to run. */
export async function checkAttempt(
  db: Database,
  { path, project, goals: registered }: Repository,
  { key, report }: Try,
  { base, commit, round, history }: Asked,
  { signal, isOnBranch = true }: { signal: AbortSignal; isOnBranch?: boolean },
): Promise<EvidenceInput[]> {
  const stopped = await currentRows(
    await liveView(db),
    goals,
    sql`project = ${project} and status <> 'enabled'`,
  );
  const options: CheckOptions = {
    keys: [],
    // Only the branch may say what is run here.
    ...(isOnBranch ? { fallback: registered } : { given: registered }),
    applies: (goal) =>
      goalsFor(report.cohort.capability, [goal]).length > 0 && !stopped.some((each) => each.key === goal.key),
    // A person who asks again wants new runs.
    useCache: round === 1,
    onProgress: () => {},
  };
  const place = { ...placeScratch(path, await findGitFolder(path), "runner"), signal };
  const described = await Scratch.use(place, (scratch) => checkCommits(scratch, base, commit, options));
  if (!hadGoal(described)) return [];
  const about = { project, attempt: key, agent: report.cohort.agent, round, history, confirms: isOnBranch };
  return [toVerification(described, about, await findOriginsBetween(path, base, commit))];
}

/** For "Verify again": from before the attempt's commits, up to this one. */
export async function checkAgain(
  db: Database,
  repository: Repository,
  attempt: Try,
  commit: string,
  signal: AbortSignal,
): Promise<EvidenceInput[]> {
  const { path, commit: tip } = repository;
  const line = (
    await git(path, "rev-list", "--first-parent", `--max-count=${LIST_LENGTH_MAX + 2}`, commit)
  ).split("\n");
  const base = line.find(
    (each) => each === attempt.checked?.base || !attempt.commits.some((own) => sameCommit(own, each)),
  );
  if (!base) return [];
  const isOnBranch = tip !== null && (await isAncestor(path, commit, tip));
  const asked = {
    base,
    commit,
    round: lastCheckRound(attempt) + 1,
    history: attempt.checked?.history ?? false,
  };
  return checkAttempt(db, repository, attempt, asked, { signal, isOnBranch });
}

/** Runs the next check of a change that has landed, if there is one. One that is cut short goes back in the queue. */
export async function checkNext(db: Database, stopping?: AbortSignal): Promise<boolean> {
  const job = await lease(db, ["check"]);
  if (!job) return false;
  await holding(db, job, stopping, async (signal) => {
    const repository = await findRepository(db.queries, job.task.repository);
    const attempt = await rowAt(await liveView(db), attempts, job.subject);
    try {
      const isWanted = repository && isTry(attempt) && !attempt.retracted;
      const records = isWanted ? await checkAttempt(db, repository, attempt, job.task, { signal }) : [];
      await finish(db, job, async (open) => {
        // Meanwhile it may have given way to a first-hand report.
        if (!(await rowAt(open, attempts, job.subject))?.retracted)
          await recordAsRunner(open, records.map(stampedBy(open)));
        return null;
      });
    } catch (error) {
      if (!signal.aborted) console.error(error);
      await retryCheck(db, job, signal.aborted);
    }
  });
  return true;
}

/** After the last try the change stays unchecked, which Attention says. */
export function retryCheck(db: Database, job: Job<"check">, wasStopped = false): Promise<void> {
  return finish(db, job, async ({ watermark }) =>
    wasStopped ? watermark : job.tries < TRIES_MAX ? watermark + MINUTE : null,
  );
}

/** The runner's records bear the ledger's time. */
export function stampedBy({ watermark }: Commit): (record: EvidenceInput) => EvidenceInput {
  return (record) => ({ ...record, occurredAt: formatTime(watermark) });
}
