import { noSuchProject } from "@/server/access/caller";
import type { CommitLookup } from "@/server/contract/jobs";
import { findAttemptsNaming } from "@/server/ledger/queries/attempts";
import { distinct, groupBy, sortBy } from "@/server/lib/collections";
import { commitKey, isShortHash, sameCommit } from "@/server/lib/commits";
import { authorizedKeys, type Snapshot } from "./snapshot";

/**
 * Lets a reader send evidence to the attempt that a commit already has. Where two name it, the later is
 * given: a commit that relands earlier work can be an attempt of its own. An agent's own claim counts
 * only if it was the first and no verifier names another attempt, or it could draw others' checks to itself.
 */
export async function lookUpCommits(
  snapshot: Snapshot,
  { project, commits }: CommitLookup,
): Promise<{ commit: string; attempt: string; agent: string | null }[]> {
  // An admin's import makes its project afterwards.
  if (!snapshot.caller.admin && !authorizedKeys(snapshot).includes(project)) throw noSuchProject(project);
  const named = await findAttemptsNaming(snapshot, project, distinct(commits.map(commitKey)));
  const claims = named.flatMap(({ key, commits, report }) =>
    commits.map((commit) => ({
      attempt: key,
      agent: report?.cohort.agent ?? null,
      commit,
      seq: report?.seq ?? 0,
      isOwn: Boolean(report?.ownClaims?.includes(commit)),
    })),
  );
  const credible = claims.filter(({ isOwn, commit }) => !isOwn || !isShortHash(commit));
  const byKey = groupBy(
    sortBy(credible, ({ seq }) => [seq]),
    ({ commit }) => commitKey(commit),
  );
  return commits.flatMap((commit) => {
    const rivals = byKey.get(commitKey(commit))?.filter((each) => sameCommit(each.commit, commit)) ?? [];
    const claim = rivals.findLast(({ isOwn }) => !isOwn) ?? rivals[0];
    return claim ? [{ commit, attempt: claim.attempt, agent: claim.agent }] : [];
  });
}
