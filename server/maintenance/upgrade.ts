import type { Database } from "@/db/database";
import { systemCaller } from "@/server/access/caller";
import { listProjects } from "@/server/access/projects";
import { liveView } from "@/server/ledger/clock";
import { commit } from "@/server/ledger/commit";
import { loadTip } from "@/server/ledger/history";
import { policyAt } from "@/server/ledger/queries/autonomy";
import { adoptRules } from "@/server/ledger/settle";
import { isOutdated } from "@/server/reporting/status";
import { RULES } from "@/server/rules/versions";
import { rebuildProject } from "./rebuild";
import { reclaimTime } from "./reclaim-time";

export type UpgradeWatcher = {
  onStart: (project: string, entries: number) => void;
  onProgress: (entries: number) => void;
  /** With an error, the project keeps its earlier state, and nothing is decided from that. */
  onEnd: (project: string, error: string | null) => void;
};

const UPGRADE = systemCaller("Upgrade");

/** Brings each project of an earlier release up to date: first its state, and then its rules. */
export async function upgradeProjects(db: Database, watcher?: UpgradeWatcher): Promise<void> {
  // First, since an upgrade writes entries.
  await reclaimTime(db);
  for (const project of await listProjects(db.queries, UPGRADE)) {
    const { key } = project;
    if (!isOutdated(project) && (await policyAt(await liveView(db), key)).rules === RULES.version) continue;
    watcher?.onStart(key, (await loadTip(db.queries, key)).seq);
    const error = isOutdated(project)
      ? (await rebuildProject(db, UPGRADE, key, watcher?.onProgress)).error
      : null;
    if (!error)
      await commit(db, async (open) => {
        // Another process may have started at the same time.
        const { rules, policy } = await policyAt(open, key);
        if (rules < RULES.version) await adoptRules(open, key, policy);
      });
    watcher?.onEnd(key, error);
  }
}
