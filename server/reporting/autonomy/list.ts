import { cohorts, type Tally } from "@/db/schema/reliability";
import { COHORT_STATES } from "@/server/contract/outcome";
import type { Policy } from "@/server/contract/policy";
import { CohortDetail, CohortItem } from "@/server/contract/replies/cohorts";
import type { SortKey } from "@/server/lib/collections";
import { countFacets, matchesFilters, type Traits, takePage } from "@/server/reporting/paging/in-memory";
import type { List, Page } from "@/server/reporting/paging/list";
import { loadSubjects } from "@/server/reporting/paging/subject-cache";
import { once } from "@/server/reporting/snapshot";
import { included, isRetired, tallyOutcomes } from "@/server/rules/reliability/window";
import { wholeCohortDetail } from "./detail";
import { type Assessed, assess, cohortItems } from "./item";

const ORDERS: Record<string, (row: Assessed) => SortKey> = {
  level: ({ authority, cohort }) => [authority.revoked ? 0 : 1, -authority.ceiling, -cohort.activeAt],
  rate: ({ counted, cohort, projectState }) =>
    [tallyOutcomes(counted), cohort.allTime].map((tally) => -passShare(tally, projectState.policy)),
  time: ({ cohort }) => [-cohort.activeAt],
  name: ({ cohort: { dimensions } }) => [dimensions.agent, dimensions.model ?? "", dimensions.resource ?? ""],
};

// A window, a ceiling and a state all depend on the time asked for, so they cannot be stored and sorted on.
const allCohorts = once(async (snapshot) => {
  const all = await assess(snapshot, await loadSubjects(snapshot, cohorts, snapshot.projects));
  return all.map((row) => ({ row, traits: listTraits(row) }));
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
      .filter(({ traits }) => matchesFilters(traits, slice.filters))
      .map(({ row }) => row);
    const { items, last } = takePage(
      rows,
      (row) => [...(ORDERS[slice.sort]?.(row) ?? []), row.cohort.id],
      slice,
    );
    return { items: await cohortItems(snapshot, items), last };
  },

  detail: wholeCohortDetail,
  facets: async (snapshot, filters) =>
    countFacets(
      (await allCohorts(snapshot)).map(({ traits }) => traits),
      filters,
    ),
};

/** One of one is no rate, and must not head the list. */
function passShare(tally: Tally, { minDecided }: Policy): number {
  return tally.passed + tally.failed >= minDecided ? tally.passed / included(tally) : -1;
}

function listTraits({ cohort, level: { decision }, authority, state, projectState }: Assessed): Traits {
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
      isRetired(cohort, projectState.now) ? "retired" : null,
    ],
    level: authority.ceiling,
    freshness: stale ? "stale" : state === "ready" ? "fresh" : null,
    severity: cohort.criticalEvents > 0 ? "critical" : null,
    time: cohort.activeAt,
    text: [cohort.id, ...Object.values(cohort.dimensions), ...cohort.models],
  };
}
