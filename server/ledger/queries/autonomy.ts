import { type SQL, sql } from "drizzle-orm";
import { type Level, levels, type ProjectPolicy, policies } from "@/db/schema/autonomy";
import { type Cohort, cohorts, spending } from "@/db/schema/reliability";
import { findings } from "@/db/schema/sentinel";
import type { Dimensions } from "@/server/contract/records/attempt";
import { among } from "@/server/ledger/sql";
import { allAt, gather, rowAt, rowsAt, spans, stateRows, type View, versionsAt } from "@/server/ledger/state";
import { groupBy } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import { type Authority, computeAuthority, type ProjectState } from "@/server/rules/autonomy/authority";
import { chooseStart } from "@/server/rules/autonomy/start";
import { defaultPolicy } from "@/server/rules/policy/policy";
import { spendingId } from "@/server/rules/reliability/spending";
import { emptyTally } from "@/server/rules/reliability/window";
import { gravestCovering } from "./findings";

// For each resource or cohort. One is enough to decide by, and the list of findings has the rest.
export const FINDINGS_SHOWN = 20;

export const IS_REVOKED = sql`waiting and decision->>'revoked' is not null`;

export async function policyAt(view: View, project: string): Promise<ProjectPolicy> {
  return (await rowAt(view, policies, project)) ?? defaultPolicy(project);
}

/** The cohorts that are revoked, or wait for an approval. */
export function loadWaitingLevels(view: View, projects: string[]): Promise<Level[]> {
  return stateRows(view, levels, waitingIn(view, projects));
}

function waitingIn(view: View, projects: string[], where: SQL = sql`true`): SQL {
  return sql`select * from ${levels}
    where waiting and ${spans(levels, view)} and ${among(levels.project, projects)} and ${where} order by id`;
}

export async function loadProjectStates(
  view: View,
  projects: string[],
  now: Micros,
): Promise<(project: string) => ProjectState> {
  const days = projects.map((project) => spendingId(project, now));
  const found = await gather(view, {
    policies: [policies, versionsAt(view, policies, projects)],
    findings: [findings, gravestCovering(projects, FINDINGS_SHOWN, view)],
    revoked: [levels, waitingIn(view, projects, IS_REVOKED)],
    spending: [spending, versionsAt(view, spending, days)],
  });
  const [own, covering, revoked, spent] = [
    groupBy(found.policies, ofProject),
    groupBy(found.findings, ofProject),
    groupBy(found.revoked, ofProject),
    groupBy(found.spending, ofProject),
  ];
  return (project) => ({
    ...(own.get(project)?.[0] ?? defaultPolicy(project)),
    findings: covering.get(project) ?? [],
    revoked: revoked.get(project) ?? [],
    spending: spent.get(project)?.[0],
    now,
  });
}

function ofProject({ project }: { project: string }): string {
  return project;
}

/** A cohort's authority or, where it has no evidence yet, the one that it begins with. */
export async function authorityAt(
  view: View,
  projectState: ProjectState,
  id: string,
  dimensions: Dimensions,
): Promise<{ authority: Authority; known: boolean }> {
  const found = { cohort: await rowAt(view, cohorts, id), level: await rowAt(view, levels, id) };
  return {
    authority: await authorityFrom(view, projectState, { id, dimensions }, found),
    known: Boolean(found.cohort),
  };
}

export async function authorityFrom(
  view: View,
  projectState: ProjectState,
  { id, dimensions }: Pick<Cohort, "id" | "dimensions">,
  { cohort, level }: { cohort?: Cohort; level?: Level },
): Promise<Authority> {
  const holder = cohort ?? { id, dimensions, recent: [], decided: [], allTime: emptyTally() };
  if (level) return computeAuthority(holder, level.decision, projectState);
  const { agent, resource, capability } = dimensions;
  const siblings = await allAt(
    view,
    levels,
    [projectState.project],
    sql`decision->'cohort' @> ${JSON.stringify({ agent, resource, capability })}::jsonb`,
  );
  const start = await chooseStart(projectState, siblings, (ids) => rowsAt(view, cohorts, ids));
  return computeAuthority(holder, start(dimensions), projectState);
}
