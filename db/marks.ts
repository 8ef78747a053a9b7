import { customType } from "drizzle-orm/pg-core";
import type { OutcomeClass } from "@/server/contract/outcome";
import type { Micros } from "@/server/lib/time";

/** An included outcome, cut down to what a rate needs. Only a pass has a grade, and never one of 0. */
export type Mark = [at: Micros, outcomeClass: OutcomeClass, grade?: number];

// These numbers are on disk.
const CODES: Record<OutcomeClass, number> = {
  passed: 0,
  failed: 1,
  inconclusive: 2,
  blocked: 3,
  notTested: 4,
  unknown: 5,
};
// A pass whose grade follows in one more byte.
const GRADED = 7;
const CLASSES = new Map(Object.entries(CODES).map(([name, code]) => [code, name as OutcomeClass]));

// Three bits of class, then 53 of time.
const MARK_BYTES = 7;
const LOW = 2 ** 48;

/** Marks, packed. As JSON, a cohort's 200 would take five times the room, and be compressed at each change. */
export const marks = customType<{ data: Mark[]; driverData: Buffer | string }>({
  dataType: () => "bytea",
  toDriver(all) {
    const bytes = Buffer.alloc(all.length * (MARK_BYTES + 1));
    let end = 0;
    for (const [at, outcomeClass, grade] of all) {
      end = bytes.writeUInt8(((grade ? GRADED : CODES[outcomeClass]) << 5) | Math.floor(at / LOW), end);
      end = bytes.writeUIntBE(at % LOW, end, MARK_BYTES - 1);
      if (grade) end = bytes.writeUInt8(grade, end);
    }
    return `\\x${bytes.toString("hex", 0, end)}`;
  },
  fromDriver(stored) {
    // Inside JSON, it comes as text.
    const bytes = typeof stored === "string" ? Buffer.from(stored.slice(2), "hex") : stored;
    const all: Mark[] = [];
    for (let start = 0; start < bytes.length; start += MARK_BYTES) {
      const high = bytes.readUInt8(start);
      const at = (high & 31) * LOW + bytes.readUIntBE(start + 1, MARK_BYTES - 1);
      if (high >> 5 === GRADED) all.push([at, "passed", bytes.readUInt8(start++ + MARK_BYTES)]);
      else all.push([at, CLASSES.get(high >> 5) ?? "unknown"]);
    }
    return all;
  },
});
