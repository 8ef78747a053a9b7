import { randomUUID } from "node:crypto";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { warn } from "@/cli/output";
import type { Client } from "@/client/client";
import { ApiError } from "@/client/errors";
import type { EvidenceInput } from "@/server/evidence/record";
import type { Checkout } from "./checkout";
import { readState, stateFiles, writeState } from "./state";

/** The workbench read these records and will never take them. */
const REFUSED_FOR_GOOD = ["invalid_input", "id_conflict", "limit_exceeded"];

export async function spool({ stateFolder }: Checkout, records: EvidenceInput[]): Promise<void> {
  await writeState(join(stateFolder, "spool", `${Date.now()}-${randomUUID()}.json`), records);
}

/**
 * Sends what waits, oldest first, and throws at the first failure. A file goes only once the workbench
 * has acknowledged it; one that is sent twice counts once, by its records' ids.
 */
export async function flushSpool(
  { stateFolder }: Checkout,
  connect: () => Client,
  untilMs = Infinity,
): Promise<void> {
  const folder = join(stateFolder, "spool");
  for (const name of await stateFiles(folder)) {
    if (performance.now() > untilMs) return;
    const path = join(folder, name);
    try {
      const records = await readState<EvidenceInput[]>(path);
      const receipt = records && (await connect().sendEvidence(records));
      if (records && typeof receipt?.accepted !== "number") {
        throw new ApiError(502, { detail: "The answer was not a workbench's." });
      }
      await rm(path, { force: true });
    } catch (error) {
      if (
        !(
          error instanceof SyntaxError ||
          (error instanceof ApiError && REFUSED_FOR_GOOD.includes(error.code))
        )
      )
        throw error;
      await rename(path, `${path}.refused`);
      warn(`warning: ${path}.refused was set aside: ${error.message}`);
    }
  }
}
