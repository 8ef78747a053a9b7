import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { folderWith } from "@/test/command";

// Loaded into the processes under test. It prints their peak resident memory, in KiB, as they end.
const REPORTER =
  'process.on("exit", () => process.stderr.write("peak " + process.resourceUsage().maxRSS + "\\n"));';

export const REPORTING_PEAK = {
  NODE_OPTIONS: `--import=${pathToFileURL(join(folderWith({ "peak.mjs": REPORTER }), "peak.mjs"))}`,
};

/** Of each process that wrote there, in the order in which they ended. */
export function peaksMib({ stderr }: { stderr: string }): number[] {
  return [...stderr.matchAll(/^peak (\d+)$/gm)].map(([, kib]) => Number(kib) / 1024);
}
