import { PART_TYPES, type PartType } from "@/server/contract/records/mission";
import { distinct, groupBy } from "@/server/lib/collections";
import { formatTime, type Micros } from "@/server/lib/time";
import { type Entry, effectiveTime, ofType, unretracted } from "@/server/rules/entry";
import type { Head, Mission } from "./mission";
import { type FinishedTry, type PartEntry, Parts } from "./parts";

/** A mission as its records now describe it. A later record of a key replaces the earlier one. */
export type MissionState = {
  mission: Mission;
  reading: Entry<"mission"> | undefined;
  entryOf(type: PartType, key: string): PartEntry | undefined;
  /** By task, how often it has been finished. */
  tries: Map<string, number>;
  /** By task, when an agent's token took it or began another try. A task that a verifier gave out has no time. */
  takenAt: Map<string, Micros>;
  /** Finished tasks that an agent's token has reopened or kept out. What is found against them still counts. */
  setAside: FinishedTry[];
  /** By check, how many rounds it has had. A review that is rewritten is one more. */
  rounds: Map<string, number>;
};

/** A pure function of the mission's entries, oldest first. */
export function deriveMissionState(history: Entry[]): MissionState {
  const entries = ofType(unretracted(history), "mission", ...PART_TYPES);
  const key = ofType(history, "mission", ...PART_TYPES)[0]?.body.mission ?? "";
  const listed = new Set(ofType(entries, "mission").flatMap(({ body }) => body.reading?.records ?? []));
  const isListed = ({ body, sender }: PartEntry): boolean => sender.role !== "agent" && listed.has(body.id);
  const byRecordId = groupBy(ofType(entries, ...PART_TYPES).filter(isListed), ({ body }) => body.id);
  const sent = groupBy(ofType(history, ...PART_TYPES).filter(isListed), ({ body }) => body.id);
  const parts = new Parts(key);
  let head = null as Head | null;
  let headEntry: Entry<"mission"> | undefined;
  let reading: Entry<"mission"> | undefined;

  for (const entry of entries) {
    if (entry.type !== "mission") {
      // A part that a reading lists takes effect with that reading.
      if (!isListed(entry)) parts.offer(entry);
      continue;
    }
    const { reading: read, ...said } = entry.body;
    if (read) {
      const unread = new Set(read.unread.map(({ file }) => file));
      parts.read(
        read.records.flatMap((id) => byRecordId.get(id) ?? []),
        unread,
        read.narrowedTo ? () => false : isListed,
      );
      reading = entry;
    } else if (headEntry && effectiveTime(entry) < effectiveTime(headEntry)) continue;
    // A source whose file could not be read this time is still one that the mission has.
    const tracks: Head["tracks"] =
      read?.unread.length && said.tracks ? distinct([...said.tracks, ...(head?.tracks ?? [])]) : said.tracks;
    head = {
      ...said,
      tracks,
      occurredAt: formatTime(effectiveTime(entry)),
      unread: read ? [...read.unread, ...withheld(read.records, sent, byRecordId)] : [],
    };
    headEntry = entry;
  }
  const entryOf = (type: PartType, part: string): PartEntry | undefined =>
    parts.standing.get(`${type} ${part}`);
  const { tries, takenAt, rounds } = parts;
  return {
    mission: parts.mission(head),
    reading,
    entryOf,
    tries,
    takenAt,
    setAside: [...parts.setAside.values()],
    rounds,
  };
}

/** A retracted record is a duplicate when it is read again, so a reading that lists one is not whole. */
function withheld(
  listed: string[],
  sent: Map<string, PartEntry[]>,
  standing: Map<string, PartEntry[]>,
): Head["unread"] {
  const files = listed.flatMap((id) =>
    (standing.has(id) ? [] : (sent.get(id) ?? [])).map(({ body }) => body.file ?? body.key),
  );
  return distinct(files).map((file) => ({ file, problem: "what it says was retracted." }));
}
