// One reader in a process of its own, since a peak of memory never falls: `reader NAME FOLDER...`.
import assert from "node:assert/strict";
import { READERS } from "@/test/readers";
import { inTurn } from "./timing";

export type Measured = { addedMib: number; smallMs?: number; largeMs?: number };

const [name = "", small = "", large] = process.argv.slice(2);
const read = (folder: string) => (): void => assert(READERS[name]?.read(folder).records.length);

const before = process.memoryUsage.rss();
read(small)();
const measured: Measured = { addedMib: (process.resourceUsage().maxRSS * 1024 - before) / 2 ** 20 };
if (large) {
  // Ten small readings in a row leave as much garbage to collect as one large one.
  const ten = (): void => void Array.from({ length: 10 }, read(small));
  const times = await inTurn({ ten, large: read(large) }, { rounds: 4, warmUps: 0 });
  Object.assign(measured, { smallMs: Math.min(...times.ten) / 10, largeMs: Math.min(...times.large) });
}
console.log(JSON.stringify(measured));
