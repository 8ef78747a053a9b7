// Runs the stages on a project in the database.

import type { Sender } from "@/server/contract/access";
import type { Draft, Entry } from "@/server/rules/entry";
import { STAGES } from "@/server/rules/stages";
import { type Step, type Sweep, step } from "@/server/rules/step";
import { RULES } from "@/server/rules/versions";
import type { Commit } from "./commit";
import { loadTip } from "./history";
import { MemoryStore } from "./memory-store";
import { PostgresStore } from "./postgres-store";
import type { Scope } from "./state";

/** Appends entries, and every decision that follows. It is one commit, so no snapshot holds a critical failure without its revoke. */
export async function settle(
  commit: Commit,
  project: string,
  sender: Sender,
  drafts: Draft[],
  sweep?: Sweep,
): Promise<Step> {
  const store = new PostgresStore(commit, project);
  return step(
    STAGES,
    { store, rules: RULES, now: commit.watermark, sweep },
    await commit.append(project, sender, drafts),
  );
}

/** What `settle` would do just after this snapshot. It takes no lock, and writes nothing. */
export async function trySettling(
  scope: Scope,
  sender: Sender,
  drafts: Draft[],
  sweep?: Sweep,
): Promise<Step> {
  const { tx, project, watermark } = scope;
  const store = new MemoryStore(project, {
    store: new PostgresStore(scope, project),
    tip: await loadTip(tx, project),
  });
  const now = watermark + 1;
  return step(
    STAGES,
    { store, rules: RULES, now, sweep },
    await store.append(
      drafts.map((draft) => ({ sender, ...draft })),
      now,
    ),
  );
}

/** Folds the entries of one past commit again, and decides nothing. */
export async function replay(scope: Scope, entries: Entry[]): Promise<void> {
  await step(
    STAGES,
    { store: new PostgresStore(scope, scope.project), rules: RULES, now: scope.watermark, isReplay: true },
    entries,
  );
}
