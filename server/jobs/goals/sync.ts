import { and, eq, isNull, lte, or, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { type Repository, repositories } from "@/db/schema/jobs";
import { goals } from "@/db/schema/proofs";
import { systemCaller } from "@/server/access/caller";
import { deriveId, ids } from "@/server/contract/ids";
import type { GoalFile } from "@/server/contract/jobs";
import { Problem } from "@/server/contract/problem";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { GoalGap } from "@/server/contract/records/source";
import { prepare } from "@/server/intake/evidence/prepare";
import { receiveIn } from "@/server/intake/evidence/receive";
import { GOALS_FOLDER, goalRecord, isGoalFile } from "@/server/integrations/formats/goal-files";
import { Notes, unreadable } from "@/server/integrations/formats/reading";
import { GitError, git, gitOrNull, resolveCommit, splitList } from "@/server/integrations/git/git";
import { presentTime } from "@/server/ledger/clock";
import { type Commit, commit } from "@/server/ledger/commit";
import { loadEntries } from "@/server/ledger/history";
import { settle } from "@/server/ledger/settle";
import { rowsAt } from "@/server/ledger/state";
import { byId, distinct } from "@/server/lib/collections";
import { formatTime, MINUTE, SECOND } from "@/server/lib/time";
import type { Draft } from "@/server/rules/entry";
import { WORKBENCH } from "@/server/rules/entry";
import { goalsAt } from "@/server/runner/repository";

const RUNNER = systemCaller("Runner");

const CHECK_PERIOD = 5 * SECOND;
const FETCH_PERIOD = MINUTE;

export async function recordAsRunner(open: Commit, records: EvidenceInput[]): Promise<void> {
  await receiveIn(open, prepare(RUNNER, records));
}

/** Reads the goal files of each repository that is due. Marking it first keeps other workers off it. */
export async function syncRepositories(db: Database): Promise<Repository[]> {
  const now = await presentTime(db);
  const period = sql`case when ${repositories.fetch} then ${FETCH_PERIOD}::bigint else ${CHECK_PERIOD}::bigint end`;
  const due = await db.queries
    .update(repositories)
    .set({ checkedAt: now })
    .where(or(isNull(repositories.checkedAt), lte(repositories.checkedAt, sql`${now}::bigint - ${period}`)))
    .returning();
  const synced = [];
  for (const repository of due) synced.push(await syncRepository(db, repository));
  return synced;
}

/** The folder goes in whole or not at all. After a refusal the previous goals stay, and the source says why. */
export async function syncRepository(db: Database, repository: Repository): Promise<Repository> {
  let tip: string | null = null;
  try {
    tip = await findBranchTip(repository);
    const isRead = tip === repository.commit;
    if (isRead && repository.problem) return repository;
    const files = isRead ? repository.goals : await goalsAt(repository.path, tip);
    const gap = await findGap(repository, files);
    if (isRead && gap === repository.gap) return repository;
    return await save(db, repository, { commit: tip, goals: files, problem: null, gap });
  } catch (error) {
    if (!(error instanceof Problem || error instanceof GitError)) throw error;
    const problem = new Notes().text(
      error.message.replace(/^Record \d+: /, `${GOALS_FOLDER}: `),
      "a message",
    );
    if (tip === repository.commit && problem === repository.problem) return repository;
    return save(db, repository, { commit: tip, problem, gap: null });
  }
}

async function findGap({ path, fetch }: Repository, files: GoalFile[]): Promise<GoalGap | null> {
  // A clone that follows a remote is nobody's place of work.
  const listed = fetch
    ? null
    : await gitOrNull(path, "ls-files", "-z", "--others", "--cached", "--", GOALS_FOLDER);
  const onDisk = splitList(listed ?? "").filter(isGoalFile);
  if (files.length === 0) return onDisk.length > 0 ? "goal_uncommitted" : "no_goal";
  const changed = onDisk.length > 0 && (await gitOrNull(path, "status", "--porcelain", "--", ...onDisk));
  return changed ? "goal_uncommitted" : null;
}

async function findBranchTip({ path, branch, fetch }: Repository): Promise<string> {
  const remote = `refs/remotes/origin/${branch}`;
  if (fetch) await git(path, "fetch", "--quiet", "--no-tags", "origin", `+refs/heads/${branch}:${remote}`);
  const tip =
    (!fetch && (await resolveCommit(path, `refs/heads/${branch}`))) || (await resolveCommit(path, remote));
  if (tip) return tip;
  // Fails with git's own reason, if the trouble is the folder.
  await git(path, "rev-parse", "--git-dir");
  throw new GitError(`The repository has no commit on the branch ${branch}.`);
}

function save(
  db: Database,
  known: Repository,
  reading: Pick<Repository, "commit" | "problem" | "gap"> & { goals?: GoalFile[] },
): Promise<Repository> {
  return commit(db, async (open) => {
    const { id, path, branch } = repositories;
    const unchanged = and(eq(id, known.id), eq(path, known.path), eq(branch, known.branch));
    const [before] = await open.tx.select().from(repositories).where(unchanged);
    if (!before) return known;
    if (reading.goals) {
      await recordGoals(open, before, reading.goals);
      await assignGoals(open, before, reading.goals);
    }
    await reportSource(open, before, reading);
    await open.tx.update(repositories).set(reading).where(unchanged);
    return { ...before, ...reading };
  });
}

async function recordGoals(open: Commit, repository: Repository, files: GoalFile[]): Promise<void> {
  const known = await rowsAt(
    open,
    goals,
    files.map(({ key }) => ids.goal(repository.project, key)),
  );
  for (const { key, definition } of known) {
    const version = files.find((file) => file.key === key)?.version ?? 0;
    if (definition && version < definition.version) {
      throw unreadable(
        GOALS_FOLDER,
        `version ${version} of the goal "${key}" is below ${definition.version}, which the workbench has. Raise it.`,
      );
    }
  }
  const records = prepare(
    RUNNER,
    files.map((file) => goalRecord(file, repository, formatTime(open.watermark))),
  );
  const there = byId(
    await loadEntries(
      open.tx,
      records.map(({ entryId }) => entryId),
    ),
  );
  await receiveIn(
    open,
    records.filter(({ entryId }) => !there.has(entryId)),
  );
}

/** A goal whose file is deleted is no longer run, and goes stale in plain sight: only an operator archives it. */
export async function assignGoals(
  open: Commit,
  { project, goals: before }: Repository,
  files: GoalFile[],
): Promise<void> {
  const [had, has] = [before, files].map((each) => new Set(each.map(({ key }) => key))) as [
    Set<string>,
    Set<string>,
  ];
  const drafts = distinct([...had, ...has])
    .filter((key) => had.has(key) !== has.has(key))
    .map(
      (key): Draft => ({
        type: "runner.assigned",
        subject: ids.goal(project, key),
        body: { goal: key, assigned: has.has(key) },
      }),
    );
  if (drafts.length > 0) await settle(open, project, WORKBENCH, drafts);
}

export function sourceName(resource: string): string {
  return new Notes().name(`The goal folder of ${resource}`, "a name");
}

async function reportSource(
  open: Commit,
  { project, resource, ...before }: Repository,
  { problem, gap }: Pick<Repository, "problem" | "gap">,
): Promise<void> {
  if (problem === before.problem && gap === before.gap) return;
  const occurredAt = formatTime(open.watermark);
  await recordAsRunner(open, [
    {
      type: "source",
      project,
      id: deriveId("reading", resource, occurredAt),
      occurredAt,
      name: sourceName(resource),
      state: problem ? "unavailable" : "current",
      notes: problem ? [problem] : [],
      gap,
    },
  ]);
}
