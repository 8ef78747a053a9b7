import { sql } from "drizzle-orm";
import { type Earned, type Level, levels, type ProjectPolicy, policies } from "@/db/schema/autonomy";
import { cohorts, spending } from "@/db/schema/reliability";
import type { Dimensions } from "@/server/evidence/attempt";
import { byId } from "@/server/evidence/collections";
import type { Micros } from "@/server/evidence/time";
import { among } from "@/server/ledger/sql";
import { allAt, rowAt, rowsAt, spans, stateRows, type View } from "@/server/ledger/state";
import { spendingId } from "@/server/reliability/spending";
import { emptyTally } from "@/server/reliability/window";
import { findingsAffectingAuthority } from "@/server/sentinel/queries";
import { type Authority, authorityOf, type Surroundings, vouches } from "./authority";
import { PROBATION_LEVEL, startOf } from "./decide";
import { defaultPolicy } from "./policy";

export async function policyAt(view: View, project: string): Promise<ProjectPolicy> {
  return (await rowAt(view, policies, project)) ?? defaultPolicy(project);
}

/** The cohorts that are revoked, or wait for an approval. */
export function waitingLevels(view: View, projects: string[]): Promise<Level[]> {
  const query = sql`select * from ${levels} where waiting and ${spans(levels, view)} and ${among(levels.project, projects)} order by id`;
  return stateRows(view, levels, query);
}

export async function surroundingsOf(
  view: View,
  projects: string[],
  now: Micros,
): Promise<(project: string) => Surroundings> {
  const stored = byId(await rowsAt(view, policies, projects));
  const findings = await findingsAffectingAuthority(view, projects);
  const waiting = await waitingLevels(view, projects);
  const budgeted = [...stored.values()].filter(({ policy }) => policy.dailyBudgetUsd !== null);
  const spent = byId(
    await rowsAt(
      view,
      spending,
      budgeted.map(({ project }) => spendingId(project, now)),
    ),
  );
  return (project) => ({
    ...(stored.get(project) ?? defaultPolicy(project)),
    findings: findings.filter((finding) => finding.project === project),
    waiting: waiting.filter((level) => level.project === project),
    spentUsd: spent.get(spendingId(project, now))?.costUsd ?? 0,
    now,
  });
}

/** A cohort's authority or, where it has no evidence yet, the one that it begins with. */
export async function authorityAt(
  view: View,
  around: Surroundings,
  id: string,
  dimensions: Dimensions,
): Promise<{ authority: Authority; known: boolean }> {
  const cohort = await rowAt(view, cohorts, id);
  const holder = cohort ?? { id, dimensions, recent: [], decided: [], allTime: emptyTally() };
  const earned =
    (await rowAt(view, levels, id))?.decision ?? (await startsOf(view, around, [dimensions]))(dimensions);
  return { authority: authorityOf(holder, earned, around), known: cohort !== undefined };
}

/** Where each of these new cohorts begins: on probation, if it differs only in model, harness or config from a trusted one. */
export async function startsOf(
  view: View,
  around: Surroundings,
  fresh: Dimensions[],
): Promise<(dimensions: Dimensions) => Earned> {
  const where = sql`(decision->'level')::int >= ${PROBATION_LEVEL}
    and ${among(
      sql`decision->'cohort'->>'agent'`,
      fresh.map(({ agent }) => agent),
    )}`;
  const high = byId(fresh.length > 0 ? await allAt(view, levels, [around.project], where) : []);
  const trusted = new Set<string>();
  for (const cohort of await rowsAt(view, cohorts, [...high.keys()])) {
    const earned = high.get(cohort.id)?.decision;
    if (earned && vouches(cohort, earned, around)) trusted.add(familyOf(cohort.dimensions));
  }
  return (dimensions) => startOf(around.policy, trusted.has(familyOf(dimensions)));
}

/** What cohorts that differ only in model, harness or config have in common. */
export function familyOf({ resource, capability, agent }: Dimensions): string {
  return JSON.stringify([resource, capability, agent]);
}
