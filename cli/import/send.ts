import { randomUUID } from "node:crypto";
import { Presets, SingleBar } from "cli-progress";
import { warn } from "@/cli/output";
import { ApiError, type Client } from "@/client";
import type { EvidenceInput } from "@/server/contract/records/record";
import { plural } from "@/server/contract/wording";
import { describePlace, splitIntoRequests } from "./batches";
import type { Imported } from "./format";

export type Totals = { import: string; accepted: number; duplicates: number; watermark: string | null };

const CONFLICTS = ["id_conflict", "goal_version_conflict"];

/** Sends a reading as one import, in as many requests as the limits need. `label` names it in Activity. */
export async function sendReading(client: Client, reading: Imported, label: string): Promise<Totals> {
  const totals: Totals = { import: randomUUID(), accepted: 0, duplicates: 0, watermark: null };
  const batches = splitIntoRequests(reading.records);

  async function send(batch: EvidenceInput[], dryRun?: true): Promise<void> {
    if (batch.length === 0) return;
    try {
      const receipt = await client.sendEvidence(batch, { import: totals.import, source: label, dryRun });
      if (dryRun) return;
      totals.accepted += receipt.accepted;
      totals.duplicates += receipt.duplicates;
      totals.watermark = receipt.watermark;
    } catch (error) {
      const record = error instanceof ApiError ? batch[error.index ?? -1] : undefined;
      if (!(error instanceof ApiError && record)) throw error;
      if (CONFLICTS.includes(error.code) && reading.yields?.(record, error.code)) {
        if (!dryRun) totals.duplicates++;
        return send(
          batch.filter((other) => other !== record),
          dryRun,
        );
      }
      const place = describePlace(reading, reading.records.indexOf(record));
      error.message = `${place}: ${error.message.replace(/^Record \d+: /, "")}`;
      throw error;
    }
  }

  // Each request is a commit of its own, so a refusal of a later one must be known before the first is made.
  for (const batch of batches.slice(1)) await send(batch, true);

  const bar = batches.length > 1 ? progressBar(reading.records.length) : undefined;
  try {
    for (const batch of batches) {
      await send(batch);
      bar?.increment(batch.length);
    }
    bar?.stop();
  } catch (error) {
    bar?.stop();
    if (totals.accepted > 0) {
      warn(
        `${plural(totals.accepted, "record")} went in before this, as import ${totals.import}. Importing again adds only the rest.`,
      );
    }
    throw error;
  }
  return totals;
}

/** In a log, a line every few seconds. */
function progressBar(total: number): SingleBar {
  const format = "{bar} {value}/{total} records, {eta_formatted} left";
  const bar = new SingleBar(
    { format, barsize: 30, linewrap: true, noTTYOutput: true, notTTYSchedule: 5000, clearOnComplete: true },
    Presets.shades_classic,
  );
  bar.start(total, 0);
  return bar;
}
