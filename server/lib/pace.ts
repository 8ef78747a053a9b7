// One thread serves every request. Long work gives way, so that an agent's question is answered in between.

import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 4;
const SLICE_ITEMS = 1_000;

let busySince: number | null = null;

function isOverdue(): boolean {
  if (busySince === null) {
    busySince = performance.now();
    setImmediate(() => {
      busySince = null;
    });
  }
  return performance.now() - busySince > SLICE_MS;
}

export async function giveWay(): Promise<void> {
  if (isOverdue()) await nextTurn();
}

export async function mapPaced<Item, Result>(
  items: Iterable<Item>,
  each: (item: Item, index: number) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    if (isOverdue()) await nextTurn();
    results.push(each(item, results.length));
  }
  return results;
}

/** For the items of so many lists that even joining them would hold the thread. */
export async function inSlices<Item, Found>(
  lists: readonly Item[][],
  each: (some: Item[]) => Promise<Iterable<Found>>,
): Promise<Found[]> {
  const found: Found[] = [];
  let slice: Item[] = [];
  for (const [index, list] of lists.entries()) {
    slice = slice.concat(list);
    if (slice.length < SLICE_ITEMS && index < lists.length - 1) continue;
    await giveWay();
    for (const item of await each(slice)) found.push(item);
    slice = [];
  }
  return found;
}
