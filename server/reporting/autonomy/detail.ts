import { sql } from "drizzle-orm";
import { levels } from "@/db/schema/autonomy";
import { entries, LEVEL_MOVES } from "@/db/schema/ledger";
import { type Cohort, cohorts, type Mark, outcomes } from "@/db/schema/reliability";
import type { Finding } from "@/db/schema/sentinel";
import { attempts } from "@/db/schema/verification";
import { MEASURES, type Measure } from "@/server/contract/outcome";
import { explain } from "@/server/contract/reasons";
import type { CohortDetail, TrendPoint } from "@/server/contract/replies/cohorts";
import type { AdmissionDecision } from "@/server/contract/requests/action";
import { selectEntries } from "@/server/ledger/history";
import { FINDINGS_SHOWN } from "@/server/ledger/queries/autonomy";
import { loadOpenFindings, openIn } from "@/server/ledger/queries/findings";
import { among } from "@/server/ledger/sql";
import { rowAt, stateRows } from "@/server/ledger/state";
import { distinct } from "@/server/lib/collections";
import { formatTime } from "@/server/lib/time";
import { loadTimeline } from "@/server/reporting/activity/timeline";
import { findingItem } from "@/server/reporting/findings/list";
import { type Snapshot, visible } from "@/server/reporting/snapshot";
import { admit, findingsCovering } from "@/server/rules/autonomy/authority";
import { ofType } from "@/server/rules/entry";
import { median, selectWindow, tallyOutcomes } from "@/server/rules/reliability/window";
import { criticalEvent } from "@/server/rules/sentinel/detectors/critical-event";
import { covers } from "@/server/rules/sentinel/finding";
import { type Assessed, assess, cohortItems, computeRate } from "./item";
import { windowQuery } from "./outcomes";
import { authorityNow, describeStanding, nextLevel } from "./standing";

const TREND_POINTS = 40;
const MOVES_SHOWN = 50;
const LEVELS = [0, 1, 2, 3, 4, 5];

/** With every finding that covers it, of which there may be thousands. */
export async function wholeCohortDetail(snapshot: Snapshot, id: string): Promise<CohortDetail | undefined> {
  const detail = await cohortDetail(snapshot, id);
  if (!detail || detail.findings.length === detail.findingCounts.all) return detail;
  const covering = await loadOpenFindings(snapshot, [detail.project], sql`cover is not null`);
  const own = covering.filter(({ observation }) => covers(observation.covers, id, detail.cohort.resource));
  return { ...detail, findings: own.map((finding) => findingItem(finding, snapshot.asOf)) };
}

/** With only the gravest findings, for a page. */
export async function cohortDetail(snapshot: Snapshot, id: string): Promise<CohortDetail | undefined> {
  const assessed = await assessOne(snapshot, id);
  const [item] = assessed ? await cohortItems(snapshot, [assessed]) : [];
  if (!assessed || !item) return undefined;
  const { cohort, level, projectState } = assessed;
  const { decision } = level;
  const counted = await stateRows(snapshot, outcomes, windowQuery(snapshot, cohort, projectState.policy));
  const findings = findingsCovering(cohort, projectState);
  const own = findings.filter(({ detector }) => detector === criticalEvent.name).map((finding) => finding.id);
  return {
    ...item,
    measures: {
      window: measuresBy((measure) => counted.filter(({ measures }) => measures.includes(measure)).length),
      allTime: measuresBy((measure) => cohort.measures[measure] ?? 0),
    },
    costUsd: summarizeMedian(counted.map(({ costUsd }) => costUsd)),
    durationMs: summarizeMedian(counted.map(({ durationMs }) => durationMs)),
    windowDays: projectState.policy.windowDays,
    policy: { version: decision.policyVersion, thresholds: decision.thresholds },
    revokedFor: await revokedFor(snapshot, assessed, own.length === 0),
    standing: describeStanding(snapshot, assessed),
    next: nextLevel(assessed),
    findings: findings.map((finding) => findingItem(finding, snapshot.asOf)),
    findingCounts: await countCovering(snapshot, cohort, findings),
    trend: await loadTrend(snapshot, assessed),
    moves: await loadLevelMoves(snapshot, id),
    timeline: await loadTimeline(
      snapshot,
      cohort.project,
      [id, ...own],
      [
        // A cap is recorded under the cohort from which it was set.
        ...assessed.authority.caps.map(({ entry }) => entry),
        ...(decision.revoked?.evidence ?? []),
      ],
    ),
  };
}

/** What a request for each level would be told now. The past has no admission. */
export async function selectAdmission(snapshot: Snapshot, id: string): Promise<AdmissionDecision[] | null> {
  if (snapshot.historical || snapshot.asOf !== snapshot.now) return null;
  const assessed = await assessOne(snapshot, id);
  if (!assessed) return null;
  const authority = authorityNow(snapshot, assessed);
  return LEVELS.map((level) => admit(authority, level).decision);
}

async function assessOne(snapshot: Snapshot, id: string): Promise<Assessed | undefined> {
  const cohort = visible(snapshot, await rowAt(snapshot, cohorts, id));
  return (await assess(snapshot, cohort ? [cohort] : []))[0];
}

/** Only where a cover has as many findings as are ever loaded can there be more. */
async function countCovering(
  snapshot: Snapshot,
  cohort: Cohort,
  loaded: Finding[],
): Promise<CohortDetail["findingCounts"]> {
  const incidents = loaded.filter(({ detector }) => detector === criticalEvent.name).length;
  if (loaded.length < FINDINGS_SHOWN) return { all: loaded.length, incidents };
  const covering = among(sql`cover`, distinct(loaded.map(({ cover }) => cover)));
  const [counts] = await snapshot.tx.execute<CohortDetail["findingCounts"]>(sql`
    select count(*)::int as all, count(*) filter (where detector = ${criticalEvent.name})::int as incidents
    from (select detector ${openIn(snapshot, [cohort.project], covering)}) open`);
  return { all: counts?.all ?? 0, incidents: counts?.incidents ?? 0 };
}

function measuresBy(count: (measure: Measure) => number): Record<Measure, number> {
  return Object.fromEntries(MEASURES.map((measure) => [measure, count(measure)])) as Record<Measure, number>;
}

function summarizeMedian(values: (number | null)[]): CohortDetail["costUsd"] {
  const known = values.filter((value) => value !== null);
  return { median: median(known), unknown: values.length - known.length };
}

async function revokedFor(
  snapshot: Snapshot,
  { level }: Assessed,
  resolved: boolean,
): Promise<CohortDetail["revokedFor"]> {
  const cause = level.decision.revoked;
  if (!cause) return null;
  const { attemptId, about } = cause;
  const attempt = attemptId ? await rowAt(snapshot, attempts, attemptId) : undefined;
  return {
    reason: explain(cause.code),
    about,
    attemptId,
    attempt: attempt?.key ?? null,
    commit: attempt?.commits[0] ?? null,
    resolved,
  };
}

/** The rate and the earned level as the workbench knew them at evenly spaced instants, one index probe each. */
async function loadTrend(snapshot: Snapshot, { cohort, projectState }: Assessed): Promise<TrendPoint[]> {
  const rows = await snapshot.tx.execute<{ at: string; recent: Buffer; level: number }>(sql`
    with instants as (
      select first + (${snapshot.asOf} - first) * step / ${TREND_POINTS} as at
      from (select valid_from as first from ${cohorts} where id = ${cohort.id} order by valid_from limit 1) born,
        generate_series(0, ${TREND_POINTS}::int) step)
    select at, past.recent, (decided.decision->'level')::int as level from instants,
      lateral (select recent from ${cohorts} where id = ${cohort.id} and valid_from <= least(at, ${snapshot.watermark})
        order by valid_from desc limit 1) past,
      lateral (select decision from ${levels} where id = ${cohort.id} and valid_from <= least(at, ${snapshot.watermark})
        order by valid_from desc limit 1) decided
    order by at`);
  return rows.map(({ at, recent, level }) => {
    const { rate, passed, failed } = computeRate(
      tallyOutcomes(
        selectWindow(cohorts.recent.mapFromDriverValue(recent) as Mark[], projectState.policy, Number(at)),
      ),
    );
    return {
      at: formatTime(Number(at)),
      rate: passed + failed >= projectState.policy.minDecided ? rate : null,
      level,
    };
  });
}

async function loadLevelMoves({ tx, watermark }: Snapshot, id: string): Promise<CohortDetail["moves"]> {
  const query = sql`select * from ${entries} where subject = ${id} and position <= ${watermark}
    and ${LEVEL_MOVES} order by position desc limit ${MOVES_SHOWN}`;
  const moves = ofType(await selectEntries(tx, query), "autonomy.decided").reverse();
  return moves.map(({ position, body }) => ({
    at: formatTime(position),
    level: body.level,
    decision: body.kind,
  }));
}
