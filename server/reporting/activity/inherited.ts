// A verification names no model, and a proof no resource. Such an entry has the traits of what it is about.

import type { SQL } from "drizzle-orm";
import { and, sql } from "drizzle-orm";
import { entries, PROVED_GOAL } from "@/db/schema/ledger";
import { missions } from "@/db/schema/missions";
import type { Goal } from "@/db/schema/proofs";
import { proofs } from "@/db/schema/proofs";
import type { Cohort } from "@/db/schema/reliability";
import { FINDING_TRAITS, findings } from "@/db/schema/sentinel";
import { attempts } from "@/db/schema/verification";
import type { Filters } from "@/server/contract/requests/query";
import { loadEnds } from "@/server/ledger/history";
import { among } from "@/server/ledger/sql";
import type { StateTable } from "@/server/ledger/state";
import { heldAt, validAt, versionAt } from "@/server/ledger/state";
import { groupBy } from "@/server/lib/collections";
import { cohortsFitting, ranOn } from "@/server/reporting/paging/choices";
import type { Partition } from "@/server/reporting/paging/keyset";
import { equals, equalsEach } from "@/server/reporting/paging/keyset";
import { allGoals } from "@/server/reporting/proofs/item";
import type { Snapshot } from "@/server/reporting/snapshot";
import { included } from "@/server/rules/reliability/window";

/** By the prefix of its ids, a table of subjects and which of them fit the filters. */
type Owners = [prefix: string, table: StateTable, fits: SQL][];

// Looking n attempts up costs n, and reading the ledger in order until a page is full about 25 × entries ÷ n.
const FEW_PER_ROOT = 5;

/** Every entry that fits the filters on a trait, by itself or by its subject. */
export async function partitionsByTraits(
  snapshot: Snapshot,
  filters: Filters,
  fitsItself: SQL,
): Promise<Partition[]> {
  const fitting = await cohortsFitting(snapshot, filters);
  const proved = await goalsFitting(snapshot, filters);
  const named = [...(filters.mission ? [] : fitting), ...proved].map(({ id }) => id);
  const owners = listOwners(filters, fitting);
  const others = sql`(${fitsItself}) is not true`;
  const inProjects = { column: entries.project, values: snapshot.projects };
  return [
    { ...inProjects, where: fitsItself },
    ...[...groupBy(proved, ({ project }) => project)].map(([project, own]) => ({
      column: PROVED_GOAL,
      values: own.map(({ key }) => key),
      where: sql`project = ${project} and type = 'proof' and ${others}`,
    })),
    { column: entries.subject, values: named, where: others },
    filters.mission || (await areFew(snapshot, fitting))
      ? { column: entries.subject, values: await loadIds(snapshot, owners, filters), where: others }
      : { ...inProjects, where: and(others, isOwned(snapshot, owners, filters)) },
  ];
}

async function goalsFitting(snapshot: Snapshot, filters: Filters): Promise<Goal[]> {
  if (filters.agent || filters.model) return [];
  return (await allGoals(snapshot)).filter(
    ({ project, definition }) =>
      snapshot.projects.includes(project) &&
      (["resource", "capability", "mission"] as const).every(
        (name) => filters[name] === undefined || filters[name] === definition?.[name],
      ),
  );
}

/** The attempts come first. */
function listOwners({ resource, capability, agent, model, mission }: Filters, fitting: Cohort[]): Owners {
  const inCohorts = among(
    attempts.cohortId,
    fitting.map(({ id }) => id),
  );
  const ofMissions = and(equals(missions.resource, resource), equals(missions.key, mission));
  return [
    ["att", attempts, sql`${and(inCohorts, equals(attempts.mission, mission), ranOn(model))}`],
    ["fnd", findings, sql`${equalsEach(FINDING_TRAITS, { resource, capability, agent, model, mission })}`],
    ["mis", missions, capability || agent || model ? sql`false` : sql`${ofMissions}`],
  ];
}

async function areFew(snapshot: Snapshot, fitting: Cohort[]): Promise<boolean> {
  const size = (await loadEnds(snapshot, snapshot.projects)).reduce((sum, { seq }) => sum + seq, 0);
  return fitting.reduce((sum, { allTime }) => sum + included(allTime), 0) <= FEW_PER_ROOT * Math.sqrt(size);
}

async function loadIds(snapshot: Snapshot, owners: Owners, { agent, model }: Filters): Promise<string[]> {
  const [made, ...rest] = owners.map(([, table, fits]) => heldAt(snapshot, table, snapshot.projects, fits));
  const queries = [made, ...rest].map((rows) => sql`select id from ${rows}`);
  // A proof has no agent, but the commit that it is of may have one. Without the offset, the planner reads them all.
  if (agent || model)
    queries.push(sql`select proof.id from ${made}, unnest(attempts.commit_keys) made_commit(key), lateral (
      select id from ${proofs} where project = attempts.project and commit_key = made_commit.key and ${validAt(proofs, snapshot)}
      offset 0) proof`);
  return (await snapshot.tx.execute<{ id: string }>(sql.join(queries, sql` union `))).map(({ id }) => id);
}

/** The same as a condition on an entry. */
function isOwned(snapshot: Snapshot, owners: Owners, { agent, model }: Filters): SQL {
  const subject = (table: StateTable): SQL =>
    sql`(${versionAt(snapshot, table, sql`entries.subject`)}) ${table}`;
  const cases = owners.map(
    ([prefix, table, fits]) => sql`when ${prefix} then (select ${fits} from ${subject(table)})`,
  );
  if (agent || model)
    cases.push(sql`when 'prf' then (select (select true from ${attempts}
      where commit_keys is not null and commit_keys @> array[proofs.commit_key collate "default"] and project = proofs.project
      and ${owners[0]?.[2]} and ${validAt(attempts, snapshot)} limit 1) from ${subject(proofs)})`);
  return sql`case left(subject, 3) ${sql.join(cases, sql` `)} end`;
}
