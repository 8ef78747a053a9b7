import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "@/client/client";
import { ApiError } from "@/client/errors";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { Checkout } from "./checkout";
import { readState, stateFiles, writeState } from "./state";

/** The workbench read these records and will never take them. */
const REFUSED_FOR_GOOD = ["invalid_input", "id_conflict", "limit_exceeded"];
/** A missing project or role can be put right, and must not hold up the other files. */
const REFUSED_FOR_NOW = ["not_found", "forbidden"];

export function spool({ stateFolder }: Checkout, records: EvidenceInput[]): void {
  writeState(
    join(stateFolder, "spool", `${Date.now()}-${process.hrtime.bigint()}-${process.pid}.json`),
    records,
  );
}

/**
 * Sends what waits, oldest first, and throws if the workbench is away. A file goes only once the workbench
 * has acknowledged it; one that is sent twice counts once, by its records' ids. Gives a sentence for each that was refused.
 */
export async function flushSpool(
  { stateFolder }: Checkout,
  connect: () => Client,
  untilMs = Infinity,
): Promise<string[]> {
  const folder = join(stateFolder, "spool");
  const refusals = [];
  for (const name of stateFiles(folder)) {
    if (performance.now() > untilMs) break;
    const path = join(folder, name);
    try {
      const records = readState<EvidenceInput[]>(path);
      const receipt = records && (await connect().sendEvidence(records));
      if (records && typeof receipt?.accepted !== "number") {
        throw new ApiError(502, { detail: "The answer was not a workbench's." });
      }
      rmSync(path, { force: true });
    } catch (error) {
      const code =
        error instanceof SyntaxError ? "invalid_input" : error instanceof ApiError ? error.code : "";
      const hopeless = REFUSED_FOR_GOOD.includes(code);
      if (!hopeless && !REFUSED_FOR_NOW.includes(code)) throw error;
      if (hopeless) renameSync(path, `${path}.refused`);
      refusals.push(
        `${path} was refused, and is ${hopeless ? "set aside" : "kept"}. ${(error as Error).message}`,
      );
    }
  }
  return refusals;
}
