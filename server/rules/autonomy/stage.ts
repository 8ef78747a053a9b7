import type { Earned } from "@/db/schema/autonomy";
import type { Cohort } from "@/db/schema/reliability";
import type { Cover, Finding } from "@/db/schema/sentinel";
import { byId, distinct } from "@/server/lib/collections";
import { mapPaced } from "@/server/lib/pace";
import { type Draft, ofType } from "@/server/rules/entry";
import { affectsAuthority, covers } from "@/server/rules/sentinel/finding";
import type { Step } from "@/server/rules/step";
import { type Case, decide } from "./decide";
import { decisionDraft, isNews } from "./decision";
import { evolveLevel } from "./level";
import { loadCases } from "./load";

export async function autonomy(step: Step): Promise<void> {
  await step.evolve("levels", ofType(step.entries, "autonomy.decided"), evolveLevel);
  const decided = await step.decide(() => decideLevels(step));
  await step.evolve("levels", ofType(decided, "autonomy.decided"), evolveLevel);
}

/** Decides once for each cohort that the step bears on, and gives an entry for each decision that is news. */
async function decideLevels(step: Step): Promise<Draft[]> {
  const cases = await loadCases(step.store, await findAffected(step), step.now);
  const drafts = await mapPaced(cases, (given) => {
    const next = decide(given);
    const isAllowed = !step.context.sweep || (onlyMovesHold(given.earned, next) && !isOnlyCovered(given));
    return isNews(given, next) && isAllowed ? [decisionDraft(given, next)] : [];
  });
  return drafts.flat();
}

/** Nothing is new but that a finding covers it. `showCover` tells of that. */
function isOnlyCovered(given: Case): boolean {
  const { covered, earned } = given;
  return covered && earned.proposed === null && !isNews(given, decide({ ...given, covered: false }));
}

/** Time alone may begin or end a hold, and never moves a level. */
function onlyMovesHold(before: Earned, next: Earned): boolean {
  return next.level === before.level && [before.kind, next.kind].includes("hold");
}

async function findAffected(step: Step): Promise<Cohort[]> {
  const { store, project, entries, context } = step;
  // New rules may count fewer critical events than a cohort's last decision noted, which would hide the next one.
  // Deciding again notes the new count.
  if (ofType(entries, "rules.adopted", "policy.updated").length > 0)
    return store.find("cohorts", { project });
  const swept = await store.get("cohorts", context.sweep?.cohortIds ?? []);
  return [
    ...byId([...step.changedRows("cohorts"), ...swept.values(), ...(await findNewlyCovered(step))]).values(),
  ];
}

/**
 * Of the cohorts that a finding has begun or ceased to cover, those for which that changes a decision: a proposal is
 * withdrawn, or a hold that was recorded ends. A goal may cover thousands, and the others could not have risen anyway.
 */
async function findNewlyCovered(step: Step): Promise<Cohort[]> {
  const { store, project } = step;
  const effect = (finding: Finding | undefined): string =>
    JSON.stringify(finding && affectsAuthority(finding) ? finding.observation.covers : null);
  const moved = distinct(
    step
      .changed("findings")
      .flatMap(({ before, after }) =>
        effect(before) === effect(after) ? [] : [effect(before), effect(after)],
      ),
  ).map((each): Cover | null => JSON.parse(each));
  if (moved.length === 0) return [];
  const concerned = [
    ...(await store.find("levels", { waiting: true, project })),
    ...(await store.find("levels", { covered: true, project })),
  ].filter(({ id, decision }) => moved.some((cover) => covers(cover, id, decision.cohort.resource)));
  return [
    ...(
      await store.get(
        "cohorts",
        concerned.map(({ id }) => id),
      )
    ).values(),
  ];
}
