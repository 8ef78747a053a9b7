import assert from "node:assert/strict";
import { type SQL, sql } from "drizzle-orm";
import { builtOnce, type Database, type Queries } from "@/db/database";
import { projects } from "@/db/schema/access";
import { levels, policies } from "@/db/schema/autonomy";
import { head } from "@/db/schema/ledger";
import { cohorts, spending } from "@/db/schema/reliability";
import { findings } from "@/db/schema/sentinel";
import { noSuchProject } from "@/server/access/caller";
import { projectNamed } from "@/server/access/projects";
import { ids } from "@/server/contract/ids";
import type { Dimensions } from "@/server/contract/records/attempt";
import { readClock, SERVER_CLOCK } from "@/server/ledger/clock";
import { authorityFrom, IS_REVOKED } from "@/server/ledger/queries/autonomy";
import { AFFECTS_AUTHORITY, GRAVEST_FIRST } from "@/server/ledger/queries/findings";
import { CANNOT_RECORD } from "@/server/ledger/room";
import { refuseOldRules } from "@/server/ledger/settle";
import { asJson, decodeState, type StateTable, type View } from "@/server/ledger/state";
import { maskAll } from "@/server/lib/mask";
import type { Micros } from "@/server/lib/time";
import type { Authority, ProjectState } from "@/server/rules/autonomy/authority";
import { defaultPolicy, placeCohort } from "@/server/rules/policy/policy";
import { spendingId } from "@/server/rules/reliability/spending";

export type Present = {
  id: string;
  cohort: Dimensions;
  authority: Authority;
  now: Micros;
  isNew: boolean;
  cannotRecord: boolean;
};

// Agents ask before each tool call, so this is one statement, and so one snapshot and one round trip.
const statement = builtOnce((tx) => {
  const [project, id] = [sql`${sql.placeholder("project")}::text`, sql.placeholder("id")];
  const latest = (table: StateTable, where: SQL): SQL =>
    sql`select * from ${table} where ${where} order by id desc, valid_from desc limit 1`;
  const current = (table: StateTable, where: SQL): SQL =>
    sql`select * from ${table} where project = ${project} and valid_to is null and ${where}`;
  return tx
    .select({
      position: head.position,
      clock: SERVER_CLOCK,
      cannotRecord: CANNOT_RECORD,
      exists: sql<boolean>`exists (select from ${projects} where ${projectNamed(sql.placeholder("project"))})`,
      policies: asJson(latest(policies, sql`id = ${project}`)),
      findings: asJson(
        sql`${current(findings, sql`state <> 'resolved' and ${AFFECTS_AUTHORITY}`)} ${GRAVEST_FIRST}`,
      ),
      revoked: asJson(sql`${current(levels, IS_REVOKED)} order by id`),
      // The latest day's row. An id is the project, a slash and the day, and "0" comes after the slash.
      spending: asJson(latest(spending, sql`id > ${project} || '/' and id < ${project} || '0'`)),
      cohorts: asJson(latest(cohorts, sql`id = ${id}`)),
      levels: asJson(latest(levels, sql`id = ${id}`)),
    })
    .from(head)
    .prepare("present");
});

/** The authority of the cohort that these dimensions fall in, as the last commit left it, or inside a commit. */
export async function loadPresentAuthority(
  db: Database,
  project: string,
  asked: Dimensions,
  open?: View,
  { id, isLast } = { id: ids.cohort(project, asked), isLast: false },
): Promise<Present> {
  const tx: Queries = open?.tx ?? db.queries;
  const [found] = await statement(tx).execute({ project, id });
  assert(found, "a ledger without a head");
  if (!found.exists) throw noSuchProject(project);
  const policy = decodeState(policies, found.policies)[0] ?? defaultPolicy(project);
  refuseOldRules(policy);
  const { asSpelled, usual } = placeCohort(policy.policy, asked);
  const [spelledId, usualId] = [ids.cohort(project, asSpelled), ids.cohort(project, usual)];
  // The id follows from the policy, which comes with the rows, so the first guess at it may be wrong.
  const wanted = isLast ? id : id === spelledId && found.cohorts.length === 0 ? usualId : spelledId;
  if (wanted !== id)
    return loadPresentAuthority(db, project, asked, open, { id: wanted, isLast: id === spelledId });
  const dimensions = id === spelledId ? asSpelled : usual;

  const now = open?.watermark ?? Math.max(found.position, readClock(db, found.clock).believed);
  const today = decodeState(spending, found.spending).find((day) => day.id === spendingId(project, now));
  const projectState: ProjectState = {
    ...policy,
    findings: decodeState(findings, found.findings),
    revoked: decodeState(levels, found.revoked),
    spending: today,
    now,
  };
  const cohort = maskAll(dimensions);
  const rows = {
    cohort: decodeState(cohorts, found.cohorts)[0],
    level: decodeState(levels, found.levels)[0],
  };
  // What held at a committed position never changes, so a new cohort's further reads need no transaction.
  const view = { tx, watermark: found.position };
  return {
    id,
    cohort,
    now,
    isNew: !rows.cohort,
    cannotRecord: found.cannotRecord,
    authority: await authorityFrom(view, projectState, { id, dimensions: cohort }, rows),
  };
}
