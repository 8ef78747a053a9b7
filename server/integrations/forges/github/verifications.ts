// Each check that counts is a verifier, and each of its runs a round. So the latest run stands.

import type { AttemptName, CriterionState } from "@/server/contract/records/attempt";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { Notes } from "@/server/integrations/formats/reading";
import { groupBy, sortBy } from "@/server/lib/collections";
import { type Check, type CommitChecks, isWanted, type Wanted } from "./checks";
import { withId } from "./ids";
import type { WorkflowRun } from "./types";
import { workflowFile } from "./workflows";

export type Verified = { verifier: string; round: number; check: Check; required: boolean };

/** A failure is told at once. The checks that pass first must not pass the gate alone, so they wait for the rest. */
export function judgeHead({ checks, runs }: CommitChecks, wanted: Wanted[]): Verified[] {
  const histories = listHistories(checks, wanted).map((history) =>
    history.filter((_, index) => saysSomething(history, index, runs)),
  );
  const latest = histories.flatMap((history) => history.at(-1)?.check ?? []);
  const isOver =
    latest.every(hasEnded) &&
    wanted.every((each) => latest.some((check) => isWanted(each, check)) && !isRunning(each, runs));
  return histories
    .map((history) => history.filter(({ check }) => hasEnded(check)))
    .filter((history) => isOver || history.slice(-1).some(({ check }) => hasFailed(check)))
    .flat()
    .map((each) => ({ ...each, required: !isExcused(each.check, checks) }));
}

/** The queue tests the change once more, on top of others. That is news only if it fails, or passes after that. */
export function judgeQueue(queued: CommitChecks[], wanted: Wanted[]): Verified[] {
  return listHistories(
    queued.flatMap(({ checks }) => checks),
    wanted,
  )
    .filter((history) => history.some(({ check }) => hasFailed(check)))
    .flat()
    .filter(({ check }) => hasFailed(check) || check.conclusion === "success")
    .map((each) => ({ ...each, verifier: `merge-queue/${each.verifier}` }));
}

export function toVerification(
  { verifier, round, check, required }: Verified,
  about: AttemptName & { project: string },
  notes: Notes,
): EvidenceInput {
  const key = notes.name(check.name || "(unnamed)", "a check's name");
  return withId({
    ...about,
    type: "verification" as const,
    occurredAt: check.endedAt ?? check.startedAt ?? "",
    round,
    verifier: { id: notes.name(verifier, "a check's name"), kind: "deterministic" },
    criteria: [{ key, state: toCriterionState(check), required }],
    links: [{ kind: "check", ref: key, url: check.url }],
  });
}

/** The runs of each check, oldest first. They are numbered before any is left out, so that no number ever moves. */
function listHistories(checks: Check[], wanted: Wanted[]): Verified[][] {
  const counted = checks.filter((check) => wanted.some((each) => isWanted(each, check)));
  // A page can repeat a row of the page before.
  const once = new Map(counted.map((check) => [`${check.source} ${check.id}`, check]));
  const byVerifier = groupBy(
    sortBy([...once.values()], ({ id }) => [id]),
    ({ source, name }) => `${source}/${name}`,
  );
  return [...byVerifier].map(([verifier, own]) =>
    own.map((check, index) => ({ verifier, round: index + 1, check, required: true })),
  );
}

/** A run that a newer one cancelled says nothing, and a skip must not wash out what an earlier run said. */
function saysSomething(history: Verified[], index: number, runs: WorkflowRun[]): boolean {
  const { conclusion, suite, workflow } = history[index]?.check ?? {};
  if (conclusion === "skipped")
    return history.slice(0, index).every(({ check }) => check.conclusion === "skipped");
  if (conclusion !== "cancelled" || !workflow) return true;
  return findLatestRun(workflow, runs)?.check_suite_id === suite;
}

/** A job that needs another has no check run until its turn comes. */
function isRunning({ name }: Wanted, runs: WorkflowRun[]): boolean {
  return (findLatestRun(name, runs)?.status ?? "completed") !== "completed";
}

function findLatestRun(workflow: string, runs: WorkflowRun[]): WorkflowRun | undefined {
  const own = runs.filter((run) => workflowFile(run).toLowerCase() === workflow.toLowerCase());
  return sortBy(own, ({ run_started_at, created_at, id }) => [run_started_at ?? created_at, id]).at(-1);
}

/** Most workflows skip a job or two, and GitHub merges over those. It also skips a job because one before it failed. */
function isExcused({ conclusion, suite }: Check, checks: Check[]): boolean {
  if (conclusion !== "skipped") return conclusion === "neutral";
  const beside = sortBy(
    checks.filter((other) => other.suite === suite),
    ({ id }) => [id],
  );
  return ![...new Map(beside.map((other) => [other.name, other])).values()].some(hasFailed);
}

function hasEnded({ conclusion }: Check): boolean {
  return conclusion !== null;
}

function hasFailed({ conclusion }: Check): boolean {
  return conclusion === "failure" || conclusion === "timed_out";
}

function toCriterionState(check: Check): CriterionState {
  if (check.conclusion === "success") return "passed";
  return hasFailed(check) ? "failed" : "inconclusive";
}
