import { isDeepStrictEqual } from "node:util";
import { unlessUnseen } from "@/cli/known";
import type { Client } from "@/client";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { SourceStatus } from "@/server/contract/replies/common";
import { type SourceInput, sourceRecord } from "@/server/integrations/formats/reading";
import { distinct } from "@/server/lib/collections";
import { maskAll } from "@/server/lib/mask";
import type { Imported } from "./format";

/** The records that mark a reading as partial, or that take back such a mark once a reading is whole. */
export async function sourceRecords(
  reading: Imported & { source: string },
  project: string | undefined,
  client: Client | undefined,
): Promise<EvidenceInput[]> {
  const { records, notes, source } = reading;
  if (records.some((record) => record.type === "source")) return [];
  const shown = (await unlessUnseen(client?.list("policies", { limit: 1 })))?.snapshot.sources ?? [];
  const at = (client ? undefined : records.at(-1)?.occurredAt) ?? new Date().toISOString();

  return distinct([project, ...records.map((record) => record.project)]).flatMap((key) => {
    const mark = sourceRecord(key, source, at, notes);
    const known = shown.find((each) => each.project === key && each.name === mark.name);
    return saysTheSame(known, mark) ? [] : [mark];
  });
}

function saysTheSame(known: SourceStatus | undefined, mark: SourceInput): boolean {
  return (
    (known?.state ?? "current") === mark.state && isDeepStrictEqual(known?.notes ?? [], maskAll(mark.notes))
  );
}
