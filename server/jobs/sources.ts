import { sources } from "@/db/schema/ledger";
import { ids } from "@/server/contract/ids";
import type { Commit } from "@/server/ledger/commit";
import { settle } from "@/server/ledger/settle";
import { rowAt } from "@/server/ledger/state";
import { WORKBENCH } from "@/server/rules/entry";

/** Takes a source out of every view from now on, with its finding. One that never reported has nothing to take. */
export async function removeSource(open: Commit, project: string, name: string): Promise<void> {
  const source = await rowAt(open, sources, ids.source(project, name));
  if (!source || source.removed) return;
  await settle(open, project, WORKBENCH, [
    { type: "source.removed", subject: source.id, body: { name: source.name } },
  ]);
}
