import type { Client } from "@/client";
import { distinct } from "@/server/evidence/collections";
import type { EvidenceInput } from "@/server/evidence/record";
import { sourceRecord } from "@/server/sources/reading";
import type { Imported } from "./format";

/** The records that mark a reading as partial, or that take back such a mark once a reading is whole. */
export async function sourceRecords(
  reading: Imported & { source: string },
  project: string | undefined,
  client: Client | undefined,
): Promise<EvidenceInput[]> {
  const { records, notes, source } = reading;
  if (records.some((record) => record.type === "source")) return [];
  const projects = distinct([project, ...records.map((record) => record.project)]);
  const at = records.at(-1)?.occurredAt ?? new Date().toISOString();
  void client;
  return notes.length > 0 ? projects.map((key) => sourceRecord(key, source, at, notes)) : [];
}
