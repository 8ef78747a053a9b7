import { sql } from "drizzle-orm";
import { type Cap, type Level, levels } from "@/db/schema/autonomy";
import { type Cohort, type Mark, outcomes, type Tally } from "@/db/schema/reliability";
import type { CohortState } from "@/server/contract/outcome";
import { explain, reasonsWhere } from "@/server/contract/reasons";
import { DIMENSIONS } from "@/server/contract/records/attempt";
import type { CapReply, CohortItem, Rate } from "@/server/contract/replies/cohorts";
import { loadProjectStates } from "@/server/ledger/queries/autonomy";
import { rowsAt, validAt } from "@/server/ledger/state";
import { byId, distinct, groupBy } from "@/server/lib/collections";
import { formatTime } from "@/server/lib/time";
import { loadSubjects } from "@/server/reporting/paging/subject-cache";
import { authorizedKeys, once, type Snapshot } from "@/server/reporting/snapshot";
import { isOutdated } from "@/server/reporting/status";
import {
  type Authority,
  computeAuthority,
  explainCaps,
  type ProjectState,
} from "@/server/rules/autonomy/authority";
import { levelBar, selectOutcomes } from "@/server/rules/autonomy/bars";
import { showCover } from "@/server/rules/autonomy/decision";
import { wilsonInterval } from "@/server/rules/reliability/wilson";
import {
  cohortState,
  included,
  isRetired,
  selectWindow,
  tallyOutcomes,
} from "@/server/rules/reliability/window";
import { windowStart } from "./outcomes";

/** A cohort with all that the time of the snapshot makes of it. */
export type Assessed = {
  cohort: Cohort;
  level: Level;
  projectState: ProjectState;
  authority: Authority;
  window: Mark[];
  /** The part of the window that counts towards a level. */
  counted: Mark[];
  state: CohortState;
};

export const projectStates = once((snapshot) =>
  loadProjectStates(snapshot, authorizedKeys(snapshot), snapshot.asOf),
);

/** The levels of a few are read by id, and otherwise those of their whole projects. */
export async function assess(
  snapshot: Snapshot,
  all: Cohort[],
  { isFew = all.length === 1 } = {},
): Promise<Assessed[]> {
  if (all.length === 0) return [];
  const findProjectState = await projectStates(snapshot);
  const keys = distinct(all.map(({ project }) => project));
  const projects = new Map(keys.map((project) => [project, findProjectState(project)]));
  const decided = byId(
    await (isFew
      ? rowsAt(
          snapshot,
          levels,
          all.map(({ id }) => id),
        )
      : loadSubjects(snapshot, levels, keys)),
  );
  return all.flatMap((cohort) => {
    const level = decided.get(cohort.id);
    const projectState = projects.get(cohort.project);
    if (!level || !projectState) return [];
    const marks = selectWindow(cohort.recent, projectState.policy, snapshot.asOf);
    const state = cohortState(marks, projectState.policy, snapshot.asOf);
    return [
      {
        cohort,
        level: { ...level, decision: showCover(cohort, level.decision, projectState) },
        projectState,
        authority: computeAuthority(cohort, level.decision, projectState),
        window: marks,
        counted: selectOutcomes(cohort, level.decision, projectState.policy, snapshot.asOf).window,
        state,
      },
    ];
  });
}

export async function cohortItems(snapshot: Snapshot, assessed: Assessed[]): Promise<CohortItem[]> {
  const excluded = await excludedInWindows(snapshot, assessed);
  return assessed.map((each) => cohortItem(snapshot, each, excluded.get(each.cohort.id) ?? {}));
}

export function computeRate(tally: Tally): Rate {
  const count = included(tally);
  return {
    included: count,
    ...tally,
    rate: count > 0 ? tally.passed / count : null,
    interval: wilsonInterval(tally.passed, count),
    proven: tally.proven ?? 0,
    weak: tally.weak ?? 0,
  };
}

export function capReply({ level, match, by, reason, entry }: Cap): CapReply {
  return { level, match, across: DIMENSIONS.filter((name) => !(name in match)), by, reason, entry };
}

function cohortItem(
  { asOf, authorized }: Snapshot,
  { cohort, level, projectState, authority, window, counted, state }: Assessed,
  excluded: Tally["excluded"],
): CohortItem {
  const { decision } = level;
  const { policy } = projectState;
  const outdated = authorized.some((project) => project.key === cohort.project && isOutdated(project));
  const now = reasonsWhere({
    insufficient_evidence: state === "insufficient_evidence",
    evidence_stale: state === "stale",
    merged_work_only: cohort.mergedOnly,
  });
  return {
    id: cohort.id,
    project: cohort.project,
    revision: level.revision,
    reasons: distinct([
      ...reasonsWhere({ state_outdated: outdated }),
      ...explainCaps(authority.caps, decision.proposed ?? decision.level),
      ...decision.reasons,
      ...authority.restrictions.map(({ code }) => code),
      ...now,
    ]).map(explain),
    evidence: distinct([level.entry, ...decision.evidence]),
    cohort: cohort.dimensions,
    models: cohort.models,
    state,
    outdated,
    retired: isRetired(cohort, asOf),
    activeAt: formatTime(cohort.activeAt),
    window: computeRate({ ...tallyOutcomes(window), excluded }),
    allTime: computeRate(cohort.allTime),
    minDecided: policy.minDecided,
    criticalEvents: cohort.criticalEvents,
    autonomy: {
      ...authority,
      previous: decision.previous,
      caps: authority.caps.map(capReply),
      restrictions: authority.restrictions.map((restriction) => ({
        ...restriction,
        ...explain(restriction.code),
      })),
      decision: decision.kind,
      decidedAt: formatTime(level.decidedAt),
      changedAt: formatTime(level.changedAt),
      probation: decision.probation,
      proposed: decision.proposed,
      nextBar:
        decision.level < policy.maximum && !decision.revoked ? levelBar(decision.level + 1, policy) : null,
    },
    sinceRequalified: counted.length < window.length ? computeRate(tallyOutcomes(counted)) : null,
  };
}

async function excludedInWindows(
  snapshot: Snapshot,
  assessed: Assessed[],
): Promise<Map<string, Tally["excluded"]>> {
  const spans = assessed
    .filter(({ cohort }) => Object.keys(cohort.allTime.excluded).length > 0)
    .map(({ cohort, projectState }) => ({
      cohort: cohort.id,
      start: windowStart(cohort, projectState.policy, snapshot.asOf),
    }));
  if (spans.length === 0) return new Map();
  const rows = await snapshot.tx.execute<{ cohort: string; excluded: string; count: number }>(sql`
    select span.cohort, found.* from jsonb_to_recordset(${JSON.stringify(spans)}::jsonb) span(cohort text, start bigint), lateral (
      select excluded, count(*)::int from ${outcomes}
      where cohort_id = span.cohort and occurred_at between span.start and ${snapshot.watermark}
        and excluded is not null and ${validAt(outcomes, snapshot)}
      group by excluded order by excluded) found`);
  return new Map(
    [...groupBy(rows, ({ cohort }) => cohort)].map(([id, own]) => [
      id,
      Object.fromEntries(own.map(({ excluded, count }) => [excluded, count])),
    ]),
  );
}
