import { deriveId, sha256 } from "@/server/contract/ids";
import {
  LIST_LENGTH_MAX,
  NAME_LENGTH_MAX,
  PAYLOAD_BYTES_MAX,
  TEXT_BYTES_MAX,
} from "@/server/contract/limits";
import { Problem } from "@/server/contract/problem";
import type { EvidenceInput } from "@/server/contract/records/record";
import { mask } from "@/server/lib/mask";

/** What a reader is given. `path` is how messages name the file. */
export type SourceFile = { path: string; bytes: Uint8Array };

export type Reading = {
  records: EvidenceInput[];
  /** What was skipped or shortened. Any note makes the import partial. */
  notes: string[];
  /** Oddities that lost nothing. They are only shown. */
  warnings?: string[];
  /** Where a record came from, such as `runs.ndjson:12`. */
  placeOf?: (index: number) => string | undefined;
};

export type SourceInput = Extract<EvidenceInput, { type: "source" }>;

const ELLIPSIS = "…";
const CUT_MARK = "\n[cut]\n";
const HASH_LENGTH = 12;

/** Refuses a file, naming the place. The complaint says what is wrong and how to put it right. */
export function unreadable(path: string, complaint: string, line?: number): Problem {
  return new Problem("invalid_input", `${path}${line === undefined ? "" : `:${line}`}: ${complaint}`);
}

/** UTF-8, with or without a byte order mark. */
export function decodeText({ path, bytes }: SourceFile): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw unreadable(path, "the file is not UTF-8 text. Save it as UTF-8.");
  }
}

/** Fits outside values to the limits, and keeps a note of each kind of loss. `what` is a noun, such as "a title". */
export class Notes {
  private readonly counts = new Map<string, number>();

  add(note: string): void {
    this.counts.set(note, (this.counts.get(note) ?? 0) + 1);
  }

  /** A long name ends in a hash of the whole, so that two of them stay apart. */
  name(value: string, what: string): string {
    const name = this.storable(value, what);
    if (name.length <= NAME_LENGTH_MAX) return name;
    this.add(`Shortened ${what} to ${NAME_LENGTH_MAX} characters.`);
    const tail = ELLIPSIS + sha256(name).slice(0, HASH_LENGTH);
    return keepStart(name, NAME_LENGTH_MAX - tail.length) + tail;
  }

  text(value: string, what: string): string {
    const text = this.storable(value, what);
    if (Buffer.byteLength(text) <= TEXT_BYTES_MAX) return text;
    this.add(`Shortened ${what} to ${TEXT_BYTES_MAX / 1024} KiB.`);
    return keepStart(text, TEXT_BYTES_MAX - Buffer.byteLength(ELLIPSIS)) + ELLIPSIS;
  }

  /** Here `what` is a plural, such as "changed files". */
  list<Item>(items: Item[], what: string): Item[] {
    if (items.length > LIST_LENGTH_MAX)
      this.add(`Kept the first ${LIST_LENGTH_MAX} of ${items.length} ${what}.`);
    return items.slice(0, LIST_LENGTH_MAX);
  }

  /** Keeps the head and the tail of long output. */
  payload(value: string, what: string): string {
    const text = this.storable(value, what);
    if (Buffer.byteLength(text) <= PAYLOAD_BYTES_MAX) return text;
    this.add(`Cut the middle out of ${what}, to fit ${PAYLOAD_BYTES_MAX / 1024 / 1024} MiB.`);
    const bytes = Buffer.from(mask(text));
    const half = Math.min(PAYLOAD_BYTES_MAX / 2 - 2 * CUT_MARK.length, bytes.length >> 1);
    return bytes.subarray(0, half).toString() + CUT_MARK + bytes.subarray(-half).toString();
  }

  /** Replaces what a database cannot hold. */
  storable(value: string, what: string): string {
    const clean = value.replace(/[\0\p{Surrogate}]/gu, "\uFFFD");
    if (clean !== value) this.add(`Replaced a NUL or a broken character in ${what}.`);
    return clean;
  }

  all(): string[] {
    return [...this.counts].map(([note, count]) => (count > 1 ? `${note} (${count} times)` : note));
  }
}

/** Says how the reading of a source went. The same reading gives the same record, so a repeat adds nothing. */
export function sourceRecord(
  project: string,
  name: string,
  occurredAt: string,
  notes: string[],
): SourceInput {
  const fit = new Notes();
  const kept = fit.list(notes, "notes").map((note) => fit.text(note, "a note"));
  return {
    type: "source",
    project,
    id: deriveId("reading", name, occurredAt, ...kept),
    occurredAt,
    name: fit.name(name, "a name"),
    state: notes.length > 0 ? "partial" : "current",
    notes: kept,
  };
}

/** Masks first, since half a secret no longer looks like one. Never cuts inside a character. */
export function keepStart(text: string, bytes: number): string {
  const masked = mask(text);
  return masked.slice(0, new TextEncoder().encodeInto(masked, new Uint8Array(bytes)).read);
}

export function joinReadings(readings: Reading[]): Reading {
  return {
    records: readings.flatMap((reading) => reading.records),
    notes: readings.flatMap((reading) => reading.notes),
    warnings: readings.flatMap((reading) => reading.warnings ?? []),
    placeOf: (index) => {
      let start = 0;
      for (const { records, placeOf } of readings) {
        if (index < start + records.length) return placeOf?.(index - start);
        start += records.length;
      }
      return undefined;
    },
  };
}
