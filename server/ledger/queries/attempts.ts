import { sql } from "drizzle-orm";
import { type Attempt, attempts } from "@/db/schema/verification";
import { textArray } from "@/server/ledger/sql";
import { stateRows, type View, validAt } from "@/server/ledger/state";
import { byId, distinct, groupBy, sortBy } from "@/server/lib/collections";
import { commitKey, sameCommit } from "@/server/lib/commits";

export function attemptsNaming(view: View, project: string, commitKeys: string[]): Promise<Attempt[]> {
  if (commitKeys.length === 0) return Promise.resolve([]);
  const query = sql`select * from ${attempts} where commit_keys is not null and commit_keys && ${textArray(commitKeys)}
    and project = ${project} and ${validAt(attempts, view)}`;
  return stateRows(view, attempts, query);
}

/**
 * The attempts that name these commits, each left with only the commits that it made.
 * A commit belongs to the first attempt that named it, or one green commit could be claimed a hundred times.
 */
export async function makersOf(view: View, project: string, commitKeys: string[]): Promise<Attempt[]> {
  const named = await attemptsNaming(view, project, commitKeys);
  const asked = new Set(commitKeys);
  const others = distinct(named.flatMap((attempt) => attempt.commitKeys ?? [])).filter(
    (key) => !asked.has(key),
  );
  const all = byId([...named, ...(await attemptsNaming(view, project, others))]);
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
