import type { Database } from "@/db/database";
import { entries, type Origin } from "@/db/schema/ledger";
import { type Caller, noSuchProject, senderIn } from "@/server/access/caller";
import { addProject, projectsOf } from "@/server/access/projects";
import { policyAt } from "@/server/autonomy/queries";
import { groupBy } from "@/server/evidence/collections";
import { FUTURE_HOURS_MAX } from "@/server/evidence/limits";
import { maskAll } from "@/server/evidence/mask";
import { invalid } from "@/server/evidence/parse";
import { Problem } from "@/server/evidence/problem";
import { formatTime, HOUR, type Micros, micros } from "@/server/evidence/time";
import { liveView, READ_ONLY } from "@/server/ledger/clock";
import { type Commit, commit, commitInTurn } from "@/server/ledger/commit";
import { watermarkOf } from "@/server/ledger/history";
import { storePayloads } from "@/server/ledger/payloads";
import { among } from "@/server/ledger/sql";
import type { View } from "@/server/ledger/state";
import { draftOf } from "./drafts";
import { checkGoals, currentVersions } from "./goals";
import { restateReadings } from "./missions";
import { type Prepared, prepare } from "./prepare";
import { settle } from "./settle";

// A larger request waits its turn behind other imports, and leaves the lock to actions and live evidence.
const BULK_RECORDS_MIN = 50;

export type Receipt = { accepted: number; duplicates: number; watermark: string };

/** Takes evidence in: all of it or none. */
export async function receive(
  db: Database,
  caller: Caller,
  inputs: unknown[],
  origin?: Origin,
): Promise<Receipt> {
  const records = prepare(caller, inputs);
  const run = records.length >= BULK_RECORDS_MIN ? commitInTurn : commit;
  return run(db, (open) => receiveIn(open, caller, records, origin));
}

/** For a caller that has more to write in the same commit. */
export async function receiveIn(
  open: Commit,
  caller: Caller,
  records: Prepared[],
  origin?: Origin,
): Promise<Receipt> {
  const { fresh, known } = await vet(open, caller, records);
  for (const [project, own] of groupBy(fresh, ({ sent }) => sent.project)) {
    if (!known.includes(project))
      await addProject(open, caller, { key: project, classification: "internal", sample: false });
    await receiveFor(open, project, caller, own, origin);
  }
  const watermark = fresh.length > 0 ? open.watermark : await watermarkOf(open, known);
  return {
    accepted: fresh.length,
    duplicates: records.length - fresh.length,
    watermark: formatTime(watermark),
  };
}

/** Refuses what `receive` would refuse, and writes nothing. An import of several requests asks this first. */
export async function rehearse(db: Database, caller: Caller, inputs: unknown[]): Promise<Receipt> {
  const records = prepare(caller, inputs);
  return db.queries.transaction(async (tx) => {
    const view = await liveView(db, tx);
    const { fresh, known } = await vet(view, caller, records);
    const watermark = formatTime(await watermarkOf(view, known));
    return { accepted: fresh.length, duplicates: records.length - fresh.length, watermark };
  }, READ_ONLY);
}

/** The records that are new, and the caller's projects. Only an admin's records may name another, which makes it. */
async function vet(
  view: View,
  caller: Caller,
  records: Prepared[],
): Promise<{ fresh: Prepared[]; known: string[] }> {
  for (const record of records) refuseFuture(record, view.watermark);
  const known = (await projectsOf(view.tx, caller)).map(({ key }) => key);
  const fresh = await withoutDuplicates(view, await restateReadings(view, records));
  for (const [project, own] of groupBy(fresh, ({ sent }) => sent.project)) {
    if (!known.includes(project) && !caller.admin) throw noSuchProject(project, own[0]?.index);
    await checkGoals({ ...view, project }, caller, own);
  }
  return { fresh, known };
}

async function receiveFor(
  open: Commit,
  project: string,
  caller: Caller,
  records: Prepared[],
  origin?: Origin,
): Promise<void> {
  const scope = { ...open, project };

  const arrival = {
    policy: (await policyAt(scope, project)).policy,
    goalVersions: await currentVersions(scope, records),
  };
  const from = origin ? maskAll(origin) : null;
  const drafts = records.map((record) => ({
    ...draftOf(record, arrival),
    id: record.entryId,
    occurredAt: micros(record.sent.occurredAt),
    fingerprint: record.fingerprint,
    payloadDigest: record.payload?.digest ?? null,
    origin: from,
  }));
  await storePayloads(
    scope,
    records.flatMap(({ payload }) => payload ?? []),
  );
  await settle(open, project, senderIn(caller, project), drafts);
}

function refuseFuture({ sent, index }: Prepared, now: Micros): void {
  if (micros(sent.occurredAt) > now + FUTURE_HOURS_MAX * HOUR) {
    throw invalid(
      `occurredAt is more than the limit of ${FUTURE_HOURS_MAX} hours in the future; check the sender's clock`,
      "occurredAt",
      index,
    );
  }
}

async function withoutDuplicates({ tx }: View, records: Prepared[]): Promise<Prepared[]> {
  const stored = await tx
    .select({ id: entries.id, fingerprint: entries.fingerprint })
    .from(entries)
    .where(
      among(
        entries.id,
        records.map(({ entryId }) => entryId),
      ),
    );
  const seen = new Map(stored.map(({ id, fingerprint }) => [id, fingerprint]));
  return records.filter(({ entryId, fingerprint, masked, index }) => {
    const earlier = seen.get(entryId);
    if (earlier !== undefined && earlier !== fingerprint) {
      const detail = `Record ${index}: the ${masked.type} "${masked.id}" was sent before with other content. A record cannot change: give this one a new id.`;
      throw new Problem("id_conflict", detail, { index, field: "id" });
    }
    seen.set(entryId, fingerprint);
    return earlier === undefined;
  });
}
