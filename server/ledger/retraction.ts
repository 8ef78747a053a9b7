import { and, eq, sql } from "drizzle-orm";
import { entries } from "@/db/schema/ledger";
import { RECORD_TYPES } from "@/server/contract/records/record";
import type { ActionRequest } from "@/server/contract/requests/action";
import { groupBy } from "@/server/lib/collections";
import { type Effect, refuse } from "@/server/rules/effect";
import { type Entry, ofType } from "@/server/rules/entry";
import { loadHistories } from "./history";
import { among } from "./sql";
import type { View } from "./state";

/** Retracts a record, or all that its import brought into its project: one entry for each subject. */
export async function retract(view: View, entry: Entry, request: ActionRequest): Promise<Effect> {
  if (!RECORD_TYPES.includes(entry.type)) return refuse("not_a_record");
  const whole = request.action === "import.retract";
  if (whole && !entry.origin) return refuse("not_imported");
  const records = whole ? await importedWith(view, entry) : [entry];
  const gone = await retractedAmong(
    view,
    records.map(({ subject }) => subject),
  );
  const standing = records.filter(({ id }) => !gone.has(id));
  if (standing.length === 0) return refuse("no_change");
  if (whole && (request.records ?? standing.length) !== standing.length) return refuse("import_changed");
  return [...groupBy(standing, ({ subject }) => subject)].map(([subject, own]) => ({
    type: "evidence.retracted",
    subject,
    body: { entries: own.map(({ id }) => id), reason: request.reason ?? null },
  }));
}

/** The ids of these subjects' retracted records. */
async function retractedAmong(view: View, subjects: string[]): Promise<Set<string>> {
  const histories = await loadHistories(view, [...new Set(subjects)], ["evidence.retracted"]);
  return new Set(
    ofType([...histories.values()].flat(), "evidence.retracted").flatMap(({ body }) => body.entries),
  );
}

function importedWith({ tx }: View, { project, origin }: Entry): Promise<Pick<Entry, "id" | "subject">[]> {
  const sameImport = sql`origin is not null and origin->>'id' = ${origin?.id}`;
  return tx
    .select({ id: entries.id, subject: entries.subject })
    .from(entries)
    .where(and(sameImport, eq(entries.project, project), among(entries.type, RECORD_TYPES)))
    .orderBy(entries.seq);
}
