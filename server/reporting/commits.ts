import { noSuchProject } from "@/server/access/caller";
import type { CommitLookup } from "@/server/contract/jobs";
import { attemptsNaming } from "@/server/ledger/queries/attempts";
import { distinct, groupBy, sortBy } from "@/server/lib/collections";
import { commitKey, sameCommit } from "@/server/lib/commits";
import { authorizedKeys, type Snapshot } from "./snapshot";

/**
 * Lets a reader send evidence to the attempt that a commit already has. Where two name it, the later is
 * given: a commit that relands earlier work can be an attempt of its own.
 */
export async function attemptsOfCommits(
  snapshot: Snapshot,
  { project, commits }: CommitLookup,
): Promise<{ commit: string; attempt: string }[]> {
  // An admin's import makes its project afterwards.
  if (!snapshot.caller.admin && !authorizedKeys(snapshot).includes(project)) throw noSuchProject(project);
  const named = await attemptsNaming(snapshot, project, distinct(commits.map(commitKey)));
  const claims = sortBy(named, ({ report }) => [report?.seq ?? 0]).flatMap(({ key, commits }) =>
    commits.map((commit) => ({ attempt: key, commit })),
  );
  const byKey = groupBy(claims, ({ commit }) => commitKey(commit));
  return commits.flatMap((commit) => {
    const claim = byKey.get(commitKey(commit))?.findLast((each) => sameCommit(each.commit, commit));
    return claim ? [{ commit, attempt: claim.attempt }] : [];
  });
}
