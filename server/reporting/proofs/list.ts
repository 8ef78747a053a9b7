import type { Goal } from "@/db/schema/proofs";
import { severityRank } from "@/server/contract/fields";
import { NAME_LENGTH_MAX } from "@/server/contract/limits";
import { GOAL_STATES, GOAL_STATUSES, type GoalState } from "@/server/contract/records/proof";
import { GoalDetail, GoalItem } from "@/server/contract/replies/proofs";
import type { SortKey } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import { annotated } from "@/server/reporting/annotations";
import { countFacets, matchesFilters, type Traits, takePage } from "@/server/reporting/paging/in-memory";
import type { List, Page } from "@/server/reporting/paging/list";
import type { Snapshot } from "@/server/reporting/snapshot";
import { goalState, isStale } from "@/server/rules/proofs/summary";
import { goalDetail } from "./detail";
import { allGoals, goalItem } from "./item";

const GRAVEST_FIRST: GoalState[] = [
  "failed",
  "runner_failure",
  "blocked",
  "inconclusive",
  "not_run",
  "passed",
];

const ORDERS: Record<string, (goal: Goal, asOf: Micros) => SortKey> = {
  state: (goal, asOf) => [
    Number(goal.status === "archived"),
    GRAVEST_FIRST.indexOf(goalState(goal)),
    Number(!isStale(goal, asOf)),
    severityRank(goal.definition?.severity ?? "low"),
    goal.key,
  ],
  // A cursor carries this, and a title may be longer than a cursor.
  name: ({ definition, key }) => [(definition?.title ?? key).slice(0, NAME_LENGTH_MAX).toLowerCase()],
  time: (goal) => [-lastProofTime(goal)],
};

export const goalList: List<GoalItem, GoalDetail> = {
  name: "proofs",
  filters: ["state", "freshness", "severity", "resource", "capability", "mission", "since", "until", "q"],
  states: [...GOAL_STATES, ...GOAL_STATUSES, "working", "flaky", "pending"],
  sorts: ["state", "name", "time"],
  schemas: { item: GoalItem, detail: GoalDetail },

  async page(snapshot, slice): Promise<Page<GoalItem>> {
    const { asOf } = snapshot;
    const rows = (await goalsShown(snapshot)).filter((goal) =>
      matchesFilters(goalTraits(goal, asOf), slice.filters),
    );
    const { items, last } = takePage(
      rows,
      (goal) => [...(ORDERS[slice.sort]?.(goal, asOf) ?? []), goal.id],
      slice,
    );
    return {
      items: await annotated(
        snapshot,
        items.map((goal) => goalItem(goal, asOf)),
      ),
      last,
    };
  },

  detail: goalDetail,
  facets: async (snapshot, filters) =>
    countFacets(
      (await goalsShown(snapshot)).map((goal) => goalTraits(goal, snapshot.asOf)),
      filters,
    ),
};

export function goalTraits(goal: Goal, asOf: Micros): Traits {
  const { definition, standing, status } = goal;
  const state = goalState(goal);
  const stale = isStale(goal, asOf);
  const working = state === "passed" && !stale && status !== "archived";
  return {
    resource: definition?.resource,
    capability: definition?.capability,
    mission: definition?.mission,
    severity: definition?.severity,
    state: [
      state,
      status,
      working ? "working" : null,
      standing.flaky && "flaky",
      goal.requests[0] && "pending",
    ],
    freshness: stale ? "stale" : state === "passed" ? "fresh" : null,
    time: lastProofTime(goal),
    text: [goal.id, goal.key, definition?.title, standing.current?.commit, standing.firstFailing?.commit],
  };
}

async function goalsShown(snapshot: Snapshot): Promise<Goal[]> {
  return (await allGoals(snapshot)).filter(({ project }) => snapshot.projects.includes(project));
}

function lastProofTime({ standing, since }: Goal): Micros {
  return standing.current?.occurredAt ?? since;
}
