import type { MissionRow, SeriesRow } from "@/db/schema/missions";
import type { Cohort } from "@/db/schema/reliability";
import type { Rows, TableName } from "@/db/state-tables";
import { byId, distinct, groupBy, sortBy } from "@/server/lib/collections";
import { isTry } from "@/server/rules/reliability/outcome";
import type { Step } from "@/server/rules/step";
import { GAP_HORIZON, GAP_PATIENCE } from "./detectors/verification-gap";
import type { SubjectKind, Subjects } from "./subjects";

const GAP_EXAMPLES = 5;

/** Reads subjects by id, as they stand in this step. */
export const LOADERS: { [Kind in SubjectKind]: (step: Step, ids: string[]) => Promise<Subjects[Kind][]> } = {
  attempt: async (step, ids) => withCohorts(step, (await loadRows(step, "attempts", ids)).filter(isTry)),
  outcome: async (step, ids) => withCohorts(step, await loadRows(step, "outcomes", ids)),
  cohort: async (step, ids) => withUndecided(step, await loadRows(step, "cohorts", ids)),
  model: loadModels,
  goal: (step, ids) => loadRows(step, "goals", ids),
  source: (step, ids) => loadRows(step, "sources", ids),
  scan: (step, ids) => loadRows(step, "scanResults", ids),
  delivery: (step, ids) => loadRows(step, "deliveries", ids),
  mission: async (step, ids) => withCohortIds(step, await loadRows(step, "missions", ids)),
  series: (step, ids) => loadRows(step, "missionSeries", ids),
  signal: loadSignals,
};

export function modelId({ project, dimensions }: Cohort): string {
  return `${project}/${dimensions.model ?? ""}`;
}

export async function withCohorts<Item extends { cohortId: string }>(
  step: Step,
  items: Item[],
): Promise<(Item & { cohort: Cohort })[]> {
  const changed = byId(step.changedRows("cohorts"));
  const others = await step.store.get(
    "cohorts",
    items.map(({ cohortId }) => cohortId).filter((id) => !changed.has(id)),
  );
  return items.flatMap((item) => {
    const cohort = changed.get(item.cohortId) ?? others.get(item.cohortId);
    return cohort ? [{ ...item, cohort }] : [];
  });
}

export async function withUndecided({ store, now }: Step, cohorts: Cohort[]): Promise<Subjects["cohort"][]> {
  const suspects = cohorts
    .filter(({ allTime }) => allTime.notTested + allTime.inconclusive > 0)
    .map(({ id }) => id);
  const gaps = await store.countUndecided(suspects, {
    from: now - GAP_HORIZON,
    until: now - GAP_PATIENCE,
    examples: GAP_EXAMPLES,
  });
  return cohorts.map((cohort) => ({ id: cohort.id, cohort, undecided: gaps.get(cohort.id) ?? null }));
}

/** Only a mismatch covers cohorts, so only such a mission's are looked up. */
export async function withCohortIds(
  { store, project }: Step,
  missions: MissionRow[],
): Promise<Subjects["mission"][]> {
  const keys = missions.filter(({ watch }) => watch.mismatches.length > 0).map(({ key }) => key);
  const attempts = groupBy(
    await store.find("attempts", { mission: keys, project }),
    ({ mission }) => mission,
  );
  return missions.map((row) => ({
    ...row,
    cohortIds: distinct(attempts.get(row.key)?.map(({ cohortId }) => cohortId) ?? []).sort(),
  }));
}

/** The missions in which something can become overdue. */
export async function findWaitingMissions({ store, project }: Step): Promise<MissionRow[]> {
  return [
    ...(await store.find("missions", { project, "watch.underWay": { not: "[]" } })),
    ...(await store.find("missions", { project, "watch.awaitedReviews": { not: "[]" } })),
  ];
}

/** Each signal of a series is a subject of its own, so that each has its own finding. */
export function signalsIn(series: SeriesRow): Subjects["signal"][] {
  return series.signals.map((signal) => ({ id: `${series.id}/${signal.name}`, series, signal }));
}

async function loadSignals(step: Step, ids: string[]): Promise<Subjects["signal"][]> {
  const series = await loadRows(
    step,
    "missionSeries",
    ids.flatMap((id) => id.split("/", 1)),
  );
  return series.flatMap(signalsIn).filter(({ id }) => ids.includes(id));
}

async function loadModels({ store, project }: Step, ids: string[]): Promise<Subjects["model"][]> {
  const models = ids.map((id) => id.slice(project.length + 1));
  const cohorts = await store.find("cohorts", { "dimensions.model": models, project });
  const latestLast = sortBy(cohorts, ({ provider }) => [provider?.at ?? 0, provider?.seq ?? 0]);
  return [...byId(latestLast.map((cohort) => ({ id: modelId(cohort), cohort }))).values()];
}

async function loadRows<Name extends TableName>(
  { store }: Step,
  table: Name,
  ids: string[],
): Promise<Rows[Name][]> {
  return [...(await store.get(table, ids)).values()];
}
