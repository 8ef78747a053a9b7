import { missions } from "@/db/schema/missions";
import { idOf, ids } from "@/server/contract/ids";
import type { Commit } from "@/server/ledger/commit";
import { entriesById } from "@/server/ledger/history";
import { policyAt } from "@/server/ledger/queries/autonomy";
import { rowsAt, type View } from "@/server/ledger/state";
import { byId, groupBy } from "@/server/lib/collections";
import { micros } from "@/server/lib/time";
import type { Entry } from "@/server/rules/entry";
import { attemptsOf } from "@/server/rules/missions/attempts";
import type { Standing } from "@/server/rules/missions/standing";
import { draftOf } from "./drafts";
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
      entryId: last.id === record.masked.id ? last.entry : idOf("ent", record.entryId, last.entry),
    };
  });
}

/** Appends the attempts, verifications and judgements that these missions imply and the ledger lacks. */
export async function appendAttempts(
  commit: Commit,
  project: string,
  standings: Standing[],
): Promise<Entry[]> {
  const derived = standings.flatMap(attemptsOf).map((each) => {
    const { type, id } = each.record;
    // An attempt has the id that its sender would give it. The others lie where no sender can take theirs.
    return {
      ...each,
      id: type === "attempt" ? idOf("ent", project, type, id, null) : idOf("ent", project, type, id),
    };
  });
  const known = byId(
    await entriesById(
      commit.tx,
      derived.map(({ id }) => id),
    ),
  );
  const fresh = derived.filter(({ id }) => !known.has(id));
  if (fresh.length === 0) return [];
  const arrival = {
    policy: (await policyAt(commit, project)).policy,
    goalVersions: new Map<string, number>(),
  };
  const appended: Entry[][] = [];
  for (const group of groupBy(fresh, ({ from }) => `${from.sender.id} ${from.sender.role}`).values()) {
    const drafts = group.map(({ id, record, from }) => ({
      ...draftOf({ sent: record, masked: record }, arrival),
      id,
      occurredAt: micros(record.occurredAt),
      origin: from.origin,
    }));
    if (group[0]) appended.push(await commit.append(project, group[0].from.sender, drafts));
  }
  return appended.flat();
}
