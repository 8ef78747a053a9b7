import { customType } from "drizzle-orm/pg-core";
import type { OutcomeClass } from "@/server/contract/outcome";
import type { Micros } from "@/server/lib/time";

/** An included outcome, cut down to what a rate needs. */
export type Mark = [at: Micros, outcomeClass: OutcomeClass];

// These numbers are on disk. A new class takes a new one, up to 7.
const CODES: Record<OutcomeClass, number> = {
  passed: 0,
  failed: 1,
  inconclusive: 2,
  blocked: 3,
  notTested: 4,
  unknown: 5,
};
const CLASSES = new Map(Object.entries(CODES).map(([name, code]) => [code, name as OutcomeClass]));

// Three bits of class, then 53 of time.
const MARK_BYTES = 7;
const LOW = 2 ** 48;

/** Marks, packed. As JSON, a cohort's 200 would take five times the room, and be compressed at each change. */
export const marks = customType<{ data: Mark[]; driverData: Buffer | string }>({
  dataType: () => "bytea",
  toDriver(all) {
    const bytes = Buffer.alloc(all.length * MARK_BYTES);
    for (const [index, [at, outcomeClass]] of all.entries()) {
      bytes.writeUInt8((CODES[outcomeClass] << 5) | Math.floor(at / LOW), index * MARK_BYTES);
      bytes.writeUIntBE(at % LOW, index * MARK_BYTES + 1, MARK_BYTES - 1);
    }
    return `\\x${bytes.toString("hex")}`;
  },
  fromDriver(stored) {
    // Inside JSON, it comes as text.
    const bytes = typeof stored === "string" ? Buffer.from(stored.slice(2), "hex") : stored;
    const all: Mark[] = [];
    for (let at = 0; at < bytes.length; at += MARK_BYTES) {
      const high = bytes.readUInt8(at);
      all.push([
        (high & 31) * LOW + bytes.readUIntBE(at + 1, MARK_BYTES - 1),
        CLASSES.get(high >> 5) ?? "unknown",
      ]);
    }
    return all;
  },
});
