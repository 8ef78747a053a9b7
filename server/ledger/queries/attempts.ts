import { type SQL, sql } from "drizzle-orm";
import { proofs } from "@/db/schema/proofs";
import { type Attempt, attempts } from "@/db/schema/verification";
import { ids } from "@/server/contract/ids";
import type { CommitOwner } from "@/server/contract/jobs";
import { among, textArray } from "@/server/ledger/sql";
import { rowsAt, stateRows, type View, validAt } from "@/server/ledger/state";
import { distinct } from "@/server/lib/collections";
import { commitKey } from "@/server/lib/commits";
import { chooseOwners, findMakers, type Maker } from "@/server/rules/attempts/makers";

function findAttemptsNaming(view: View, project: string, commitKeys: string[]): Promise<Attempt[]> {
  if (commitKeys.length === 0) return Promise.resolve([]);
  const query = sql`select * from ${attempts} where commit_keys is not null and commit_keys && ${textArray(commitKeys)}
    and project = ${project} and ${validAt(attempts, view)}`;
  return stateRows(view, attempts, query);
}

export function makersAt(view: View, project: string, keys: string[]): Promise<Maker[]> {
  const proved = (wanted: string[]): SQL => sql`select * from ${proofs}
    where project = ${project} and ${among(proofs.commitKey, wanted)} and not retracted and ${validAt(proofs, view)}`;
  return findMakers(keys, {
    findAttempts: (wanted) => findAttemptsNaming(view, project, wanted),
    findProofs: async (wanted) => (wanted.length > 0 ? stateRows(view, proofs, proved(wanted)) : []),
  });
}

/** Every attempt that has one of these keys. Several agents may have used one. */
export async function findAttemptsByKey(
  view: View,
  project: string,
  keys: string[],
  number = 1,
): Promise<Attempt[]> {
  const found = await rowsAt(
    view,
    attempts,
    keys.map((key) => ids.attempt(project, key, number)),
  );
  if (found.length === 0) return [];
  return [
    ...found,
    ...(await findAttemptsByKey(
      view,
      project,
      found.map(({ key }) => key),
      number + 1,
    )),
  ];
}

export async function findOwners(view: View, project: string, commits: string[]): Promise<CommitOwner[]> {
  return chooseOwners(commits, await findAttemptsNaming(view, project, distinct(commits.map(commitKey))));
}
