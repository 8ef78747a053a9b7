import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import type { Job, Repository } from "@/db/schema/jobs";
import { goals } from "@/db/schema/proofs";
import { attempts } from "@/db/schema/verification";
import type { CheckOptions } from "@/server/check/check";
import { rangeBetween } from "@/server/check/check";
import { checkCommits, findOriginsBetween, hadGoal } from "@/server/check/commits";
import { placeScratch } from "@/server/check/place";
import type { Described } from "@/server/check/record";
import { toVerification } from "@/server/check/record";
import { LIST_LENGTH_MAX } from "@/server/contract/limits";
import type { AttemptName } from "@/server/contract/records/attempt";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { CheckVerdict } from "@/server/contract/verdicts";
import { findGitFolder, git, isAncestor } from "@/server/integrations/git/git";
import { finish, holding, lease } from "@/server/jobs/queue";
import { liveView } from "@/server/ledger/clock";
import type { Commit } from "@/server/ledger/commit";
import { currentRows, rowAt } from "@/server/ledger/state";
import { distinct } from "@/server/lib/collections";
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
const PROBE_SECONDS = 120;
const WORTH_PROBING: CheckVerdict[] = ["proven", "unbroken", "needs_review"];

type Asked = { base?: string; commit: string; round: number; history: boolean };

/** The check of what landed for an attempt, as its verification. None if the repository has no tests to run. */
async function checkAttempt(
  db: Database,
  repository: Repository,
  attempt: Try,
  { base, commit, round, history }: Asked,
  { signal, isOnBranch = true }: { signal: AbortSignal; isOnBranch?: boolean },
): Promise<EvidenceInput[]> {
  const { path, project, goals: registered } = repository;
  // Only the branch may say what is run here. A person who asks again wants new runs.
  const options = { given: isOnBranch ? undefined : registered, useCache: round === 1 };
  const described = await examine(db, repository, attempt, { base, commit, signal }, options);
  if (!hadGoal(described)) return [];
  const about = { ...nameAttempt(project, attempt), round, history, confirms: isOnBranch };
  return [toVerification(described, about, await findOriginsBetween(path, base, commit))];
}

/** The check's own runs come from the cache. Nothing is learnt from a change that is broken or that cannot be run. */
async function probeAttempt(
  db: Database,
  repository: Repository,
  attempt: Try,
  { base, commit }: Job<"probe">["task"],
  signal: AbortSignal,
): Promise<EvidenceInput[]> {
  const { checked } = attempt;
  if (!checked || !WORTH_PROBING.includes(checked.verdict) || checked.base !== base) return [];
  const { tree } = await rangeBetween(repository.path, base, commit);
  if (tree !== checked.tree) return [];
  const options = { useCache: true, probeSeconds: PROBE_SECONDS };
  const { probing } = (await examine(db, repository, attempt, { base, commit, signal }, options)).check;
  if (!probing?.hunks.length) return [];
  const about = { ...nameAttempt(repository.project, attempt), occurredAt: new Date().toISOString() };
  return [{ type: "probe", id: `probe-${randomUUID()}`, ...about, base, tree, ...probing }];
}

async function examine(
  db: Database,
  { path, project, fetch, goals: registered }: Repository,
  { report }: Try,
  { base, commit, signal }: { base?: string; commit: string; signal: AbortSignal },
  own: Pick<CheckOptions, "given" | "useCache" | "probeSeconds">,
): Promise<Described> {
  const stopped = await currentRows(
    await liveView(db),
    goals,
    sql`project = ${project} and status <> 'enabled'`,
  );
  // The check says so itself if one is missing.
  for (const ref of fetch ? distinct(registered.map(({ heldOut }) => heldOut)) : [])
    await git(path, "fetch", "--quiet", "--no-tags", "origin", `+${ref}:refs/remotes/origin/${ref}`).catch(
      () => {},
    );
  const options: CheckOptions = {
    ...own,
    keys: [],
    fallback: registered,
    applies: (goal) =>
      goalsFor(report.cohort.capability, [goal]).length > 0 && !stopped.some((each) => each.key === goal.key),
    needsHeldOut: true,
    onProgress: () => {},
  };
  const place = { ...placeScratch(path, await findGitFolder(path), "runner"), signal };
  return Scratch.use(place, (scratch) => checkCommits(scratch, base, commit, options));
}

function nameAttempt(project: string, { key, report }: Try): AttemptName & { project: string } {
  return { project, attempt: key, agent: report.cohort.agent };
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

/** Runs the next check of a change that has landed, or a probe once no check waits. One that is cut short goes back in the queue. */
export async function checkNext(db: Database, stopping?: AbortSignal): Promise<boolean> {
  const job = (await lease(db, ["check"])) ?? (await lease(db, ["probe"]));
  if (!job) return false;
  await holding(db, job, stopping, async (signal) => {
    const repository = await findRepository(db.queries, job.task.repository);
    const attempt = await rowAt(await liveView(db), attempts, job.subject);
    try {
      const isWanted = repository && isTry(attempt) && !attempt.retracted;
      const records = !isWanted
        ? []
        : job.kind === "probe"
          ? await probeAttempt(db, repository, attempt, job.task, signal)
          : await checkAttempt(db, repository, attempt, job.task, { signal });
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
export function retryCheck(db: Database, job: Job<"check" | "probe">, wasStopped = false): Promise<void> {
  return finish(db, job, async ({ watermark }) =>
    wasStopped ? watermark : job.tries < TRIES_MAX ? watermark + MINUTE : null,
  );
}

/** The runner's records bear the ledger's time. */
export function stampedBy({ watermark }: Commit): (record: EvidenceInput) => EvidenceInput {
  return (record) => ({ ...record, occurredAt: formatTime(watermark) });
}
