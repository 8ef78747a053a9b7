import type { Cohort } from "@/db/schema/reliability";
import type { Attempt } from "@/db/schema/verification";
import type { Sender } from "@/server/contract/access";
import { type Commit, WORKBENCH } from "@/server/ledger/commit";
import { eraseRedacted } from "@/server/ledger/payloads";
import { makersOf } from "@/server/ledger/queries/attempts";
import { afters, type Change, mergeChanges, type Scope } from "@/server/ledger/state";
import { byId, distinct } from "@/server/lib/collections";
import { foldAttempts } from "@/server/rules/attempts/fold";
import { cohortsOf, cohortsUnder, decideCohorts } from "@/server/rules/autonomy/engine";
import { foldLevels, foldPolicy } from "@/server/rules/autonomy/fold";
import { foldDeliveries } from "@/server/rules/deliveries/stage";
import type { Draft, Entry } from "@/server/rules/entry";
import { foldMissions } from "@/server/rules/missions/fold";
import { checkAttempts, commitsToCheck } from "@/server/rules/proofs/engine";
import { foldProofs, type ProofChanges } from "@/server/rules/proofs/fold";
import { foldReliability } from "@/server/rules/reliability/fold";
import { foldScans } from "@/server/rules/scans/fold";
import { reviewChanges } from "@/server/rules/sentinel/engine";
import { foldFindings } from "@/server/rules/sentinel/fold";
import { foldSources } from "@/server/rules/sources/stage";
import { appendAttempts } from "./evidence/missions";

/**
 * Appends entries, and with them every decision that follows: the one place that runs the domains in order.
 * All of it is one commit, so no snapshot holds a critical failure without its revoke.
 */
export async function settle(
  commit: Commit,
  project: string,
  sender: Sender,
  drafts: Draft[],
): Promise<void> {
  const scope = { ...commit, project };
  const decided = (made: Draft[]): Promise<Entry[]> => commit.append(project, WORKBENCH, made);
  const given = await commit.append(project, sender, drafts);

  await eraseRedacted(scope, given);
  await foldPolicy(scope, given);
  const sources = await foldSources(scope, given);
  const proofs = await foldProofs(scope, given);
  const { standings, ...missions } = await foldMissions(scope, given);
  const reported = await foldAttempts(scope, [
    ...given,
    ...(await appendAttempts(commit, project, standings)),
  ]);
  const checks = await decided(await checkCommits(scope, given, proofs, reported));
  const attempts = mergeChanges(reported, await foldAttempts(scope, checks));
  const { outcomes, cohorts } = await foldReliability(scope, attempts);

  const actedOn = await foldFindings(scope, given);
  const sightings = await reviewChanges(scope, {
    attempts: afters(attempts),
    outcomes: afters(outcomes),
    cohorts: afters(cohorts),
    goals: afters(proofs.goals),
    sources: afters(sources),
    scans: afters(await foldScans(scope, given)),
    deliveries: afters(await foldDeliveries(scope, given)),
    ...missions,
  });
  const findings = mergeChanges(actedOn, await foldFindings(scope, await decided(sightings)));

  await foldLevels(scope, given);
  const affected = given.some(({ type }) => type === "policy.updated")
    ? await cohortsOf(scope)
    : [...afters(cohorts), ...(await cohortsUnder(scope, findings))];
  await foldLevels(scope, await decided(await decideCohorts(scope, affected)));
}

/** Records what time alone has changed, as far as `review` looks. It begins or ends a hold, and never moves a level. */
export async function settleTime(
  commit: Commit,
  project: string,
  some: Cohort[],
  review: (scope: Scope, some: Cohort[]) => Promise<Draft[]>,
): Promise<void> {
  const scope = { ...commit, project };
  const decided = (made: Draft[]): Promise<Entry[]> => commit.append(project, WORKBENCH, made);
  const findings = await foldFindings(scope, await decided(await review(scope, some)));
  const holds = await decideCohorts(
    scope,
    [...some, ...(await cohortsUnder(scope, findings))],
    (before, next) => next.level === before.level && [before.kind, next.kind].includes("hold"),
  );
  await foldLevels(scope, await decided(holds));
}

/** One commit's entries through the folds alone, in the same order, deciding nothing. */
export async function replay(scope: Scope, entries: Entry[]): Promise<void> {
  await foldPolicy(scope, entries);
  await foldSources(scope, entries);
  await foldScans(scope, entries);
  await foldDeliveries(scope, entries);
  await foldProofs(scope, entries);
  await foldMissions(scope, entries);
  await foldReliability(scope, await foldAttempts(scope, entries));
  await foldFindings(scope, entries);
  await foldLevels(scope, entries);
}

/** A proof of a commit verifies the attempt that made it, whichever of the two came first. */
async function checkCommits(
  scope: Scope,
  given: Entry[],
  proofs: ProofChanges,
  reported: Change<Attempt>[],
): Promise<Draft[]> {
  const claimed = reported.filter(
    ({ before, after }) => String(before?.commits ?? "") !== String(after.commits),
  );
  const keys = distinct([
    ...(await commitsToCheck(scope, proofs, given)),
    ...claimed.flatMap(({ before, after }) => [...(before?.commitKeys ?? []), ...(after.commitKeys ?? [])]),
  ]);
  const disowned = afters(claimed).filter(({ commits }) => commits.length === 0);
  const makers = byId([...disowned, ...(await makersOf(scope, scope.project, keys))]);
  return checkAttempts(scope, [...makers.values()]);
}
