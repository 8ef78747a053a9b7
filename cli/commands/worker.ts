import { Command } from "commander";
import { openConfiguredDatabase } from "@/cli/database";
import { badUsage } from "@/cli/failure";
import { examples } from "@/cli/options";
import { print } from "@/cli/output";
import { readInThread } from "@/cli/serve/folder-reader";
import { startLog } from "@/cli/serve/log";
import { stopSignal } from "@/cli/serve/stop";
import { upgradeWithProgress } from "@/cli/serve/upgrade";
import { startWorker } from "@/server/jobs/worker";

export const command = new Command("worker")
  .description("Run goals, send notifications and sweep, beside a workbench on a PostgreSQL server")
  .addHelpText("after", examples("DATABASE_URL=postgres://ewb@db/ewb ewb worker"))
  .action(work);

async function work(): Promise<void> {
  if (!process.env.DATABASE_URL?.trim()) {
    throw badUsage(
      "Set DATABASE_URL. The embedded database serves one process, and `ewb serve` has a worker of its own.",
    );
  }
  startLog();
  const database = await openConfiguredDatabase();
  await upgradeWithProgress(database);
  const worker = startWorker(database, readInThread);
  const stopped = stopSignal();
  print("The worker is running. Ctrl-C stops it.");
  await stopped;
  await worker.stop();
  await database.close();
  process.exit(0);
}
