import type { Cohort } from "@/db/schema/reliability";
import { groupBy, sortBy } from "@/server/lib/collections";

type Pairing = { pairs: [Cohort, Cohort][]; unpaired: Cohort[] };

/**
 * Sets two models' cohorts side by side where they did the same kind of work on the same resource: those
 * that differ in nothing else or, where there are none, the one of each that was active last.
 */
export function pairModels(ofA: Cohort[], ofB: Cohort[]): Pairing {
  const rivals = groupBy(latestFirst(ofB), workKey);
  const pairs = [...groupBy(latestFirst(ofA), workKey)].flatMap(([work, own]): Pairing["pairs"] => {
    const others = rivals.get(work) ?? [];
    const bySetUp = new Map(others.map((cohort) => [setUpKey(cohort), cohort]));
    const twins = own.flatMap((a): Pairing["pairs"] => {
      const b = bySetUp.get(setUpKey(a));
      return b ? [[a, b]] : [];
    });
    return twins.length === 0 && own[0] && others[0] ? [[own[0], others[0]]] : twins;
  });
  const paired = new Set(pairs.flat());
  const order = (cohort: Cohort): string[] => [workKey(cohort), setUpKey(cohort), cohort.id];
  return {
    pairs: sortBy(pairs, ([a]) => order(a)),
    unpaired: sortBy(
      [...ofA, ...ofB].filter((cohort) => !paired.has(cohort)),
      order,
    ),
  };
}

function latestFirst(cohorts: Cohort[]): Cohort[] {
  return sortBy(cohorts, ({ activeAt, id }) => [-activeAt, id]);
}

export function workKey({ project, dimensions: { resource, capability } }: Cohort): string {
  return JSON.stringify([project, resource, capability]);
}

function setUpKey({ dimensions: { agent, harness, config } }: Cohort): string {
  return JSON.stringify([agent, harness, config]);
}
