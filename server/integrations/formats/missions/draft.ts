import type * as z from "zod";
import { digest } from "@/server/contract/ids";
import { FUTURE_HOURS_MAX, MISSION_PARTS_MAX } from "@/server/contract/limits";
import type { PartInput } from "@/server/contract/records/mission";
import type { LogRecord, MissionRecord } from "@/server/contract/records/mission/work";
import type { EvidenceInput } from "@/server/contract/records/record";
import { Notes, type Reading, unreadable } from "@/server/integrations/formats/reading";
import { formatTime, HOUR, type Micros } from "@/server/lib/time";
import { Files } from "./files";
import { fit } from "./fit";
import type { Folder } from "./folder";
import { timeIn } from "./values";

// A growing log then replaces only its last record.
const EVENTS_PER_RECORD = 200;

type Envelope = "project" | "id" | "occurredAt" | "mission";
type Undated<Input> = Input extends unknown ? Omit<Input, Envelope> & { at?: string | null } : never;

/** A part as a reader finds it. Without a time of its own it takes the mission's. */
export type Found<Type extends PartInput["type"] = PartInput["type"]> = Undated<
  Extract<PartInput, { type: Type }>
>;
export type FoundEvent = NonNullable<z.input<typeof LogRecord>["events"]>[number];
export type FoundHead = Omit<z.input<typeof MissionRecord>, Envelope | "type" | "reading">;

/** One mission, as it is being read. */
export class Draft extends Files {
  head: FoundHead = {};
  private narrowedTo: string | null = null;
  private readonly found = new Map<string, Found>();

  constructor(
    folder: Folder,
    readonly key: string,
    /** The folder or file that it was first seen in. */
    readonly path: string,
  ) {
    super(folder);
  }

  /** Two parts with one key are both kept, and told apart by a number. */
  add(part: Found): void {
    let key = part.key;
    for (let copy = 2; this.found.has(`${part.type} ${key}`); copy++) key = `${part.key} (${copy})`;
    this.found.set(`${part.type} ${key}`, { ...part, key });
  }

  get<Type extends Found["type"]>(type: Type, key: string): Found<Type> | undefined {
    return this.found.get(`${type} ${key}`) as Found<Type> | undefined;
  }

  all<Type extends Found["type"]>(type: Type): Found<Type>[] {
    return [...this.found.values()].filter((part) => part.type === type) as Found<Type>[];
  }

  /** Several files speak of one task. What a later one says replaces what an earlier one did. */
  task(key: string, fields: Partial<Found<"task">> = {}): Found<"task"> {
    const said = Object.entries(fields).filter(([, value]) =>
      Array.isArray(value) ? value.length > 0 : value,
    );
    const task: Found<"task"> = {
      type: "task",
      key,
      status: "unknown",
      ...this.get("task", key),
      ...Object.fromEntries(said),
    };
    this.found.set(`task ${key}`, task);
    return task;
  }

  log(file: string, events: FoundEvent[]): void {
    for (let from = 0; from < events.length; from += EVENTS_PER_RECORD) {
      const chunk = events.slice(from, from + EVENTS_PER_RECORD);
      this.add({ type: "log", key: `${file}#${from}`, file, at: chunk[0]?.at, events: chunk });
    }
  }

  /** Keeps the tasks of one phase and what belongs to them. Says whether there were any. */
  narrow(phase: string): boolean {
    const tasks = new Set(this.all("task").flatMap((task) => (task.phase === phase ? task.key : [])));
    for (const [name, part] of this.found) {
      const task = part.type === "task" ? part.key : "task" in part ? part.task : null;
      if (!tasks.has(task ?? "")) this.found.delete(name);
    }
    this.narrowedTo = phase;
    return tasks.size > 0;
  }

  /** Its parts, and last the record that lists them. An id is a digest of the content, so a changed part is a new record. */
  finish(project: string, now: Micros): Reading {
    const parts = [...this.found.values()];
    if (parts.length > MISSION_PARTS_MAX) {
      throw unreadable(
        this.path,
        `the mission has over ${MISSION_PARTS_MAX} parts, which is the limit. Split it.`,
      );
    }
    const horizon = formatTime(now + FUTURE_HOURS_MAX * HOUR);
    const believed = (time: string | null | undefined): string | null =>
      time && time <= horizon ? time : null;
    const earliest = parts.flatMap(({ at }) => at ?? []).sort()[0];
    const start =
      [this.head.startedAt, timeIn(this.key), earliest, this.oldestFile()].map(believed).find(Boolean) ??
      formatTime(0);
    const notes = new Notes();
    const envelope = (occurredAt: string): object => ({ project, id: "-", occurredAt, mission: this.key });
    const seal = (fields: object, occurredAt: string): EvidenceInput => {
      const record = fit({ ...envelope(occurredAt), ...fields }, notes);
      return { ...record, id: digest({ ...record, project: null }).slice(0, 32) };
    };
    const records = parts.flatMap(({ at, ...part }) => {
      const file = part.file ?? this.path;
      if (at && !believed(at))
        this.unread.push({ file, problem: `its time, ${at}, lies in the future, and was left out.` });
      // Only its file can say when an undated task last moved.
      const moving = part.type === "task" && part.status === "in_progress";
      const time = believed(at ?? (moving ? this.folder.modifiedAt(file) : null)) ?? start;
      return this.attempt(file, () => seal(part, time)) ?? [];
    });
    // Several files speak of the mission, and a bad value in one of them must not lose the rest.
    const head = Object.entries(this.head).filter(([name, value]) =>
      this.attempt(this.path, () => fit({ ...envelope(start), type: "mission", [name]: value }, new Notes())),
    );
    const unread = [...this.unread, ...notes.all().map((problem) => ({ file: this.path, problem }))];
    const reading = { records: records.map(({ id }) => id), unread, narrowedTo: this.narrowedTo };
    return {
      records: [...records, seal({ type: "mission", ...Object.fromEntries(head), reading }, start)],
      notes: unread.map(({ file, problem }) => `${file}: ${problem}`),
    };
  }

  private oldestFile(): string | undefined {
    return [this.path, ...this.folder.walk(this.path)]
      .flatMap((file) => this.folder.modifiedAt(file) ?? [])
      .sort()[0];
  }
}

/** The missions of one folder, and the files that they share. */
export class Series extends Files {
  readonly missions = new Map<string, Draft>();

  mission(key: string, path: string): Draft {
    const draft = this.missions.get(key) ?? new Draft(this.folder, key, path);
    this.missions.set(key, draft);
    return draft;
  }
}
