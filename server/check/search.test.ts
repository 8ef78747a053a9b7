import { expect, test } from "vitest";
import { searchGroups } from "./search";

async function search(count, reds, trialsMax = Infinity) {
  const known = { green: [], red: [], trials: 0 };
  await searchGroups([...Array(count).keys()], async (group) => {
    if (known.trials === trialsMax) return null;
    known.trials++;
    const outcome = group.some((item) => reds.includes(item)) ? "red" : "green";
    if (outcome === "green" || group.length === 1) known[outcome].push(...group);
    return outcome;
  });
  return known;
}

test("any 3 among 40 are found in at most 25 trials", async () => {
  let most = 0;
  for (let a = 0; a < 40; a++)
    for (let b = a + 1; b < 40; b++)
      for (let c = b + 1; c < 40; c++) {
        const { green, red, trials } = await search(40, [a, b, c]);
        expect(`${green.length} ${red}`).toBe(`37 ${[a, b, c]}`);
        most = Math.max(most, trials);
      }
  expect(most).toBeLessThanOrEqual(25);
});

test("where all are red, it takes hardly more than a trial for each", async () => {
  const { red, trials } = await search(10, [...Array(10).keys()]);
  expect([red.length, trials]).toEqual([10, 11]);
});

test("when time runs out, the first ones are those that are known", async () => {
  expect(await search(40, [39], 1)).toMatchObject({ green: [...Array(10).keys()], red: [] });
});
