import { cohorts, type Tally } from "@/db/schema/reliability";
import type { SortKey } from "@/server/evidence/collections";
import { COHORT_STATES } from "@/server/evidence/outcome";
import type { Policy } from "@/server/evidence/policy";
import { included, isRetired, tallyOf } from "@/server/reliability/window";
import type { List, Page } from "@/server/reporting/list";
import { remembered } from "@/server/reporting/remembered";
import { CohortDetail, CohortItem } from "@/server/reporting/replies/cohorts";
import { facetsOf, pageOf, passes, type Traits } from "@/server/reporting/sieve";
import { once } from "@/server/reporting/snapshot";
import { cohortDetail } from "./cohort-detail";
import { type Assessed, assess, cohortItems } from "./cohort-item";

const ORDERS: Record<string, (row: Assessed) => SortKey> = {
  level: ({ authority, cohort }) => [authority.revoked ? 0 : 1, -authority.ceiling, -cohort.activeAt],
  rate: ({ window, cohort, around }) =>
    [tallyOf(window), cohort.allTime].map((tally) => -shareOf(tally, around.policy)),
  time: ({ cohort }) => [-cohort.activeAt],
  name: ({ cohort: { dimensions } }) => [dimensions.agent, dimensions.model ?? "", dimensions.resource ?? ""],
};

// A window, a ceiling and a state all depend on the time asked for, so they cannot be stored and sorted on.
const allCohorts = once(async (snapshot) => {
  const all = await assess(snapshot, await remembered(snapshot, cohorts, snapshot.projects));
  return all.map((row) => ({ row, traits: traitsOf(row) }));
});

export const cohortList: List<CohortItem, CohortDetail> = {
  name: "cohorts",
  filters: [
    "state",
    "level",
    "freshness",
    "severity",
    "resource",
    "capability",
    "agent",
    "model",
    "since",
    "until",
    "q",
  ],
  states: [...COHORT_STATES, "revoked", "awaiting_approval", "probation", "retired"],
  sorts: ["level", "rate", "time", "name"],
  schemas: { item: CohortItem, detail: CohortDetail },

  async page(snapshot, slice): Promise<Page<CohortItem>> {
    const rows = (await allCohorts(snapshot))
      .filter(({ traits }) => passes(traits, slice.filters))
      .map(({ row }) => row);
    const { items, last } = pageOf(
      rows,
      (row) => [...(ORDERS[slice.sort]?.(row) ?? []), row.cohort.id],
      slice,
    );
    return { items: await cohortItems(snapshot, items), last };
  },

  detail: cohortDetail,
  facets: async (snapshot, filters) =>
    facetsOf(
      (await allCohorts(snapshot)).map(({ traits }) => traits),
      filters,
    ),
};

/** One of one is no rate, and must not head the list. */
function shareOf(tally: Tally, { minDecided }: Policy): number {
  return tally.passed + tally.failed >= minDecided ? tally.passed / included(tally) : -1;
}

function traitsOf({ cohort, level: { decision }, authority, state, around }: Assessed): Traits {
  const stale = authority.restrictions.some(({ code }) => code === "evidence_stale") || state === "stale";
  return {
    resource: cohort.dimensions.resource,
    capability: cohort.dimensions.capability,
    agent: cohort.dimensions.agent,
    model: [cohort.dimensions.model, ...cohort.models],
    state: [
      state,
      decision.revoked ? "revoked" : null,
      decision.proposed ? "awaiting_approval" : null,
      decision.probation ? "probation" : null,
      isRetired(cohort, around.now) ? "retired" : null,
    ],
    level: authority.ceiling,
    freshness: stale ? "stale" : state === "ready" ? "fresh" : null,
    severity: cohort.criticalEvents > 0 ? "critical" : null,
    time: cohort.activeAt,
    text: [cohort.id, ...Object.values(cohort.dimensions), ...cohort.models],
  };
}
