import { idOf } from "@/server/contract/ids";
import { micros } from "@/server/lib/time";
import { draftOf } from "@/server/rules/drafts";
import type { Draft } from "@/server/rules/entry";
import { loadPolicy } from "@/server/rules/policy/policy";
import type { Step } from "@/server/rules/step";
import { attemptsOf } from "./attempts";
import type { Standing } from "./standing";

/** The attempts, verifications and judgements that these missions imply and the ledger lacks. */
export async function decideAttempts({ store, project }: Step, standings: Standing[]): Promise<Draft[]> {
  const derived = standings.flatMap(attemptsOf).map((each) => {
    const { type, id } = each.record;
    // An attempt has the id that its sender would give it. The others lie where no sender can take theirs.
    return {
      ...each,
      id: type === "attempt" ? idOf("ent", project, type, id, null) : idOf("ent", project, type, id),
    };
  });
  const known = await store.findEntryIds(derived.map(({ id }) => id));
  const fresh = derived.filter(({ id }) => !known.has(id));
  if (fresh.length === 0) return [];
  const arrival = { policy: (await loadPolicy(store)).policy, goalVersions: new Map<string, number>() };
  return fresh.map(({ id, record, from }) => ({
    ...draftOf({ sent: record, masked: record }, arrival),
    id,
    sender: from.sender,
    occurredAt: micros(record.occurredAt),
    origin: from.origin,
  }));
}
