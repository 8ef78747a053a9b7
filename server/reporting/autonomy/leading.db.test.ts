import { expect, test } from "vitest";
import { DAY, formatTime } from "@/server/lib/time";
import { apiOf, type Json } from "@/test/api";
import { useProjects } from "@/test/project";
import { seeded } from "@/test/random";
import { attempt, freshId, verified } from "@/test/records";

const newProject = useProjects();

test("the pages of a past instant list the cohorts as that instant did, whatever holds them below their levels", async () => {
  const shop = await newProject();
  const api = apiOf(shop);
  const random = seeded(3);
  const cohorts = Array.from({ length: 24 }, (_, index) => ({
    agent: `agent-${index % 8}`,
    resource: `part-${index}`,
  }));
  for (const [index, cohort] of cohorts.entries()) {
    // The first half grows stale.
    if (index === 12) shop.pass(15 * DAY);
    await shop.send(verified(random.pick([1, 12, 30]), "passed", { cohort }));
  }
  await shop.send(attempt(freshId("a"), { cohort: cohorts[20], critical: true }));
  await api.act("autonomy.cap", await shop.level(cohorts[22]), { level: 0 });

  const pages = async (query: string): Promise<Json[]> => {
    const found: Json[] = [];
    for (let next: string | null = `/cohorts?limit=3&${query}`; next; ) {
      const { items, nextCursor }: Json = await api.read(next);
      found.push(...items.map(({ id, autonomy: { earned, ceiling } }: Json) => ({ id, earned, ceiling })));
      next = nextCursor && `/cohorts?limit=3&${query}&cursor=${nextCursor}`;
    }
    return found;
  };
  const filters = ["", "level=1", "agent=agent-3"].map((filter) => `project=${shop.key}&${filter}`);
  const then = [];
  for (const filter of filters) then.push(await pages(filter));
  const at = formatTime(shop.now());
  await shop.send(cohorts.map((cohort) => verified(5, "failed", { cohort })));

  expect(then[0]).toHaveLength(24);
  expect(then[0]!.filter(({ earned, ceiling }) => ceiling < earned).length).toBeGreaterThan(5);
  for (const [index, filter] of filters.entries())
    expect(await pages(`${filter}&at=${at}`)).toEqual(then[index]);
});
