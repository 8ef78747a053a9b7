import { digest } from "@/server/contract/ids";
import { FUTURE_HOURS_MAX, REQUEST_BYTES_MAX, REQUEST_RECORDS_MAX } from "@/server/contract/limits";
import { parseInput } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { type EvidenceInput, EvidenceRecord } from "@/server/contract/records/record";
import type { Reading } from "@/server/integrations/formats/reading";
import { HOUR, type Micros, micros } from "@/server/lib/time";

// Input that needs several requests anyway goes in short commits, so that other writers hardly wait.
const SPLIT_RECORDS_MAX = 1_000;

export function describePlace(reading: Reading, index: number): string {
  const { type, id } = reading.records[index] ?? {};
  return reading.placeOf?.(index) ?? `The ${type} "${id}"`;
}

/** Refuses all that the workbench would, short of what only it can know, before anything is sent. */
export function checkReading(reading: Reading, now: Micros): void {
  const seen = new Map<string, number>();
  for (const [index, input] of reading.records.entries()) {
    try {
      const record = parseInput(EvidenceRecord, input);
      if (micros(record.occurredAt) > now + FUTURE_HOURS_MAX * HOUR) {
        throw refusal(
          `occurredAt is more than ${FUTURE_HOURS_MAX} hours in the future; check the sender's clock.`,
        );
      }
      if (countBytes(input) >= REQUEST_BYTES_MAX) {
        throw refusal(
          `the record is over the limit of ${REQUEST_BYTES_MAX / 1024 / 1024} MiB; shorten its payload.`,
        );
      }
      const key = JSON.stringify([record.project, record.type, record.id]);
      const first = seen.get(key);
      if (first === undefined) seen.set(key, index);
      else if (digestContent(reading.records[first]) !== digestContent(input)) {
        throw refusal(
          `id "${record.id}" has other content at ${describePlace(reading, first)}; give one of them a new id.`,
        );
      }
    } catch (error) {
      throw error instanceof Problem ? refusal(`${describePlace(reading, index)}: ${error.message}`) : error;
    }
  }
}

/** One request where the limits allow it, since one request is all or nothing. */
export function splitIntoRequests(records: EvidenceInput[]): EvidenceInput[][] {
  const recordsMax = records.length <= REQUEST_RECORDS_MAX ? REQUEST_RECORDS_MAX : SPLIT_RECORDS_MAX;
  const batches: EvidenceInput[][] = [];
  let bytes = 0;
  for (const record of records) {
    const size = countBytes(record);
    const batch = batches.at(-1);
    if (batch && batch.length < recordsMax && bytes + size < REQUEST_BYTES_MAX) {
      batch.push(record);
      bytes += size;
    } else {
      batches.push([record]);
      bytes = size;
    }
  }
  return batches;
}

/** With the comma or bracket that follows it. */
function countBytes(record: EvidenceInput): number {
  return Buffer.byteLength(JSON.stringify(record)) + 1;
}

function digestContent(input: unknown): string {
  return digest(
    JSON.parse(JSON.stringify(parseInput(EvidenceRecord, input), (_, value) => value ?? undefined)),
  );
}

function refusal(message: string): Problem {
  return new Problem("invalid_input", message);
}
