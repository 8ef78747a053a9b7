import { senderIn } from "@/server/access/caller";
import { invalid } from "@/server/contract/parse";
import { sameAgent } from "@/server/contract/spellings";
import { mapPaced } from "@/server/lib/pace";
import { AttemptPlaces, type Holder } from "@/server/rules/attempts/places";
import type { Store } from "@/server/rules/store";
import type { Prepared } from "./prepare";

/** Gives each of a project's records that is about an attempt its subject, and each attempt its entry's id. */
export async function placeAttempts(store: Store, records: Prepared[]): Promise<Prepared[]> {
  const keys = records.flatMap(({ sent }) =>
    sent.type === "attempt" ? sent.id : "attempt" in sent ? sent.attempt : [],
  );
  const places = await AttemptPlaces.load(store, keys);
  // An attempt that comes again, under another token, is that token's own too.
  const sentNow = new Set<string>();
  const placed = await mapPaced(records, (record) => {
    const { sent, masked, caller, fingerprint } = record;
    if (masked.type !== "attempt") return record;
    const holder = { record: masked, sender: senderIn(caller, store.project), fingerprint };
    const { subject, entryId } = places.take(sent.id, holder, (other) => other.fingerprint === fingerprint);
    sentNow.add(`${caller.id} ${fingerprint}`);
    return { ...record, subject, entryId };
  });
  return mapPaced(placed, (record) => {
    const { sent, masked, caller } = record;
    if (!("attempt" in sent && "attempt" in masked)) return record;
    const isOwn = ({ record: { cohort }, sender, fingerprint }: Holder): boolean =>
      sender.id === caller.id ||
      sameAgent(cohort.agent, caller.agent) ||
      sentNow.has(`${caller.id} ${fingerprint}`);
    const place = places.find(
      sent.attempt,
      { agent: masked.agent, sender: senderIn(caller, store.project) },
      isOwn,
    );
    return { ...record, subject: place === "ambiguous" ? null : place.subject };
  });
}

/** Only for a record that is new: one that is sent again has its attempt already. */
export function refuseAmbiguous({ masked, subject, index }: Prepared): void {
  if (subject === null && "attempt" in masked)
    throw invalid(
      `more than one agent has an attempt "${masked.attempt}"; say whose it is in agent`,
      "agent",
      index,
    );
}
