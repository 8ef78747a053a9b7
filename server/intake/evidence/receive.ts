import type { Database } from "@/db/database";
import { entries, type Origin } from "@/db/schema/ledger";
import { type Caller, noSuchProject, senderIn } from "@/server/access/caller";
import { addProject, existingProjects, listProjects } from "@/server/access/projects";
import { FUTURE_HOURS_MAX } from "@/server/contract/limits";
import { invalid } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { refuseTooManyCohorts } from "@/server/intake/cohort-limit";
import { afterPlans, commitBounded } from "@/server/ledger/bounded";
import type { Commit } from "@/server/ledger/commit";
import { loadWatermark } from "@/server/ledger/history";
import { storePayloads } from "@/server/ledger/payloads";
import { plan } from "@/server/ledger/plan";
import { settle } from "@/server/ledger/settle";
import { among, inParts, STATEMENT_ROWS } from "@/server/ledger/sql";
import type { View } from "@/server/ledger/state";
import { distinct, groupBy } from "@/server/lib/collections";
import { mapPaced } from "@/server/lib/pace";
import { formatTime, HOUR, type Micros } from "@/server/lib/time";
import { loadArrival, toDraft } from "@/server/rules/drafts";
import { WORKBENCH } from "@/server/rules/entry";
import { placeAttempts, refuseAmbiguous } from "./attempts";
import { checkGoals, currentVersions } from "./goals";
import { inGroups } from "./group";
import { restateReadings } from "./missions";
import { type Prepared, prepareInSteps } from "./prepare";

// A larger request waits its turn behind other imports, and leaves the lock to actions and live evidence.
const BULK_RECORDS_MIN = 50;

// What a goal or a mission's part means depends on what came in earlier requests, so those go alone.
const GROUPED = ["attempt", "verification", "judgement", "proof"];

type Request = { caller: Caller; records: Prepared[] };

export type Receipt = { accepted: number; duplicates: number; watermark: string };

/** Takes evidence in: all of it or none. */
export async function receive(
  db: Database,
  caller: Caller,
  inputs: unknown[],
  origin?: Origin,
): Promise<Receipt> {
  const request = { caller, records: await prepareInSteps(caller, inputs, origin) };
  await afterPlans(db, distinct(request.records.map(({ sent }) => sent.project)));
  const isBulk = inputs.length >= BULK_RECORDS_MIN;
  if (!isBulk && request.records.every(({ sent }) => GROUPED.includes(sent.type)))
    return receiveInGroup(db, request);
  const work = async (open: Commit): Promise<Receipt> =>
    buildReceipt(open, request, await receiveIn(open, request.records));
  return commitBounded(db, work, isBulk);
}

const receiveInGroup = inGroups((db, requests: Request[]) =>
  commitBounded(db, async (open) => {
    const fresh = await receiveIn(
      open,
      requests.flatMap(({ records }) => records),
    );
    return Promise.all(requests.map((request) => buildReceipt(open, request, fresh)));
  }),
);

/** For a caller that has more to write in the same commit. Gives the records that were new. */
export async function receiveIn(open: Commit, records: Prepared[]): Promise<Prepared[]> {
  open.charge(records.length * 2);
  const { fresh, known } = await findNewRecords(open, records);
  for (const [project, own] of groupBy(fresh, ({ sent }) => sent.project)) {
    if (own[0] && !known.has(project))
      await addProject(open, own[0].caller, { key: project, classification: "internal", sample: false });
    await receiveFor(open, project, own);
  }
  return fresh;
}

/** Refuses what `receive` would refuse, and writes nothing. An import of several requests asks this first. */
export async function rehearse(db: Database, caller: Caller, inputs: unknown[]): Promise<Receipt> {
  const records = await prepareInSteps(caller, inputs);
  const { result } = await plan(db, async (open) => {
    const { fresh } = await findNewRecords(open, records);
    const watermark = formatTime(await watermarkFor(open, caller));
    return { accepted: fresh.length, duplicates: records.length - fresh.length, watermark };
  });
  return result;
}

async function buildReceipt(open: Commit, { caller, records }: Request, fresh: Prepared[]): Promise<Receipt> {
  const accepted = fresh.filter(({ sent, index }) => records[index]?.sent === sent).length;
  const watermark = accepted > 0 ? open.watermark : await watermarkFor(open, caller);
  return { accepted, duplicates: records.length - accepted, watermark: formatTime(watermark) };
}

async function watermarkFor(view: View, caller: Caller): Promise<Micros> {
  return loadWatermark(
    view,
    (await listProjects(view.tx, caller)).map(({ key }) => key),
  );
}

/** The records that are new, and those of their projects that exist. An admin's record may name a new project, and so create it. */
async function findNewRecords(
  view: Commit,
  records: Prepared[],
): Promise<{ fresh: Prepared[]; known: Set<string> }> {
  // A leap of the clock that is still in doubt may be right.
  for (const record of records) refuseFuture(record, Math.max(view.watermark, view.clock.shown));
  const known = await existingProjects(view.tx, distinct(records.map(({ sent }) => sent.project)));
  const fresh: Prepared[][] = [];
  for (const [project, own] of groupBy(await restateReadings(view, records), ({ sent }) => sent.project)) {
    const stranger = !known.has(project) && own.find(({ caller }) => !caller.admin);
    if (stranger) throw noSuchProject(project, stranger.index);
    const added = await withoutDuplicates(view, await placeAttempts(view.store(project), own));
    added.forEach(refuseAmbiguous);
    await checkGoals({ ...view, project }, added);
    fresh.push(added);
  }
  return { fresh: fresh.flat(), known };
}

async function receiveFor(open: Commit, project: string, records: Prepared[]): Promise<void> {
  const scope = { ...open, project };
  const arrival = await loadArrival(
    open.store(project),
    records.map(({ sent }) => sent),
    await currentVersions(scope, records),
  );
  const drafts = await mapPaced(records, (record) =>
    Object.assign(toDraft(record, arrival), {
      id: record.entryId,
      sender: senderIn(record.caller, project),
      occurredAt: record.occurredAt,
      fingerprint: record.fingerprint,
      payloadDigest: record.payload?.digest ?? null,
      origin: record.origin,
    }),
  );
  await storePayloads(
    open,
    project,
    records.flatMap(({ payload }) => payload ?? []),
  );
  await refuseTooManyCohorts(scope, await settle(open, project, WORKBENCH, drafts));
}

function refuseFuture({ occurredAt, index }: Prepared, now: Micros): void {
  if (occurredAt > now + FUTURE_HOURS_MAX * HOUR) {
    throw invalid(
      `occurredAt is more than the limit of ${FUTURE_HOURS_MAX} hours in the future; check the sender's clock`,
      "occurredAt",
      index,
    );
  }
}

async function withoutDuplicates({ tx }: View, records: Prepared[]): Promise<Prepared[]> {
  const stored = await inParts(
    records.map(({ entryId }) => entryId),
    (some) =>
      tx
        .select({ id: entries.id, fingerprint: entries.fingerprint })
        .from(entries)
        .where(among(entries.id, some)),
    4 * STATEMENT_ROWS,
  );
  const seen = new Map(stored.map(({ id, fingerprint }) => [id, fingerprint]));
  return records.filter(({ entryId, fingerprint, unnamedFingerprint, masked, index }) => {
    const earlier = seen.get(entryId);
    if (earlier !== undefined && earlier !== fingerprint && earlier !== (unnamedFingerprint ?? fingerprint)) {
      const detail = `Record ${index}: the ${masked.type} "${masked.id}" was sent before with other content. A record cannot change: give this one a new id.`;
      throw new Problem("id_conflict", detail, { index, field: "id" });
    }
    seen.set(entryId, fingerprint);
    return earlier === undefined;
  });
}
