// A proof of a commit verifies the attempt that made it, whichever of the two came first.

import type { Proof } from "@/db/schema/proofs";
import type { Attempt } from "@/db/schema/verification";
import { byId, distinct, groupBy, sortBy } from "@/server/lib/collections";
import { commitKey, sameCommit } from "@/server/lib/commits";
import { inSlices } from "@/server/lib/pace";
import { checkDigest, type Draft, type Entry, type GoalCheck, ofType } from "@/server/rules/entry";
import { judgeAttempt, type ProofsVerdict, type Run } from "@/server/rules/proofs/check";
import { listDefinitions } from "@/server/rules/proofs/definition";
import { proofOrder } from "@/server/rules/proofs/proof";
import type { Step } from "@/server/rules/step";
import type { Change, Store } from "@/server/rules/store";
import { findMakers, type Maker } from "./makers";

const WITHDRAWN: Omit<ProofsVerdict, "title"> = {
  commit: null,
  state: null,
  reason: "proof_withdrawn",
  criticalBreak: false,
  evidence: [],
};

export async function decideGoalChecks(step: Step): Promise<Draft[]> {
  const { store, project } = step;
  const claimsOf = (attempt?: Attempt): string =>
    `${attempt?.commits ?? ""} ${attempt?.report?.ownClaims ?? ""}`;
  const claimed = step
    .changed("attempts")
    .filter(({ before, after }) => claimsOf(before) !== claimsOf(after));
  const keysOf = ({ before, after }: Change<Attempt>): string[] => [
    ...(before?.commitKeys ?? []),
    ...(after.commitKeys ?? []),
  ];
  // Most commits have no proof, and no goal has anything to say of those, or to take back.
  const proved = await inSlices(claimed.map(keysOf), (some) => findProofs(store, some));
  const keys = distinct([
    ...(await findAffectedCommits(step)),
    ...proved.map(({ commitKey }) => commitKey),
    ...claimed.filter(({ after }) => Object.keys(after.checks).length > 0).flatMap(keysOf),
  ]);
  const disowned = claimed.flatMap(({ after }) =>
    after.commits.length === 0 ? [{ ...after, doubted: [] }] : [],
  );
  const makers = await findMakers(keys, {
    findAttempts: (commitKeys) => store.find("attempts", { commitKeys, project }),
    findProofs: (wanted) => findProofs(store, wanted),
  });
  return checkAttempts(store, [...byId<Maker>([...disowned, ...makers]).values()]);
}

function findProofs(store: Store, keys: string[]): Promise<Proof[]> {
  return store.find("proofs", { commitKey: keys, project: store.project, retracted: false });
}

/**
 * The commits that a goal may now judge differently: those proved, those that waited
 * for their goal, and later failures, which a late proof can excuse or confirm.
 */
async function findAffectedCommits(step: Step): Promise<string[]> {
  const changed = step.changedRows("proofs");
  const waiting: Proof[][] = [];
  for (const [goalVersion, own] of groupBy(ofType(step.entries, "goal"), ({ body }) => body.version))
    waiting.push(await step.store.find("proofs", { goalId: own.map(({ subject }) => subject), goalVersion }));
  const earliest = new Map(
    sortBy(changed, ({ orderedAt }) => [-orderedAt]).map((proof) => [proof.goalId, proof.orderedAt]),
  );
  const failures = await step.store.find("proofs", {
    goalId: [...earliest.keys()],
    orderedAt: { from: Math.min(...earliest.values()) },
    result: "failed",
  });
  const later = failures.filter(({ goalId, orderedAt }) => orderedAt >= (earliest.get(goalId) ?? 0));
  return distinct([...changed, ...waiting.flat(), ...later].map((proof) => proof.commitKey));
}

/** An entry for each goal that now says something new about one of these attempts. */
async function checkAttempts(store: Store, makers: Maker[]): Promise<Draft<"goal.checked">[]> {
  const keys = distinct(makers.flatMap((attempt) => attempt.commits.map(commitKey)));
  const proved = await findProofs(store, keys);
  const goalIds = distinct([
    ...proved.map((proof) => proof.goalId),
    ...makers.flatMap(({ checks }) => Object.keys(checks)),
  ]);
  const histories = await store.loadHistories(goalIds, ["goal", "evidence.retracted"]);
  const runs = groupBy(await loadRuns(store, proved, histories), ({ proof }) => proof.commitKey);

  return makers.flatMap((attempt) => {
    const own = distinct(
      attempt.commits.flatMap((commit) =>
        (runs.get(commitKey(commit)) ?? []).filter(({ proof }) => sameCommit(proof.commit, commit)),
      ),
    );
    const byGoal = groupBy(
      sortBy(own, ({ proof }) => proofOrder(proof)),
      ({ proof }) => proof.goalId,
    );
    return distinct([...byGoal.keys(), ...Object.keys(attempt.checks)])
      .sort()
      .flatMap((goalId) => {
        const goalRuns = byGoal.get(goalId) ?? [];
        const goal = ofType(histories.get(goalId) ?? [], "goal")[0]?.body.key ?? goalId;
        const verdict = judgeAttempt(goalRuns, attempt.report ?? {}, attempt.doubted) ?? {
          ...WITHDRAWN,
          title: goal,
        };
        const body: GoalCheck = { goalId, goal, ...verdict };
        const answers = goalRuns.some(
          ({ proof }) => proof.occurredAt > (attempt.requestedAt ?? Number.POSITIVE_INFINITY),
        );
        return answers || checkDigest(body) !== attempt.checks[goalId]
          ? [{ type: "goal.checked" as const, subject: attempt.id, body }]
          : [];
      });
  });
}

/** Each proof with the goal version that it ran. One whose version has not arrived waits. */
async function loadRuns(store: Store, proved: Proof[], histories: Map<string, Entry[]>): Promise<Run[]> {
  const versions = new Map([...histories].map(([goalId, history]) => [goalId, listDefinitions(history)]));
  const runs = sortBy(proved, proofOrder).flatMap((proof) => {
    const definition = versions.get(proof.goalId)?.find(({ version }) => version === proof.goalVersion);
    return definition ? [{ proof, definition }] : [];
  });
  const failures = groupBy(
    runs.filter(({ proof }) => proof.result === "failed"),
    ({ proof }) => `${proof.goalId}/${proof.commitKey}`,
  );
  // Of any version: a new version of a failing goal does not make the next commit the culprit.
  const before = await store.findDecidedBefore(
    [...failures.values()]
      .flatMap((own) => own.slice(0, 1))
      .map(({ proof, definition }) => ({ proof, branch: definition.branch })),
  );
  return runs.map((run) => ({ ...run, before: before.get(run.proof.id) }));
}
