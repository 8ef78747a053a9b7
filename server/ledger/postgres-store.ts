import assert from "node:assert/strict";
import { getTableColumns, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { entries } from "@/db/schema/ledger";
import { type Proof, proofs } from "@/db/schema/proofs";
import { outcomes } from "@/db/schema/reliability";
import { type Rows, STATE_TABLES, type TableName } from "@/db/state-tables";
import { byId, sortBy } from "@/server/lib/collections";
import { type Draft, type Entry, type EntryType, WORKBENCH } from "@/server/rules/entry";
import type {
  Change,
  LatestOutcomes,
  ProofOnBranch,
  Store,
  Undecided,
  UndecidedQuery,
  Where,
} from "@/server/rules/store";
import type { Commit } from "./commit";
import { loadHistories } from "./history";
import { among, inIndexOrder, textArray } from "./sql";
import { currentRows, rowsAt, type StateTable, saveChanges, type View } from "./state";

/** A project's newest state, inside one transaction. Only a commit's can append. */
export class PostgresStore implements Store {
  constructor(
    private readonly view: View | Commit,
    readonly project: string,
  ) {}

  async get<Name extends TableName>(
    table: Name,
    ids: Iterable<string | null | undefined>,
  ): Promise<Map<string, Rows[Name]>> {
    return byId((await rowsAt(this.view, tableNamed(table), [...ids])) as Rows[Name][]);
  }

  async find<Name extends TableName>(name: Name, where: Where<Rows[Name]>): Promise<Rows[Name][]> {
    const table = tableNamed(name);
    const conditions = Object.entries(where);
    if (conditions.some(([, wanted]) => Array.isArray(wanted) && wanted.length === 0)) return [];
    const all = sql.join(
      conditions.map(([field, wanted]) => toCondition(table, field, wanted)),
      sql` and `,
    );
    // Sorted here, since asking for an order could turn the planner to the index of ids.
    return sortBy((await currentRows(this.view, table, all)) as Rows[Name][], ({ id }) => [id]);
  }

  save<Name extends TableName>(table: Name, changes: Change<Rows[Name]>[]): Promise<void> {
    return saveChanges<StateTable>(this.view, tableNamed(table), changes);
  }

  loadHistories(subjects: string[], types?: EntryType[]): Promise<Map<string, Entry[]>> {
    return loadHistories(this.view, subjects, types);
  }

  async findEntryIds(ids: string[]): Promise<Set<string>> {
    if (ids.length === 0) return new Set();
    const found = await this.view.tx.select({ id: entries.id }).from(entries).where(among(entries.id, ids));
    return new Set(found.map(({ id }) => id));
  }

  append(drafts: Draft[]): Promise<Entry[]> {
    assert("append" in this.view, "an entry outside a commit");
    return this.view.append(this.project, WORKBENCH, drafts);
  }

  async findLatestOutcomes(cohortIds: string[], count: number): Promise<Map<string, LatestOutcomes>> {
    if (cohortIds.length === 0) return new Map();
    const latest = (where: SQL): SQL => sql`(
      select coalesce(jsonb_agg(case grade when 0 then jsonb_build_array(occurred_at, class) else jsonb_build_array(occurred_at, class, grade) end
        order by occurred_at desc, work_item desc), '[]')
      from (
        select occurred_at, work_item, class, grade from ${outcomes} where cohort_id = wanted.id and valid_to is null and ${where}
        order by occurred_at desc, work_item desc limit ${count}) latest)`;
    const query = sql`
      select id, ${latest(sql`class is not null`)} as recent, ${latest(sql`class in ('passed', 'failed')`)} as decided
      from unnest(${textArray(cohortIds)}) wanted(id)`;
    return byId(await inIndexOrder<LatestOutcomes>(this.view.tx, query));
  }

  async countUndecided(
    cohortIds: string[],
    { from, until, examples }: UndecidedQuery,
  ): Promise<Map<string, Undecided>> {
    if (cohortIds.length === 0) return new Map();
    const found = await this.view.tx.execute<Undecided>(sql`
      select cohort_id as id, count(*)::int as count,
        (array_agg(last->>'entry' order by occurred_at, work_item))[1:${examples}::int] as evidence
      from ${outcomes}
      where valid_to is null and class in ('notTested', 'inconclusive') and cohort_id = any(${textArray(cohortIds)})
        and occurred_at between ${from} and ${until}
      group by cohort_id`);
    return byId([...found]);
  }

  async findDecidedBefore(given: ProofOnBranch[]): Promise<Map<string, Proof>> {
    if (given.length === 0) return new Map();
    const wanted = given.map(({ proof: { id, goalId, commitKey, orderedAt, requestedAt, key }, branch }) => ({
      id,
      goalId,
      commitKey,
      orderedAt,
      requestedAt,
      proofKey: key,
      line: branch,
    }));
    const query = sql`
      select run.id, found.id as before from jsonb_to_recordset(${JSON.stringify(wanted)}::jsonb)
        run(id text, "goalId" text, "commitKey" text, "orderedAt" bigint, "requestedAt" bigint, "proofKey" text, line text),
      lateral (
        select id from ${proofs}
        where goal_id = "goalId" and valid_to is null and not pinned and not retracted
          and (line is null or branch is null or branch = line)
          and result in ('passed', 'failed') and commit_key is distinct from "commitKey"
          and (ordered_at, requested_at, key) < ("orderedAt", "requestedAt", "proofKey")
        order by ordered_at desc, requested_at desc, key desc limit 1) found`;
    const pairs = await inIndexOrder<{ id: string; before: string }>(this.view.tx, query);
    const found = await this.get(
      "proofs",
      pairs.map(({ before }) => before),
    );
    return new Map(pairs.map(({ id, before }) => [id, found.get(before) as Proof]));
  }
}

function tableNamed(name: TableName): StateTable {
  return STATE_TABLES[name];
}

function toCondition(table: StateTable, field: string, wanted: unknown): SQL {
  const [name = "", ...path] = field.split(".");
  const column = (getTableColumns(table) as Record<string, PgColumn>)[name];
  assert(column, `a condition on ${name}, which is no column`);
  const value = path.length > 0 ? sql`coalesce(${column} #>> ${textArray(path)}, '')` : sql`${column}`;
  if (Array.isArray(wanted))
    return column.dataType === "array" ? sql`${value} && ${textArray(wanted)}` : among(value, wanted);
  if (wanted === null) return sql`${value} is null`;
  if (typeof wanted !== "object") return sql`${value} = ${wanted}`;
  if ("from" in wanted) return sql`${value} >= ${wanted.from}`;
  const { not } = wanted as { not: unknown };
  return not === null ? sql`${value} is not null` : sql`${value} <> ${not}`;
}
