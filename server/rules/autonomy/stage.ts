import type { Earned } from "@/db/schema/autonomy";
import type { Cohort } from "@/db/schema/reliability";
import type { Cover, Finding } from "@/db/schema/sentinel";
import { byId } from "@/server/lib/collections";
import { type Draft, ofType } from "@/server/rules/entry";
import { affectsAuthority, covers } from "@/server/rules/sentinel/finding";
import type { Step } from "@/server/rules/step";
import { decide } from "./decide";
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
  return cases.flatMap((given) => {
    const next = decide(given);
    const isAllowed = !step.context.sweep || onlyMovesHold(given.earned, next);
    return isNews(given, next) && isAllowed ? [decisionDraft(given, next)] : [];
  });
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

/** The cohorts that a finding has begun or ceased to cover. */
async function findNewlyCovered(step: Step): Promise<Cohort[]> {
  const effect = (finding: Finding | undefined): Cover | null =>
    finding && affectsAuthority(finding) ? finding.observation.covers : null;
  const moved = step
    .changed("findings")
    .map(({ before, after }) => [effect(before), effect(after)])
    .filter(([before, after]) => JSON.stringify(before) !== JSON.stringify(after))
    .flat();
  if (moved.length === 0) return [];
  const all = await step.store.find("cohorts", { project: step.project });
  return all.filter(({ id, dimensions }) => moved.some((cover) => covers(cover, id, dimensions.resource)));
}
