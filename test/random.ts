import { createHash } from "node:crypto";

/** Random choices that a seed repeats. */
export function seeded(seed: number) {
  let drawn = 0;
  /** From 0 up to, and without, 1. */
  const next = () => createHash("sha1").update(`${seed}/${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (count: number) => Math.floor(next() * count);
  return {
    next,
    below,
    chance: (share: number) => next() < share,
    pick: <Item>(items: readonly Item[]) => items[below(items.length)]!,
  };
}

export type Random = ReturnType<typeof seeded>;
