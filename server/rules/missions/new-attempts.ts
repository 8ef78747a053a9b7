import { deriveId } from "@/server/contract/ids";
import { micros } from "@/server/lib/time";
import { AttemptPlaces } from "@/server/rules/attempts/places";
import { toDraft } from "@/server/rules/drafts";
import type { Draft } from "@/server/rules/entry";
import { loadPolicy } from "@/server/rules/policy/policy";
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
    const { id, cohort, result } = attempt.record;
    const holder = { agent: cohort.agent, sender: attempt.from.sender, result, fingerprint: null };
    const { subject, entryId, number } = places.take(
      id,
      holder,
      (other) => other.agent === holder.agent && other.result === result,
    );
    // An attempt has the id that its sender would give it. The others lie where no sender can take theirs.
    const idFor = ({ record }: Derived): string =>
      deriveId("ent", project, record.type, number > 1 ? `${record.id}/${number}` : record.id);
    return [
      { ...attempt, subject, id: entryId },
      ...verdicts.map((each) => ({ ...each, subject, id: idFor(each) })),
    ];
  });
  const known = await store.findEntryIds(derived.map(({ id }) => id));
  const fresh = derived.filter(({ id }) => !known.has(id));
  if (fresh.length === 0) return [];
  const arrival = { policy: (await loadPolicy(store)).policy, goalVersions: new Map<string, number>() };
  return fresh.map(({ id, subject, record, from }) => ({
    ...toDraft({ sent: record, masked: record, subject }, arrival),
    id,
    sender: from.sender,
    occurredAt: micros(record.occurredAt),
    origin: from.origin,
  }));
}
