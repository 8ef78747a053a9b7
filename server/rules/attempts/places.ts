// Which attempt a record means. Ids are chosen by senders, so an agent's token may have taken one that another needs.

import type { Sender } from "@/server/contract/access";
import { ids } from "@/server/contract/ids";
import type { AttemptRecord } from "@/server/contract/records/attempt";
import { agentKey, sameAgent } from "@/server/contract/spellings";
import { distinct } from "@/server/lib/collections";
import { type Entry, ofType, unretracted } from "@/server/rules/entry";
import type { Store } from "@/server/rules/store";

/** What tells one attempt record from another with its id. */
export type Holder = {
  record: Pick<AttemptRecord, "cohort" | "result" | "commit">;
  sender: Sender;
  fingerprint: string | null;
  isRetracted?: boolean;
};

/** One of the subjects that an id stands for. Without a holder, it has only records that wait for their attempt. */
export type Place = {
  number: number;
  subject: string;
  entryId: string;
  agent: string | null;
  holder: Holder | null;
};

export class AttemptPlaces {
  private readonly byKey = new Map<string, Place[]>();

  private constructor(private readonly project: string) {}

  static async load(store: Store, keys: string[]): Promise<AttemptPlaces> {
    const places = new AttemptPlaces(store.project);
    for (let number = 1, wanted = distinct(keys); wanted.length > 0; number++) {
      const subjects = wanted.map((key) => ids.attempt(store.project, key, number));
      const histories = await store.loadHistories(subjects, [
        "attempt",
        "verification",
        "judgement",
        "probe",
        "evidence.retracted",
      ]);
      wanted = wanted.filter((key, index) => {
        const history = histories.get(subjects[index] ?? "");
        return history && Object.assign(places.add(key), readPlace(history));
      });
    }
    return places;
  }

  /**
   * The place for an attempt record. It is one that is held already if the record repeats its holder's, or may not
   * stand beside it: an agent has one attempt of an id, and all verifiers together have one.
   */
  take(key: string, given: Holder, repeats: (holder: Holder) => boolean): Place {
    const places = this.byKey.get(key) ?? [];
    const { agent } = given.record.cohort;
    const clashes = (holder: Holder): boolean =>
      isByAgent(given) ? sameAgent(holder.record.cohort.agent, agent) : !isByAgent(holder);
    const held =
      places.find(({ holder }) => holder && repeats(holder)) ??
      places.find(({ holder }) => holder && clashes(holder));
    if (held) return held;
    const free = places.find((place) => !place.holder && sameAgent(place.agent ?? agent, agent));
    return Object.assign(free ?? this.add(key), { agent, holder: given });
  }

  /** The place that a verification or a judgement means: the named agent's, else its sender's own, else the only one. */
  find(
    key: string,
    { agent: named, sender }: { agent?: string | null; sender: Sender },
    isOwn: (holder: Holder) => boolean,
  ): Place | "ambiguous" {
    const places = this.byKey.get(key) ?? [];
    const held = places.filter(({ holder, agent }) => holder && sameAgent(named ?? agent, agent));
    const meant = prefer(
      prefer(held, (holder) => !holder.isRetracted),
      isOwn,
    );
    if (distinct(meant.map(({ agent }) => agent && agentKey(agent))).length > 1) return "ambiguous";
    // Where an agent and a verifier both report one attempt, the verifier's word counts.
    const [found] = prefer(meant, (holder) => !isByAgent(holder));
    if (found) return found;
    const waiting =
      places.find(({ holder, agent }) => !holder && (!named || sameAgent(agent ?? named, named))) ??
      this.add(key);
    // Only a verifier keeps a place for an agent, or an agent could catch the checks that wait there.
    if (named && !isByAgent({ sender })) waiting.agent = named;
    return waiting;
  }

  private add(key: string): Place {
    const places = this.byKey.get(key) ?? [];
    const number = places.length + 1;
    const place = {
      number,
      subject: ids.attempt(this.project, key, number),
      entryId: ids.attemptEntry(this.project, key, number),
      agent: null,
      holder: null,
    };
    this.byKey.set(key, [...places, place]);
    return place;
  }
}

function isByAgent({ sender }: { sender: Sender }): boolean {
  return sender.role === "agent";
}

/** Those whose holder fits, or all if none does. */
function prefer(places: Place[], fits: (holder: Holder) => boolean): Place[] {
  const fitting = places.filter(({ holder }) => holder && fits(holder));
  return fitting.length > 0 ? fitting : places;
}

function readPlace(history: Entry[]): Pick<Place, "agent" | "holder"> {
  const [entry] = ofType(history, "attempt");
  if (!entry) {
    const naming = ofType(history, "verification", "judgement").find(
      (each) => each.body.agent && !isByAgent(each),
    );
    return { agent: naming?.body.agent ?? null, holder: null };
  }
  const { body: record, sender, fingerprint } = entry;
  const isRetracted = !unretracted(history).includes(entry);
  return { agent: record.cohort.agent, holder: { record, sender, fingerprint, isRetracted } };
}
