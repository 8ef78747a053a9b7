import { sql } from "drizzle-orm";
import type { Delivery } from "@/db/schema/jobs";
import type { Source } from "@/db/schema/ledger";
import type { MissionRow, SeriesRow } from "@/db/schema/missions";
import { type Goal, goals } from "@/db/schema/proofs";
import { type Cohort, cohorts, type Outcome } from "@/db/schema/reliability";
import type { Scanned } from "@/db/schema/scans";
import { type Finding, findings } from "@/db/schema/sentinel";
import { type Attempt, attempts } from "@/db/schema/verification";
import { openFindings } from "@/server/ledger/queries/findings";
import { among } from "@/server/ledger/sql";
import { currentRows, rowsAt, type Scope } from "@/server/ledger/state";
import { byId, distinct } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import type { Draft } from "@/server/rules/entry";
import { isTry } from "@/server/rules/reliability/outcome";
import { isRetired } from "@/server/rules/reliability/window";
import { DETECTORS } from "./detectors";
import { findingId, isEscalated, reconcile, type Sighting } from "./finding";
import {
  LOADERS,
  modelId,
  signalsIn,
  waitingMissions,
  withCohortIds,
  withCohorts,
  withUndecided,
} from "./loaders";
import type { SubjectKind, Subjects } from "./subjects";

/** The rows that a commit changed. */
export type Touched = {
  attempts: Attempt[];
  outcomes: Outcome[];
  cohorts: Cohort[];
  goals: Goal[];
  sources: Source[];
  scans: Scanned[];
  deliveries: Delivery[];
  missions: MissionRow[];
  series: SeriesRow[];
};

type Watched = { [Kind in SubjectKind]?: Subjects[Kind][] };

const KINDS = Object.keys(DETECTORS) as SubjectKind[];

/** What the detectors make of new evidence. */
export async function reviewChanges(scope: Scope, touched: Touched): Promise<Draft[]> {
  const tries = touched.attempts.filter(isTry);
  const known = await cohortsOf(scope, touched);
  // Later outcomes of a cohort can resolve these, though their own subjects are unchanged.
  const dependent =
    touched.cohorts.length > 0
      ? await openFindings(scope, [scope.project], sql`detector in ('rollback', 'provider_unready')`)
      : [];
  const failing = touched.cohorts.filter(({ provider }) => provider?.failed).map(modelId);
  const arrived = new Set(tries.map(({ id }) => id));
  const earlier = subjectIds(dependent, "attempt").filter((id) => !arrived.has(id));
  return review(scope, {
    attempt: [...(await withCohorts(scope, tries, known)), ...(await load(scope, "attempt", earlier))],
    outcome: await withCohorts(scope, touched.outcomes, known),
    cohort: await withUndecided(scope, touched.cohorts),
    model: await load(scope, "model", [...failing, ...subjectIds(dependent, "model")]),
    goal: touched.goals,
    source: touched.sources,
    scan: touched.scans,
    delivery: touched.deliveries,
    mission: await withCohortIds(scope, touched.missions),
    series: touched.series,
    signal: touched.series.flatMap(signalsIn),
  });
}

/** What the detectors make of the passing of time, for some cohorts alone. */
export async function reviewCohortTime(scope: Scope, some: Cohort[]): Promise<Draft[]> {
  return review(scope, { cohort: await withUndecided(scope, some) });
}

/** The same for some cohorts and all else: every open finding, and whatever can go stale. */
export async function reviewTime(scope: Scope, some: Cohort[]): Promise<Draft[]> {
  const own = sql`project = ${scope.project}`;
  const open = await openFindings(scope, [scope.project]);
  const waiting = await currentRows(scope, attempts, sql`${own} and requested_at is not null`);
  const due: Partial<Record<SubjectKind, string[]>> = {
    attempt: waiting.map(({ id }) => id),
    mission: await waitingMissions(scope),
  };
  const watched: Watched = {};
  // Only another scan changes a result, and there can be thousands. Cohorts and goals follow below.
  for (const kind of KINDS.filter((each) => !["scan", "cohort", "goal"].includes(each))) {
    const ids = [...subjectIds(open, kind), ...(due[kind] ?? [])];
    Object.assign(watched, { [kind]: await load(scope, kind, ids) });
  }
  const drafts = await review(scope, {
    ...watched,
    cohort: await withUndecided(scope, some),
    goal: await currentRows(scope, goals, own),
  });
  const settled = new Set(
    drafts.filter(({ type }) => type !== "finding.observed").map(({ subject }) => subject),
  );
  const overdue = open.filter(
    (finding) => !settled.has(finding.id) && !finding.escalatedAt && isEscalated(finding, scope.watermark),
  );
  return [...drafts, ...overdue.map(escalation)];
}

function escalation({ id, observation }: Finding): Draft {
  return { type: "finding.escalated", subject: id, body: { title: observation.title, reason: null } };
}

async function review(scope: Scope, watched: Watched): Promise<Draft[]> {
  const ids = KINDS.flatMap((kind) => (watched[kind] ?? []).map(({ id }) => id));
  if (ids.length === 0) return [];
  const known = byId(await currentRows(scope, findings, among(findings.subjectId, ids)));
  const withFindings = new Set([...known.values()].map(({ subjectId }) => subjectId));
  const findingOf = (detector: string, id: string): Finding | undefined =>
    withFindings.has(id) ? known.get(findingId(detector, id)) : undefined;
  return KINDS.flatMap((kind) => look(kind, watched[kind] ?? [], findingOf, scope.watermark)).flatMap(
    (sighting) => reconcile(findingOf(sighting.detector, sighting.subjectId), sighting) ?? [],
  );
}

function look<Kind extends SubjectKind>(
  kind: Kind,
  subjects: Subjects[Kind][],
  findingOf: (detector: string, id: string) => Finding | undefined,
  now: Micros,
): Sighting[] {
  return subjects.flatMap((subject) =>
    DETECTORS[kind].flatMap(({ name, detect }) => {
      const finding = findingOf(name, subject.id);
      const open = finding?.state === "resolved" ? undefined : finding;
      const observation = detect(subject, now, open);
      const retired = "cohort" in subject && isRetired(subject.cohort, now);
      return observation || open
        ? [{ detector: name, subjectKind: kind, subjectId: subject.id, observation, retired }]
        : [];
    }),
  );
}

function load<Kind extends SubjectKind>(scope: Scope, kind: Kind, ids: string[]): Promise<Subjects[Kind][]> {
  return ids.length > 0 ? LOADERS[kind](scope, distinct(ids)) : Promise.resolve([]);
}

function subjectIds(open: Finding[], kind: SubjectKind): string[] {
  return open.filter(({ subjectKind }) => subjectKind === kind).map(({ subjectId }) => subjectId);
}

/** An attempt can change without changing its cohort. */
async function cohortsOf(scope: Scope, touched: Touched): Promise<Cohort[]> {
  const changed = byId(touched.cohorts);
  const others = touched.attempts.map(({ cohortId }) => cohortId).filter((id) => id && !changed.has(id));
  return [...touched.cohorts, ...(await rowsAt(scope, cohorts, others))];
}
