import { SingleBar } from "cli-progress";
import { warn } from "@/cli/output";
import type { Database } from "@/db/database";
import { plural } from "@/server/contract/wording";
import { upgradeProjects } from "@/server/maintenance/upgrade";

// Without a terminal, as in a container's log, there is a line this often.
const LINE_EVERY_MS = 10_000;

export async function upgradeWithProgress(db: Database): Promise<void> {
  const bar = new SingleBar({
    format: "  {bar} {percentage}%, {eta_formatted} left",
    noTTYOutput: true,
    notTTYSchedule: LINE_EVERY_MS,
    clearOnComplete: true,
  });
  await upgradeProjects(db, {
    onStart(project, entries): void {
      warn(`Bringing ${project} up to date with this release, from ${plural(entries, "entry", "entries")}…`);
      bar.start(entries, 0);
    },
    onProgress: (entries) => bar.update(entries),
    onEnd(project, error): void {
      bar.stop();
      if (error)
        warn(
          `error: ${project} could not be upgraded. It can be read, and takes no evidence and gives no permission. ${error}`,
        );
    },
  }).finally(() => bar.stop());
}
