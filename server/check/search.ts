// Finds the few that matter among many, by trying them in groups. Pure but for the trial that it is given.

/** Null when there is no time left to find out. */
export type Trial<Item> = (group: Item[]) => Promise<"green" | "red" | null>;

/**
 * Goes through the items in their order, until each was in a green group or was red by itself.
 * A group is about as large as the gaps between the red ones so far, so the trials are few
 * where red ones are rare, and hardly more than one for each item where they are common.
 */
export async function searchGroups<Item>(items: Item[], trial: Trial<Item>): Promise<void> {
  let [next, reds] = [0, 0];
  // How many from `next` on are known to have a red one among them.
  let suspects = 0;
  while (next < items.length) {
    const gap = (next - reds + items.length / 4) / (reds + 1);
    const size = Math.max(1, Math.floor(suspects > 0 ? suspects / 2 : Math.min(gap, items.length - next)));
    const outcome = await trial(items.slice(next, next + size));
    if (outcome === null) return;
    if (outcome === "green") [next, suspects] = [next + size, Math.max(0, suspects - size)];
    else if (size > 1) suspects = size;
    else [next, reds, suspects] = [next + 1, reds + 1, 0];
  }
}
