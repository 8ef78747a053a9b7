import { deriveId } from "@/server/contract/ids";
import { DIMENSIONS } from "@/server/contract/records/attempt";
import { micros } from "@/server/lib/time";
import { AttemptPlaces, type Holder } from "@/server/rules/attempts/places";
import { loadArrival, toDraft } from "@/server/rules/drafts";
import type { Draft } from "@/server/rules/entry";
import type { Step } from "@/server/rules/step";
import { type Derived, listFinishedTasks } from "./attempts";
import type { MissionState } from "./state";

/** The attempts, verifications and judgements that these missions imply and the ledger lacks. */
export async function decideAttempts(
  { store, project, rules }: Step,
  standings: MissionState[],
): Promise<Draft[]> {
  const finished = standings.flatMap((standing) => listFinishedTasks(standing, rules));
  const places = await AttemptPlaces.load(
    store,
    finished.map(({ attempt }) => attempt.record.id),
  );
  const derived = finished.flatMap(({ attempt, verdicts }) => {
    const { record, from } = attempt;
    const repeats = (other: Holder): boolean => describeWork(other.record) === describeWork(record);
    const { subject, entryId, number } = places.take(
      record.id,
      { record, sender: from.sender, fingerprint: null },
      repeats,
    );
    // An attempt has the id that its sender would give it. The others lie where no sender can take theirs.
    const idFor = ({ record: { type, id } }: Derived): string =>
      deriveId("ent", project, type, number > 1 ? `${id}/${number}` : id);
    return [
      { ...attempt, subject, id: entryId },
      ...verdicts.map((each) => ({ ...each, subject, id: idFor(each) })),
    ];
  });
  const known = await store.findEntryIds(derived.map(({ id }) => id));
  const fresh = derived.filter(({ id }) => !known.has(id) && known.add(id));
  if (fresh.length === 0) return [];
  const arrival = await loadArrival(
    store,
    fresh.map(({ record }) => record),
  );
  return fresh.map(({ id, subject, record, from }) => ({
    ...toDraft({ sent: record, masked: record, subject }, arrival),
    id,
    sender: from.sender,
    occurredAt: micros(record.occurredAt),
    origin: from.origin,
  }));
}

/** A verifier's task is a new attempt beside the agent's own only where the two differ in this. */
function describeWork({ cohort, result, commit }: Holder["record"]): string {
  return JSON.stringify([...DIMENSIONS.map((name) => cohort[name]), result, commit ?? null]);
}
