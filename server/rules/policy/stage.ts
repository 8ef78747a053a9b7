import { matches } from "@/server/rules/autonomy/authority";
import { ofType } from "@/server/rules/entry";
import type { Step } from "@/server/rules/step";
import { defaultPolicy, evolvePolicy } from "./policy";

export async function policy(step: Step): Promise<void> {
  const { store, project, entries } = step;
  const own = ofType(entries, "rules.adopted", "policy.updated", "autonomy.capped", "autonomy.uncapped");
  if (own.length === 0) return;
  await step.update("policies", new Map([[project, own]]), (before) =>
    own.reduce(evolvePolicy, before ?? defaultPolicy(project)),
  );
  // A cap moves the revision of each cohort that it covers, so that an action from an older screen conflicts.
  for (const { body } of ofType(entries, "autonomy.capped", "autonomy.uncapped")) {
    const covered = (await store.find("levels", { project })).filter(({ decision }) =>
      matches(body.match, decision.cohort, step.rules),
    );
    await step.save(
      "levels",
      covered.map((before) => ({ before, after: { ...before, revision: before.revision + 1 } })),
    );
  }
}
