import assert from "node:assert/strict";
import type { Cause, Cohort, Outcome, Raised } from "@/db/schema/reliability";
import { compareKeys, distinct } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import type { Change } from "@/server/rules/store";
import { classifyTry, type Try } from "./outcome";
import { addToTally, emptyTally } from "./window";

export function newCohort({ cohortId, project, report }: Try, knownAt: Micros): Cohort {
  return {
    id: cohortId,
    project,
    dimensions: report.cohort,
    knownAt,
    models: [],
    mergedOnly: false,
    allTime: emptyTally(),
    measures: {},
    recent: [],
    decided: [],
    criticalEvents: 0,
    criticalRaised: { count: 0, latest: null },
    rollbacksRaised: { count: 0, latest: null },
    activeAt: 0,
    provider: null,
    evidence: [],
  };
}

export function withTry(cohort: Cohort, change: Change<Try>): Cohort {
  const { before, after } = change;
  return {
    ...cohort,
    models: distinct([...cohort.models, after.report.model]).sort(),
    mergedOnly: cohort.mergedOnly || after.report.mergedOnly,
    criticalEvents:
      cohort.criticalEvents + after.criticalEvents.length - (before?.criticalEvents.length ?? 0),
    criticalRaised: raise(cohort.criticalRaised, newCriticalEvents(change)),
    rollbacksRaised: raise(cohort.rollbacksRaised, newRollbacks(change)),
    activeAt: Math.max(cohort.activeAt, after.occurredAt, after.judgements.latest?.at ?? 0),
    provider: providerAfter(cohort.provider, after),
    evidence: after.evidence,
  };
}

export function withOutcome(cohort: Cohort, { before, after }: Change<Outcome>): Cohort {
  const allTime = { ...cohort.allTime, excluded: { ...cohort.allTime.excluded } };
  const measures = { ...cohort.measures };
  for (const [outcome, step] of [
    [before, -1],
    [after, 1],
  ] as const) {
    if (outcome?.class) addToTally(allTime, outcome.class, outcome.grade, step);
    if (outcome?.excluded) count(allTime.excluded, outcome.excluded, step);
    for (const measure of outcome?.measures ?? []) count(measures, measure, step);
  }
  assert(!before?.class || allTime[before.class] >= 0, "a negative count of outcomes");
  return { ...cohort, allTime, measures };
}

function count<Key extends string>(counts: Partial<Record<Key, number>>, key: Key, step: number): void {
  counts[key] = (counts[key] ?? 0) + step;
  if (counts[key] === 0) delete counts[key];
}

function raise(raised: Raised, causes: Cause[]): Raised {
  return { count: raised.count + causes.length, latest: causes.at(-1) ?? raised.latest };
}

/** An event that was cleared and has come back is new again. */
function newCriticalEvents({ before, after }: Change<Try>): Cause[] {
  const known = new Map(before?.criticalEvents.map((event) => [event.key, event]));
  return after.criticalEvents
    .filter(({ key, cleared }) => !known.has(key) || (known.get(key)?.cleared && !cleared))
    .map(({ code, about, evidence }) => ({ code, attemptId: after.id, about, evidence }));
}

function newRollbacks({ before, after }: Change<Try>): Cause[] {
  const fresh = after.retracted
    ? []
    : after.judgements.rollbacks.slice(before?.judgements.rollbacks.length ?? 0);
  return fresh.map((entry) => ({ code: "rolled_back", attemptId: after.id, about: null, evidence: [entry] }));
}

function providerAfter(known: Cohort["provider"], attempt: Try): Cohort["provider"] {
  const { entry, seq, stopReason, backfilled } = attempt.report;
  if (attempt.retracted) return known?.entry === entry ? null : known;
  const ran = classifyTry(attempt) !== null;
  if (!ran && stopReason !== "provider_transport_failure") return known;
  const older = known && compareKeys([attempt.occurredAt, seq], [known.at, known.seq]) < 0;
  return older ? known : { at: attempt.occurredAt, seq, entry, failed: !ran, backfilled };
}
