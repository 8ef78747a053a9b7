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
import { authorityFrom, IS_REVOKED, loadProjectStates } from "@/server/ledger/queries/autonomy";
import { CANNOT_RECORD } from "@/server/ledger/room";
import { refuseOldRules } from "@/server/ledger/settle";
import { asJson, decodeState, type StateTable, type View } from "@/server/ledger/state";
import { maskAll } from "@/server/lib/mask";
import type { Micros } from "@/server/lib/time";
import type { Authority, ProjectState } from "@/server/rules/autonomy/authority";
import { defaultPolicy, placeCohort } from "@/server/rules/policy/policy";
import { spendingId } from "@/server/rules/reliability/spending";
import { resourceCover, SEVERAL_COHORTS } from "@/server/rules/sentinel/finding";

export type Present = {
  id: string;
  cohort: Dimensions;
  authority: Authority;
  now: Micros;
  isNew: boolean;
  cannotRecord: boolean;
};

// Agents ask before each tool call, so this is one statement, and so one snapshot and one round trip.
const statements = { present: builtOnce((tx) => build(tx, false)), lent: builtOnce((tx) => build(tx, true)) };

/** Inside another's commit it leaves out what that has written, which costs a little more. */
// biome-ignore lint/nursery/useExplicitReturnType: the statement's type is Drizzle's to spell.
function build(tx: Queries, isLent: boolean) {
  const [project, id] = [sql`${sql.placeholder("project")}::text`, sql`${sql.placeholder("id")}::text`];
  const at = sql`${sql.placeholder("at")}::bigint`;
  const known = isLent ? sql`valid_from <= ${at}` : sql`true`;
  const latest = (table: StateTable, where: SQL): SQL =>
    sql`select * from ${table} where ${where} and ${known} order by id desc, valid_from desc limit 1`;
  const current = (table: StateTable, where: SQL): SQL => {
    const fitting = sql`select * from ${table} where project = ${project} and ${where}`;
    const closed = sql`${fitting} and valid_to is not null and int8range(valid_from, valid_to) @> ${at}`;
    return sql`${fitting} and valid_to is null and ${known} ${isLent ? sql`union all ${closed}` : sql``}`;
  };
  // Only a critical finding restricts, and one does so as well as thousands.
  const critical = (cover: SQL): SQL =>
    current(findings, sql`cover is not null and cover ${cover} and severity = 'critical'`);
  return tx
    .select({
      position: head.position,
      clock: SERVER_CLOCK,
      cannotRecord: CANNOT_RECORD,
      exists: sql<boolean>`exists (select from ${projects} where ${projectNamed(sql.placeholder("project"))}
        and ${isLent ? sql`created_at <= ${at}` : sql`true`})`,
      policies: asJson(latest(policies, sql`id = ${project}`)),
      findings: asJson(sql`(${critical(sql`= ${sql.placeholder("resource")}::text`)} limit 1)
        union all (${critical(sql`= ${id}`)} limit 1)
        union all (${critical(sql`< ${sql.raw(`'${SEVERAL_COHORTS}~'`)}`)})`),
      revoked: asJson(sql`${current(levels, IS_REVOKED)} order by id`),
      // The latest day's row. An id is the project, a slash and the day, and "0" comes after the slash.
      spending: asJson(latest(spending, sql`id > ${project} || '/' and id < ${project} || '0'`)),
      cohorts: asJson(latest(cohorts, sql`id = ${id}`)),
      levels: asJson(latest(levels, sql`id = ${id}`)),
    })
    .from(head)
    .prepare("present");
}

/** The authority of the cohort that these dimensions fall in, as the last commit left it, or at a view inside a commit. */
export async function loadPresentAuthority(
  db: Database,
  project: string,
  asked: Dimensions,
  open?: View,
  { id, isLast } = { id: ids.cohort(project, asked), isLast: false },
): Promise<Present> {
  const tx: Queries = open?.tx ?? db.queries;
  const resource = resourceCover(maskAll(asked.resource));
  const [found] = await statements[open ? "lent" : "present"](tx).execute({
    project,
    id,
    resource,
    at: open?.watermark,
  });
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

  const now = Math.max(open?.watermark ?? found.position, readClock(db, found.clock).believed);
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
  const view = open ?? { tx, watermark: found.position };
  // Where it begins depends on what covers its siblings too.
  const whole = rows.level ? projectState : (await loadProjectStates(view, [project], now))(project);
  return {
    id,
    cohort,
    now,
    isNew: !rows.cohort,
    cannotRecord: found.cannotRecord,
    authority: await authorityFrom(view, whole, { id, dimensions: cohort }, rows),
  };
}
