import { missions } from "@/db/schema/missions";
import { deriveId, ids } from "@/server/contract/ids";
import { rowsAt, type View } from "@/server/ledger/state";
import { byId } from "@/server/lib/collections";
import type { Prepared } from "./prepare";

/**
 * A reading says what its source holds now, so it is a duplicate only of the reading that stands.
 * Otherwise a folder that changed and then changed back would be left showing the change.
 */
export async function restateReadings(view: View, records: Prepared[]): Promise<Prepared[]> {
  const subjectOf = ({ sent }: Prepared): string | null =>
    sent.type === "mission" && sent.reading ? ids.mission(sent.project, sent.mission) : null;
  const rows = byId(await rowsAt(view, missions, records.map(subjectOf)));
  return records.map((record) => {
    const last = rows.get(subjectOf(record) ?? "")?.reading;
    if (!last) return record;
    return {
      ...record,
      entryId: last.id === record.masked.id ? last.entry : deriveId("ent", record.entryId, last.entry),
    };
  });
}
