import type { Part, PartRecord, PartType } from "@/server/contract/records/mission";
import type { TaskStatus } from "@/server/contract/records/mission/work";
import { formatTime, type Micros } from "@/server/lib/time";
import { type Entry, effectiveTime } from "@/server/rules/entry";
import { rulesAt } from "@/server/rules/versions";
import { checkIntegrity } from "./integrity";
import { assemble, type Head, type Mission } from "./mission";
import { checkId } from "./reviews";

export type PartEntry = Entry<PartType>;

export type FinishedTry = { task: Part<"task">; from: Entry; try: number };

function partKey({ type, body }: PartEntry): string {
  return `${type} ${body.key}`;
}

/** Which record stands for each part of a mission, as the records come one by one. */
export class Parts {
  readonly standing = new Map<string, PartEntry>();
  readonly tries = new Map<string, number>();
  readonly takenAt = new Map<string, Micros>();
  readonly setAside = new Map<string, FinishedTry>();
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
    const isOthers =
      current && entry.sender.role === "agent" && current.sender.id !== entry.sender.id && !ownTask;
    if (!isOthers) this.put(entry);
    else if (entry.type === "task" && current.sender.role === "agent") this.putAside(entry, 1);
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

  private noteTaking(entry: Entry<"task">, before: Entry<"task"> | undefined): void {
    const { key, owner, status } = entry.body;
    const isByAgent = entry.sender.role === "agent";
    const triesAgain = isFinished(before?.body.status) && before?.body.status !== status;
    if (!isByAgent) this.takenAt.delete(key);
    else if (before?.body.owner !== owner || triesAgain) this.takenAt.set(key, entry.position);

    if (isByAgent && before) this.putAside(before, this.tries.get(key) ?? 1);
    if (!isByAgent || isFinished(status)) this.setAside.delete(asideKey(entry));
  }

  private putAside(from: Entry<"task">, count: number): void {
    if (isFinished(from.body.status))
      this.setAside.set(asideKey(from), { task: toPartRecord(from) as Part<"task">, from, try: count });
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

/** A verifier's word on a task is kept until a verifier's next, and an agent's until it finishes the task again. */
function asideKey({ body, sender }: Entry<"task">): string {
  return JSON.stringify([body.key, sender.role === "agent" ? body.owner : null]);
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
