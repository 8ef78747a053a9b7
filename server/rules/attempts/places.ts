// Which attempt a record means. Ids are chosen by senders, so an agent's token may have taken one that another needs.

import type { Sender } from "@/server/contract/access";
import { ids } from "@/server/contract/ids";
import type { AttemptResult } from "@/server/contract/records/attempt";
import { distinct } from "@/server/lib/collections";
import { type Entry, ofType } from "@/server/rules/entry";
import type { Store } from "@/server/rules/store";

/** What tells one attempt record from another with its id. */
export type Holder = { agent: string; sender: Sender; result: AttemptResult; fingerprint: string | null };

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
      const histories = await store.loadHistories(subjects, ["attempt", "verification", "judgement"]);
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
  take(key: string, record: Holder, repeats: (holder: Holder) => boolean): Place {
    const places = this.byKey.get(key) ?? [];
    const clashes = (holder: Holder): boolean =>
      isByAgent(record) ? holder.agent === record.agent : !isByAgent(holder);
    const held =
      places.find(({ holder }) => holder && repeats(holder)) ??
      places.find(({ holder }) => holder && clashes(holder));
    if (held) return held;
    const free = places.find(({ holder, agent }) => !holder && (agent ?? record.agent) === record.agent);
    return Object.assign(free ?? this.add(key), { agent: record.agent, holder: record });
  }

  /** The place that a verification or a judgement means: the named agent's, else its sender's own, else the only one. */
  find(
    key: string,
    named: string | null | undefined,
    isOwn: (holder: Holder) => boolean,
  ): Place | "ambiguous" {
    const places = this.byKey.get(key) ?? [];
    const held = places.filter(({ holder, agent }) => holder && (named ?? agent) === agent);
    const own = held.filter(({ holder }) => holder && isOwn(holder));
    const meant = own.length > 0 ? own : held;
    if (distinct(meant.map(({ agent }) => agent)).length > 1) return "ambiguous";
    // Where an agent and a verifier both report one attempt, the verifier's word counts.
    const found = meant.find(({ holder }) => holder && !isByAgent(holder)) ?? meant[0];
    if (found) return found;
    const waiting =
      places.find(({ holder, agent }) => !holder && (!named || (agent ?? named) === named)) ?? this.add(key);
    return Object.assign(waiting, { agent: waiting.agent ?? named ?? null });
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

function isByAgent({ sender }: Holder): boolean {
  return sender.role === "agent";
}

function readPlace(history: Entry[]): Pick<Place, "agent" | "holder"> {
  const [record] = ofType(history, "attempt");
  if (!record)
    return {
      agent: ofType(history, "verification", "judgement").find(({ body }) => body.agent)?.body.agent ?? null,
      holder: null,
    };
  const { body, sender, fingerprint } = record;
  return {
    agent: body.cohort.agent,
    holder: { agent: body.cohort.agent, sender, result: body.result, fingerprint },
  };
}
