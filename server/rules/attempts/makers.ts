import type { Attempt } from "@/db/schema/verification";
import { byId, distinct, groupBy, sortBy } from "@/server/lib/collections";
import { commitKey, sameCommit } from "@/server/lib/commits";

/**
 * The attempts that name these commits, each left with only the commits that it made.
 * A commit belongs to the first attempt that named it, or one green commit could be claimed a hundred times.
 */
export async function findMakers(
  commitKeys: string[],
  findNaming: (commitKeys: string[]) => Promise<Attempt[]>,
): Promise<Attempt[]> {
  const named = await findNaming(commitKeys);
  const asked = new Set(commitKeys);
  const others = distinct(named.flatMap((attempt) => attempt.commitKeys ?? [])).filter(
    (key) => !asked.has(key),
  );
  const all = byId([...named, ...(await findNaming(others))]);
  const claims = sortBy([...all.values()], (attempt) => [attempt.report?.seq ?? 0]).flatMap((attempt) =>
    attempt.commits.map((commit) => ({ id: attempt.id, commit })),
  );
  const rivals = groupBy(claims, (claim) => commitKey(claim.commit));
  const makerOf = (commit: string): string | undefined =>
    rivals.get(commitKey(commit))?.find((claim) => sameCommit(claim.commit, commit))?.id;
  return named.map((attempt) => ({
    ...attempt,
    commits: attempt.commits.filter((commit) => makerOf(commit) === attempt.id),
  }));
}
