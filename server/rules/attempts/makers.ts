// Which attempt made a commit, where several name it.

import type { Proof } from "@/db/schema/proofs";
import type { Attempt } from "@/db/schema/verification";
import type { CommitOwner } from "@/server/contract/jobs";
import { byId, distinct, groupBy, sortBy } from "@/server/lib/collections";
import { commitKey, isShortHash, patchKey, sameCommit } from "@/server/lib/commits";
import { lastCheckRound } from "./checks";

/** An attempt with only the commits that it answers for. A pass of one that is `doubted` earns it nothing. */
export type Maker = Attempt & { doubted: string[] };

/** Both take the keys of commits. */
export type CommitLookups = {
  findAttempts: (keys: string[]) => Promise<Attempt[]>;
  findProofs: (keys: string[]) => Promise<Proof[]>;
};

/** `isOwn` says that no verifier stands behind it. */
type Claim = { attemptId: string; commit: string; seq: number; isOwn: boolean };

/**
 * The attempts that name these commits. The first to name a commit answers for its failures, and so does the first
 * whose claim is not in doubt. Only that one earns its passes, or a green commit could be claimed a hundred times.
 */
export async function findMakers(
  keys: string[],
  { findAttempts, findProofs }: CommitLookups,
): Promise<Maker[]> {
  const named = await findAttempts(keys);
  const asked = new Set(keys);
  const others = distinct(named.flatMap(({ commitKeys }) => commitKeys ?? [])).filter(
    (key) => !asked.has(key),
  );
  const all = byId([...named, ...(await findAttempts(others))]);
  const claims = groupBy(
    sortBy([...all.values()].flatMap(listClaims), ({ seq }) => [seq]),
    ({ commit }) => commitKey(commit),
  );
  const inQuestion = [...claims].filter(([, own]) => own.some(({ isOwn }) => isOwn)).map(([key]) => key);
  const proofs = groupBy(await findProofs(inQuestion), (proof) => proof.commitKey);

  return named.map((attempt) => {
    const ranks = attempt.commits.map((commit) => {
      const isSame = (other: { commit: string | null }): boolean => sameCommit(other.commit, commit);
      const rivals = claims.get(commitKey(commit))?.filter(isSame) ?? [];
      const proved = proofs.get(commitKey(commit))?.filter(isSame) ?? [];
      const earner = rivals.find((claim) => !isInDoubt(claim, rivals, proved));
      return {
        commit,
        earns: earner?.attemptId === attempt.id,
        isFirst: rivals[0]?.attemptId === attempt.id,
      };
    });
    return {
      ...attempt,
      commits: ranks.filter(({ earns, isFirst }) => earns || isFirst).map(({ commit }) => commit),
      doubted: ranks.filter(({ earns, isFirst }) => !earns && isFirst).map(({ commit }) => commit),
    };
  });
}

/**
 * The attempt to which further evidence on each commit or patch belongs. Where two name it, that is the later: a
 * commit that relands earlier work can be an attempt of its own. An agent's own claim counts only if it was the
 * first and no verifier names another attempt, or it could draw others' checks to itself.
 */
export function chooseOwners(commits: string[], named: Attempt[]): CommitOwner[] {
  const attempts = byId(named);
  const all = named.flatMap((attempt) => [...listClaims(attempt), ...listPatchClaims(attempt)]);
  const claims = groupBy(
    sortBy(
      all.filter(({ isOwn, commit }) => !isOwn || !isShortHash(commit)),
      ({ seq }) => [seq],
    ),
    ({ commit }) => commitKey(commit),
  );
  return commits.flatMap((commit) => {
    const rivals = claims.get(commitKey(commit))?.filter((each) => sameCommit(each.commit, commit)) ?? [];
    const claim = rivals.findLast(({ isOwn }) => !isOwn) ?? rivals[0];
    const attempt = claim && attempts.get(claim.attemptId);
    if (!attempt) return [];
    const { key, report, checked } = attempt;
    return {
      commit,
      attempt: key,
      agent: report?.cohort.agent ?? null,
      ownClaim: claim.isOwn,
      round: lastCheckRound(attempt),
      verdict: checked?.verdict ?? null,
    };
  });
}

function listPatchClaims({ id, commitKeys, report, checked }: Attempt): Claim[] {
  const claim = { attemptId: id, seq: report?.seq ?? 0, isOwn: Boolean(report?.byAgent) && !checked };
  return (commitKeys ?? [])
    .filter((key) => key.startsWith(patchKey("")))
    .map((commit) => ({ ...claim, commit }));
}

function listClaims({ id, commits, report }: Attempt): Claim[] {
  const own = new Set(report?.ownClaims);
  return commits.map((commit) => ({
    attemptId: id,
    commit,
    seq: report?.seq ?? 0,
    isOwn: own.has(commit),
  }));
}

/** An agent could name what it has seen pass, what another made, or every short hash that there is. */
function isInDoubt({ isOwn, commit, seq }: Claim, rivals: Claim[], proofs: Proof[]): boolean {
  if (!isOwn) return false;
  return (
    isShortHash(commit) || proofs.some((proof) => proof.seq < seq) || rivals.some((rival) => !rival.isOwn)
  );
}
