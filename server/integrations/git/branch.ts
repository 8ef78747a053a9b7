// Reads a branch's history against what the workbench knows, for an import and for the runner alike.

import { patchKey } from "@/server/lib/commits";
import type { History, HistoryContext, Owner } from "./history";
import { findAgent, isCredible, readHistory } from "./history";
import type { Landed } from "./log";
import { listCommits } from "./log";
import type { OwnAgents } from "./markers";
import { findPatchIds } from "./patches";

// Work is squashed or rebased soon after it is known, and each patch has to be printed whole.
const PATCHED_MAX = 100;

/** By commit, or by the key of a patch, the attempt that made it. */
export type LookUp = (keys: string[]) => Promise<Map<string, Owner>>;

export async function readBranch(
  root: string,
  changes: Landed[],
  lookUp: LookUp,
  context: Omit<HistoryContext, "owners">,
): Promise<History> {
  const owners = await lookUp(changes.flatMap(listCommits).map(({ hash }) => hash));
  const unowned = changes
    .slice(-PATCHED_MAX)
    .filter(
      (change) =>
        (context.isWanted?.(change) ?? true) && !listCommits(change).some(({ hash }) => owners.has(hash)),
    );
  const patches = await findPatchIds(
    root,
    unowned.flatMap(({ parent, hash }) => (parent ? { base: parent, head: hash } : [])),
  );
  for (const [key, owner] of await lookUp([...patches.values()].map(patchKey))) owners.set(key, owner);
  return readHistory(
    changes.map((change) => ({ ...change, patch: patches.get(change.hash) })),
    { ...context, owners },
  );
}

/** The changes that one attempt made in a row, which are checked as one. */
export type Stretch = { owner: Owner; base: string | undefined; head: string };

export function listStretches(changes: Landed[], { makers }: History, agents: OwnAgents): Stretch[] {
  const stretches: Stretch[] = [];
  for (const change of changes) {
    const [owner, last] = [makers.get(change.hash), stretches.at(-1)];
    if (!owner || !isCredible(owner, findAgent(change, agents)?.agent)) continue;
    const goesOn =
      last &&
      last.head === change.parent &&
      last.owner.attempt === owner.attempt &&
      last.owner.agent === owner.agent;
    if (goesOn) last.head = change.hash;
    else stretches.push({ owner, base: change.parent, head: change.hash });
  }
  return stretches;
}
