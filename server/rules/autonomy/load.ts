// Reads from a store what a decision about a cohort rests on.

import type { Cohort } from "@/db/schema/reliability";
import { distinct } from "@/server/lib/collections";
import { mapPaced } from "@/server/lib/pace";
import type { Micros } from "@/server/lib/time";
import { loadPolicy } from "@/server/rules/policy/policy";
import { spendingId } from "@/server/rules/reliability/spending";
import type { Store } from "@/server/rules/store";
import type { ProjectState } from "./authority";
import { buildCase, type FullCase } from "./decision";
import { chooseStart } from "./start";

export async function loadCases(store: Store, cohorts: Cohort[], now: Micros): Promise<FullCase[]> {
  if (cohorts.length === 0) return [];
  const [projectState, levels] = await Promise.all([
    loadProjectState(store, now),
    store.get(
      "levels",
      cohorts.map(({ id }) => id),
    ),
  ]);
  const agents = distinct(
    cohorts.filter(({ id }) => !levels.has(id)).map(({ dimensions }) => dimensions.agent),
  );
  const siblingLevels = await store.find("levels", {
    "decision.cohort.agent": agents,
    project: store.project,
  });
  const start = await chooseStart(projectState, siblingLevels, async (ids) => [
    ...(await store.get("cohorts", ids)).values(),
  ]);
  return mapPaced(cohorts, (cohort) =>
    buildCase(cohort, levels.get(cohort.id)?.decision ?? start(cohort.dimensions), projectState),
  );
}

async function loadProjectState(store: Store, now: Micros): Promise<ProjectState> {
  const { project } = store;
  const today = spendingId(project, now);
  const [policy, findings, revoked, spending] = await Promise.all([
    loadPolicy(store),
    store.findCovering(),
    store.find("levels", { waiting: true, project, "decision.revoked": { not: "" } }),
    store.get("spending", [today]),
  ]);
  return { ...policy, findings, revoked, spending: spending.get(today), now };
}
