import { PART_TYPES, type Part, type PartRecord, type PartType } from "@/server/contract/records/mission";
import type { TaskStatus } from "@/server/contract/records/mission/work";
import { distinct, groupBy } from "@/server/lib/collections";
import { formatTime, type Micros } from "@/server/lib/time";
import { type Entry, effectiveTime, ofType, unretracted } from "@/server/rules/entry";
import { rulesAt } from "@/server/rules/versions";
import { checkIntegrity } from "./integrity";
import { assemble, type Head, type Mission } from "./mission";
import { checkId } from "./reviews";

type PartEntry = Entry<PartType>;

/** A mission as its records now describe it. A later record of a key replaces the earlier one. */
export type MissionState = {
  mission: Mission;
  reading: Entry<"mission"> | undefined;
  entryOf(type: PartType, key: string): PartEntry | undefined;
  /** By task, how often it has been finished. */
  tries: Map<string, number>;
  /** By task, when an agent's token took it or began another try. A task that a verifier gave out has no time. */
  takenAt: Map<string, Micros>;
  /** By check, how many rounds it has had. A review that is rewritten is one more. */
  rounds: Map<string, number>;
};

function partKey({ type, body }: PartEntry): string {
  return `${type} ${body.key}`;
}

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
  return { mission: parts.mission(head), reading, entryOf, tries, takenAt, rounds };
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

class Parts {
  readonly standing = new Map<string, PartEntry>();
  readonly tries = new Map<string, number>();
  readonly takenAt = new Map<string, Micros>();
  readonly rounds = new Map<string, number>();
  private readonly statuses = new Map<string, string>();

  constructor(private readonly key: string) {}

  mission(head: Head | null = null): Mission {
    return assemble(this.key, head, [...this.standing.values()].map(toPartRecord));
  }

  /** The later record of a key stands. An agent replaces only its own word, or its own task. */
  offer(entry: PartEntry): void {
    const current = this.standing.get(partKey(entry));
    if (current && effectiveTime(entry) < effectiveTime(current) && !outranks(entry, current)) return;
    const ownTask =
      entry.type === "task" &&
      current?.type === "task" &&
      [null, entry.body.owner].includes(current.body.owner);
    if (current && entry.sender.role === "agent" && current.sender.id !== entry.sender.id && !ownTask) return;
    this.put(entry);
  }

  /** What an earlier reading listed and this one does not is gone, unless its file could not be read. */
  read(found: PartEntry[], unread: Set<string>, wasRead: (entry: PartEntry) => boolean): void {
    const kept = new Set([...found.map(partKey), ...this.evidenceOfMismatches()]);
    for (const [name, entry] of this.standing) {
      if (wasRead(entry) && !kept.has(name) && !unread.has(entry.body.file ?? "")) this.standing.delete(name);
    }
    for (const entry of found) {
      const current = this.standing.get(partKey(entry));
      const lost =
        entry.type === "task" && entry.body.status === "unknown" && unread.has(current?.body.file ?? "");
      if (current !== entry && !lost) this.put(entry);
    }
  }

  /** Deleting a manifest does not make a file match it. */
  private evidenceOfMismatches(): string[] {
    if (![...this.standing.values()].some(({ type }) => type === "manifest")) return [];
    return checkIntegrity(this.mission()).mismatches.flatMap(({ manifest, file }) => [
      `manifest ${manifest}`,
      `artifact ${file}`,
    ]);
  }

  private noteTaking({ body, sender, position }: Entry<"task">, before: Entry<"task"> | undefined): void {
    const changesHands = before?.body.owner !== body.owner;
    const triesAgain = isFinished(before?.body.status) && before?.body.status !== body.status;
    if (sender.role !== "agent") this.takenAt.delete(body.key);
    else if (changesHands || triesAgain) this.takenAt.set(body.key, position);
  }

  private put(entry: PartEntry): void {
    const replaced = this.standing.get(partKey(entry));
    this.standing.set(partKey(entry), entry);
    if (entry.type === "task") this.noteTaking(entry, replaced?.type === "task" ? replaced : undefined);
    const count = (counts: Map<string, number>, key: string): unknown =>
      counts.set(key, (counts.get(key) ?? 0) + 1);
    if (entry.type === "review" && entry.body.verdict !== "pending") {
      count(this.rounds, checkId(toPartRecord(entry) as Part<"review">));
    }
    if (entry.type !== "task" || entry.body.status === "unknown") return;
    const { key, status } = entry.body;
    if (isFinished(status) && status !== this.statuses.get(key)) count(this.tries, key);
    this.statuses.set(key, status);
  }
}

function isFinished(status: TaskStatus | undefined): boolean {
  return status === "completed" || status === "failed";
}

/** An agent must not silence a verifier by using its key first. But a late plan does not undo its owner's progress. */
function outranks(entry: PartEntry, current: PartEntry): boolean {
  if (current.sender.role !== "agent" || entry.sender.role === "agent") return false;
  const isPlan =
    entry.type === "task" &&
    current.type === "task" &&
    !isFinished(entry.body.status) &&
    [null, current.body.owner].includes(entry.body.owner);
  return !isPlan && rulesAt(entry.schemaVersion).verifiersOutrankAgents;
}

/** Whatever an agent calls its check, it is its own. */
function toPartRecord(entry: PartEntry): PartRecord {
  const own = entry.type === "review" && entry.sender.role === "agent";
  return {
    ...entry.body,
    occurredAt: formatTime(effectiveTime(entry)),
    ...(own && { kind: "self_check" }),
  } as PartRecord;
}
