import assert from "node:assert/strict";
import type { Figures, Outcome } from "@/db/schema/reliability";
import { groupBy, sortBy } from "@/server/lib/collections";
import { mapPaced } from "@/server/lib/pace";
import type { Step } from "@/server/rules/step";
import type { Change } from "@/server/rules/store";
import { newCohort, withOutcome, withTry } from "./cohort";
import { addFigures, dayId, figuresOf } from "./figures";
import { deriveOutcome, isTry, type Try } from "./outcome";
import { addedCost, spendingId, withCost } from "./spending";
import { WINDOW_OUTCOMES } from "./window";

export async function reliability(step: Step): Promise<void> {
  const tries = sortBy(
    step
      .changed("attempts")
      .flatMap(({ before, after }) =>
        isTry(after) ? [{ before: isTry(before) ? before : undefined, after }] : [],
      ),
    ({ after }) => [after.report.seq],
  );
  await foldOutcomes(
    step,
    tries.map(({ after }) => after),
  );
  await foldSpending(step, tries);
  await foldDays(step);
  // Last, since it waits for the outcomes to be written.
  await foldCohorts(step, tries);
}

async function foldOutcomes(step: Step, tries: Try[]): Promise<void> {
  const arrived = groupBy(tries, ({ outcomeId }) => outcomeId);
  const present = await step.store.get("outcomes", arrived.keys());
  // A new outcome's tries are all at hand.
  const stored = await step.store.find("attempts", { outcomeId: [...present.keys()] });
  const known = groupBy(stored.filter(isTry), ({ outcomeId }) => outcomeId);
  await step.save(
    "outcomes",
    await mapPaced(arrived, ([id, own]) => ({
      before: present.get(id),
      after: deriveOutcome(known.get(id) ?? own),
    })),
  );
}

async function foldCohorts(step: Step, tries: Change<Try>[]): Promise<void> {
  const outcomes = groupBy(step.changed("outcomes"), ({ after }) => after.cohortId);
  const latest = await step.store.findLatestOutcomes([...outcomes.keys()], WINDOW_OUTCOMES);
  await step.update(
    "cohorts",
    groupBy(tries, ({ after }) => after.cohortId),
    (before, own, id) => {
      assert(own[0], "a cohort without a try");
      const cohort = own.reduce(withTry, before ?? newCohort(own[0].after, step.now));
      return { ...(outcomes.get(id) ?? []).reduce(withOutcome, cohort), ...latest.get(id) };
    },
  );
}

function foldSpending(step: Step, tries: Change<Try>[]): Promise<void> {
  const days = groupBy(
    tries.filter((change) => addedCost(change) !== 0),
    ({ after }) => spendingId(step.project, after.occurredAt),
  );
  return step.update("spending", days, (day, own, id) =>
    own.reduce(withCost, day ?? { id, project: step.project, costUsd: 0, parts: [] }),
  );
}

async function foldDays(step: Step): Promise<void> {
  const { project } = step;
  const gains = new Map<string, Figures>();
  const count = (outcome: Outcome, times: number): void => {
    const figures = figuresOf(outcome);
    for (const cohortId of [outcome.cohortId, null]) {
      const id = dayId({ project, cohortId }, outcome.occurredAt);
      gains.set(id, addFigures(gains.get(id) ?? {}, figures, times));
    }
  };
  await mapPaced(step.changed("outcomes"), ({ before, after }) => {
    if (before) count(before, -1);
    count(after, 1);
  });
  return step.update("days", gains, (day, gain, id) => ({
    id,
    project,
    figures: addFigures(day?.figures ?? {}, gain),
  }));
}
