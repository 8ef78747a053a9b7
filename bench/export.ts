import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openDatabase } from "@/db/open";
import { systemCaller } from "@/server/access/caller";
import { receive } from "@/server/intake/evidence/receive";
import { formatTime } from "@/server/lib/time";
import { folderWith } from "@/test/command";
import { stamped, verified } from "@/test/records";
import { copyTemplate, embeddedTemplate, type Store } from "@/test/templates";
import { startWorkbench } from "@/test/workbench";
import type { Part } from "./figure";
import { REPORTING_PEAK as env, peaksMib } from "./memory";

const ROWS = 10_000;
const PROJECTS = { small: ROWS, large: 10 * ROWS };
const BATCH_ROWS = 2_000;
const FORMATS = { json: ["activity"], csv: ["activity"], audit: [] };
const RATIO_MAX = 1.5;

const folder = folderWith();

async function fill(store: Store): Promise<void> {
  const database = await openDatabase(store);
  for (const [project, rows] of Object.entries(PROJECTS)) {
    for (let sent = 0; sent < rows; sent += BATCH_ROWS) {
      const occurredAt = formatTime(Date.now() * 1000);
      const records = verified(Math.min(BATCH_ROWS, rows - sent) / 2, "passed", { occurredAt });
      await receive(database, systemCaller("Bench"), stamped(records, project, Date.now() * 1000));
    }
  }
  await database.close();
}

type Measured = { lines: number; peak: Record<"server" | "command" | "database", number> };

/** A fresh server for each export, since a peak never falls. */
async function exported(store: Store, project: string, format: keyof typeof FORMATS): Promise<Measured> {
  const workbench = await startWorkbench(store, { args: ["--no-worker"], env });
  const file = join(folder, "export");
  const command = await workbench.ewb(
    ["export", ...FORMATS[format], "-p", project, "--format", format, "-o", file],
    { env },
  );
  const server = await workbench.stop();
  if (command.status !== 0) throw new Error(command.stderr);
  // The embedded database's process ends first, and the server last.
  const [database = NaN, web = NaN] = peaksMib(server).slice(-2);
  const lines = readFileSync(file, "latin1").split("\n").length - 1;
  return { lines, peak: { server: web, command: peaksMib(command).at(-1) ?? NaN, database } };
}

export const measure: Part = async function* () {
  const store = await copyTemplate(await embeddedTemplate());
  try {
    await fill(store);
    for (const format of ["json", "csv", "audit"] as const) {
      const [small, large] = [await exported(store, "small", format), await exported(store, "large", format)];
      for (const part of ["server", "command", "database"] as const) {
        yield {
          what: `Export as ${format}: peak memory of the ${part}`,
          measured: describe(large, part),
          against: describe(small, part),
          ratio: large.peak[part] / small.peak[part],
          target: { atMost: RATIO_MAX },
        };
      }
    }
  } finally {
    await store.remove();
  }
};

function describe({ lines, peak }: Measured, part: keyof Measured["peak"]): string {
  return `${peak[part].toFixed(0)} MiB for ${lines.toLocaleString("en")} lines`;
}
