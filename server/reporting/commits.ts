import { noSuchProject } from "@/server/access/caller";
import type { CommitLookup, CommitOwner } from "@/server/contract/jobs";
import { findOwners } from "@/server/ledger/queries/attempts";
import type { Snapshot } from "./snapshot";
import { authorizedKeys } from "./snapshot";

/** Lets a reader send evidence to the attempt that a commit already has. */
export async function lookUpCommits(
  snapshot: Snapshot,
  { project, commits }: CommitLookup,
): Promise<CommitOwner[]> {
  // An admin's import makes its project afterwards.
  if (!snapshot.caller.admin && !authorizedKeys(snapshot).includes(project)) throw noSuchProject(project);
  return findOwners(snapshot, project, commits);
}
