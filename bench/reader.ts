// One reader in a process of its own, since a peak of memory never falls: `reader NAME FOLDER...`.
import assert from "node:assert/strict";
import { READERS, type Reader } from "@/test/readers";
import { COVERAGE_READERS } from "./coverage-files";

export type Benched = Omit<Reader, "read"> & { read(folder: string): { records: unknown[] } };

export type Measured = { addedMib: number; smallMs?: number; largeMs?: number };

const [name = "", small = "", large] = process.argv.slice(2);
const readers: Record<string, Benched> = { ...READERS, ...COVERAGE_READERS };
const read = (folder: string) => (): void => assert(readers[name]?.read(folder).records.length);

const before = process.memoryUsage.rss();
read(small)();
const measured: Measured = { addedMib: (process.resourceUsage().maxRSS * 1024 - before) / 2 ** 20 };
if (large) {
  // Ten small readings in a row leave as much garbage to collect as one large one.
  const ten = (): void => void Array.from({ length: 10 }, read(small));
  const rounds = Array.from({ length: 3 }, () => [cpuMs(ten) / 10, cpuMs(read(large))] as const);
  measured.smallMs = Math.min(...rounds.map(([ms]) => ms));
  measured.largeMs = Math.min(...rounds.map(([, ms]) => ms));
}
console.log(JSON.stringify(measured));

/** Processor time, which other work on the machine hardly changes. */
function cpuMs(work: () => void): number {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}
