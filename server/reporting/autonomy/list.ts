import { cohorts, type Tally } from "@/db/schema/reliability";
import { COHORT_STATES } from "@/server/contract/outcome";
import type { Policy } from "@/server/contract/policy";
import { CohortDetail, CohortItem } from "@/server/contract/replies/cohorts";
import type { SortKey } from "@/server/lib/collections";
import { loadChoices } from "@/server/reporting/paging/choices";
import { countFacets, matchesFilters, type Traits, takePage } from "@/server/reporting/paging/in-memory";
import type { List, Page, Slice } from "@/server/reporting/paging/list";
import { loadSubjects } from "@/server/reporting/paging/subject-cache";
import { once, type Snapshot } from "@/server/reporting/snapshot";
import { included, isRetired, tallyOutcomes } from "@/server/rules/reliability/window";
import { wholeCohortDetail } from "./detail";
import { type Assessed, assess, cohortItems } from "./item";
import { loadLeading, placeByLevel } from "./leading";

const ORDERS: Record<string, (row: Assessed) => SortKey> = {
  level: placeByLevel,
  rate: ({ counted, cohort, projectState }) => [
    ...[tallyOutcomes(counted), cohort.allTime].map((tally) => -passShare(tally, projectState.policy)),
    cohort.id,
  ],
  time: ({ cohort }) => [-cohort.activeAt, cohort.id],
  name: ({ cohort: { id, dimensions } }) => [
    dimensions.agent,
    dimensions.model ?? "",
    dimensions.resource ?? "",
    id,
  ],
};

// Offered without counts at a past instant, where counting would fetch every cohort.
const CHOICES = {
  state: [...COHORT_STATES, "revoked", "awaiting_approval", "probation", "retired"],
  level: ["0", "1", "2", "3", "4", "5"],
  freshness: ["fresh", "stale"],
  severity: ["critical"],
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
  states: CHOICES.state,
  sorts: ["level", "rate", "time", "name"],
  schemas: { item: CohortItem, detail: CohortDetail },

  async page(snapshot, slice): Promise<Page<CohortItem>> {
    const keyOf = (row: Assessed): SortKey => ORDERS[slice.sort]?.(row) ?? [];
    const { items, last } = takePage(await loadCandidates(snapshot, slice), keyOf, slice);
    return { items: await cohortItems(snapshot, items), last };
  },

  detail: wholeCohortDetail,
  facets: async (snapshot, filters) =>
    snapshot.historical
      ? loadChoices(snapshot, CHOICES)
      : countFacets(
          (await allCohorts(snapshot)).map(({ traits }) => traits),
          filters,
        ),
};

async function loadCandidates(
  snapshot: Snapshot,
  { filters, sort, reversed, after, limit }: Slice,
): Promise<Assessed[]> {
  const isFiltered = Object.values(filters).some((value) => value !== undefined);
  if (snapshot.historical && sort === "level" && !reversed && !isFiltered)
    return loadLeading(snapshot, limit + 1, after);
  return (await allCohorts(snapshot))
    .filter(({ traits }) => matchesFilters(traits, filters))
    .map(({ row }) => row);
}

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
