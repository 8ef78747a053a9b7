import { type Cohort, cohorts, type Figures, type Tally } from "@/db/schema/reliability";
import { explain } from "@/server/contract/reasons";
import type { Part, SetUp } from "@/server/contract/replies/overview";
import { sortBy } from "@/server/lib/collections";
import { type Assessed, assess } from "@/server/reporting/autonomy/item";
import { describeWayUp } from "@/server/reporting/autonomy/standing";
import { loadSubjects } from "@/server/reporting/paging/subject-cache";
import type { Snapshot } from "@/server/reporting/snapshot";
import { contrast } from "@/server/rules/reliability/difference";
import { wilsonInterval } from "@/server/rules/reliability/wilson";
import { included, WINDOW_OUTCOMES } from "@/server/rules/reliability/window";
import { loadCounter } from "./counting";
import { countChanges, sumCost, toTally } from "./figures";
import { type Span, splitForTrend } from "./period";

/** The busiest cohorts of a period, by the lower bound of their rates. Those with too few outcomes for one come last. */
export async function selectSetUps(snapshot: Snapshot, period: Span, limit: number): Promise<SetUp[]> {
  const all = await loadSubjects(snapshot, cohorts, snapshot.projects);
  const sifted = all.map((cohort) => ({ cohort, marks: countMarks(cohort, period) }));
  const owners = sortBy(
    sifted.filter(({ marks }) => marks > 0),
    ({ cohort, marks }) => [-marks, -included(cohort.allTime), cohort.id],
  )
    .slice(0, limit)
    .map(({ cohort }) => cohort);
  const assessed = (await assess(snapshot, owners)).map((each) => ({
    ...each,
    project: each.cohort.project,
    cohortId: each.cohort.id,
  }));
  const [earlier, later] = splitForTrend(period);
  const count = await loadCounter(snapshot, assessed, [period, earlier, later]);
  const setUps = assessed.flatMap((each) =>
    toSetUp(snapshot, each, count([each], period), [
      toTally(count([each], earlier)),
      toTally(count([each], later)),
    ]),
  );
  return sortBy(setUps, ({ passed, failed, minDecided, interval, changes, id }) => [
    passed + failed >= minDecided ? -interval[0] : 1,
    -changes,
    id,
  ]);
}

/** How busy a cohort was, as far as its latest outcomes tell. One whose marks do not reach back so far may have been very busy. */
function countMarks({ recent }: Cohort, { from, to }: Span): number {
  if ((recent[WINDOW_OUTCOMES - 1]?.[0] ?? -1) >= from) return WINDOW_OUTCOMES;
  return recent.reduce((sum, [at]) => sum + Number(at >= from && at < to), 0);
}

function toSetUp(
  snapshot: Snapshot,
  assessed: Assessed,
  figures: Figures,
  [earlier, later]: [Tally, Tally],
): SetUp[] {
  const { cohort, level, authority, projectState } = assessed;
  const { minDecided } = projectState.policy;
  const { falselyDone = 0, sentBack = 0, followed = 0, costedPasses = 0, costUsd = 0 } = figures;
  const counted = countChanges(figures);
  const { passed, failed } = toTally(figures);
  const interval = wilsonInterval(passed, counted.changes);
  if (!interval) return [];
  const { ahead, reason } = contrast(later, earlier, minDecided);
  const passes = (tally: Tally): Part => ({ count: tally.passed, of: included(tally) });
  return [
    {
      id: cohort.id,
      project: cohort.project,
      cohort: cohort.dimensions,
      ceiling: authority.ceiling,
      revoked: authority.revoked,
      paused: authority.caps.some((cap) => cap.level === 0),
      proposed: level.decision.proposed,
      next: describeWayUp(snapshot, assessed),
      ...counted,
      passed,
      failed,
      rate: passed / counted.changes,
      interval,
      minDecided,
      trend: {
        direction: ahead && (ahead === "a" ? "better" : "worse"),
        reason: explain(reason),
        earlier: passes(earlier),
        later: passes(later),
      },
      // Only work that it called done can pass.
      falselyDone: { count: falselyDone, of: falselyDone + passed },
      sentBack: { count: sentBack, of: followed },
      cost: {
        ...sumCost(figures),
        passes: costedPasses,
        perPassedUsd: costedPasses > 0 ? costUsd / costedPasses : null,
      },
    },
  ];
}
