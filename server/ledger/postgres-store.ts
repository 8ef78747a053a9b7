import assert from "node:assert/strict";
import { and, getTableColumns, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { entries } from "@/db/schema/ledger";
import { type Proof, proofs } from "@/db/schema/proofs";
import { type Mark, outcomes } from "@/db/schema/reliability";
import { type Finding, findings } from "@/db/schema/sentinel";
import { type Rows, STATE_TABLES, type TableName } from "@/db/state-tables";
import type { OutcomeClass } from "@/server/contract/outcome";
import { byId, sortBy } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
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
import { gravestCovering } from "./queries/findings";
import { among, inIndexOrder, inParts, STATEMENT_ROWS, textArray } from "./sql";
import { changeRows, rowsAt, type StateTable, stateRows, type View } from "./state";
import { Writes } from "./writes";

// What these cost, counted in ordinary rows.
const COHORT_WEIGHT = 5;
const STATEMENT_WEIGHT = 20;

/** The ids of a cohort's outcomes that are to be left out. */
type Held = (cohortId: string) => string[];

/** An outcome, beginning with what it is ordered by. */
export type Ordered = [at: Micros, workItem: string, outcomeClass: OutcomeClass, grade: number];
type Placed = { id: string; recent: Ordered[]; decided: Ordered[] };
export type Gap = { id: string; count: number; oldest: [at: Micros, workItem: string, entry: string][] };

export function toMark([at, , outcomeClass, grade]: Ordered): Mark {
  return grade ? [at, outcomeClass, grade] : [at, outcomeClass];
}

/** A project's newest state, inside one transaction. Only a commit's can append. */
export class PostgresStore implements Store {
  private readonly writes: Writes;

  constructor(
    private readonly view: View | Commit,
    readonly project: string,
  ) {
    this.writes = new Writes(view.tx);
  }

  async get<Name extends TableName>(
    table: Name,
    ids: Iterable<string | null | undefined>,
  ): Promise<Map<string, Rows[Name]>> {
    const wanted = [...ids];
    this.charge(wanted.length, table);
    if (wanted.length > 0) await this.writes.done(tableNamed(table));
    return byId((await rowsAt(this.view, tableNamed(table), wanted)) as Rows[Name][]);
  }

  async find<Name extends TableName>(name: Name, where: Where<Rows[Name]>): Promise<Rows[Name][]> {
    const conditions = Object.entries(where);
    const [[field, values] = []] = sortBy(
      conditions.filter((condition): condition is [string, string[]] => Array.isArray(condition[1])),
      ([, list]) => [list.length === 0 ? 0 : 1, -list.length],
    );
    this.charge(values?.length ?? 1);
    if (values?.length === 0) return [];
    await this.writes.done(tableNamed(name));
    const found = await (field && values
      ? inParts(values, (some) => this.findSome(name, { ...where, [field]: some }))
      : this.findSome(name, where));
    // Sorted here, since asking for an order could turn the planner to the index of ids.
    return sortBy([...byId(found).values()], ({ id }) => [id]);
  }

  /** More than a statement's worth are fetched by id. */
  private async findSome<Name extends TableName>(
    name: Name,
    where: Where<Rows[Name]>,
  ): Promise<Rows[Name][]> {
    const table = tableNamed(name);
    const conditions = Object.entries(where).map(([field, wanted]) => toCondition(table, field, wanted));
    const fitting = sql`from ${table} where valid_to is null and ${and(...conditions)}`;
    const first = await stateRows(this.view, table, sql`select * ${fitting} limit ${STATEMENT_ROWS + 1}`);
    if (first.length <= STATEMENT_ROWS) {
      this.charge(first.length, name);
      return first as Rows[Name][];
    }
    const all = await this.view.tx.execute<{ id: string }>(sql`select id ${fitting}`);
    return [
      ...(
        await this.get(
          name,
          all.map(({ id }) => id),
        )
      ).values(),
    ];
  }

  save<Name extends TableName>(table: Name, changes: Change<Rows[Name]>[]): Promise<void> {
    this.charge(changes.length, table);
    const stored = tableNamed(table);
    return this.writes.add(changeRows<StateTable>(this.view.watermark, stored, changes), stored);
  }

  finish(work: Promise<unknown>): Promise<void> {
    return this.writes.finish(work);
  }

  async loadHistories(subjects: string[], types?: EntryType[]): Promise<Map<string, Entry[]>> {
    this.charge(subjects.length);
    if (subjects.length > 0) await this.writes.done(entries);
    return loadHistories(this.view, subjects, types);
  }

  async findEntryIds(ids: string[]): Promise<Set<string>> {
    if (ids.length > 0) await this.writes.done(entries);
    const found = await inParts(ids, (some) =>
      this.view.tx.select({ id: entries.id }).from(entries).where(among(entries.id, some)),
    );
    return new Set(found.map(({ id }) => id));
  }

  async findCovering(): Promise<Finding[]> {
    await this.writes.done(findings);
    return stateRows(this.view, findings, gravestCovering([this.project], 1));
  }

  append(drafts: Draft[]): Promise<Entry[]> {
    assert("append" in this.view, "an entry outside a commit");
    return this.view.append(this.project, WORKBENCH, drafts, this.writes);
  }

  async findLatestOutcomes(cohortIds: string[], count: number): Promise<Map<string, LatestOutcomes>> {
    await this.writes.done(outcomes);
    const found = await this.findLatestBut(cohortIds, count, () => []);
    return byId(
      found.map(({ id, recent, decided }) => ({
        id,
        recent: recent.map(toMark),
        decided: decided.map(toMark),
      })),
    );
  }

  // A store in memory over this one has some rows of its own, and asks for the best of the others.

  findLatestBut(cohortIds: string[], count: number, held: Held): Promise<Placed[]> {
    const read = (some: string[]): Promise<Placed[]> => {
      const latest = (where: SQL): SQL => sql`(
        select coalesce(json_agg(json_build_array(occurred_at, work_item, class, grade)), '[]') from (
          select occurred_at, work_item, class, grade from ${outcomes}
          where cohort_id = wanted.id and valid_to is null and ${where} and id <> all(${textArray(some.flatMap(held))})
          order by occurred_at desc, work_item desc limit ${count}) latest)`;
      const query = sql`
        select id, ${latest(sql`class is not null`)} as recent, ${latest(sql`class in ('passed', 'failed')`)} as decided
        from unnest(${textArray(some)}) wanted(id)`;
      return inIndexOrder<Placed>(this.view.tx, query);
    };
    return inParts(cohortIds, read, STATEMENT_ROWS / COHORT_WEIGHT);
  }

  async countUndecided(cohortIds: string[], query: UndecidedQuery): Promise<Map<string, Undecided>> {
    await this.writes.done(outcomes);
    const found = await this.countUndecidedBut(cohortIds, query, () => []);
    return byId(
      found.map(({ id, count, oldest }) => ({ id, count, evidence: oldest.map(([, , entry]) => entry) })),
    );
  }

  countUndecidedBut(
    cohortIds: string[],
    { from, until, examples }: UndecidedQuery,
    held: Held,
  ): Promise<Gap[]> {
    return inParts(cohortIds, (some) =>
      this.view.tx.execute<Gap>(sql`
        select cohort_id as id, count(*)::int as count,
          to_json((array_agg(json_build_array(occurred_at, work_item, last->>'entry') order by occurred_at, work_item))[1:${examples}::int]) as oldest
        from ${outcomes}
        where valid_to is null and class in ('notTested', 'inconclusive') and cohort_id = any(${textArray(some)})
          and occurred_at between ${from} and ${until} and id <> all(${textArray(some.flatMap(held))})
        group by cohort_id`),
    );
  }

  async findDecidedBefore(given: ProofOnBranch[], held: string[] = []): Promise<Map<string, Proof>> {
    if (given.length === 0) return new Map();
    await this.writes.done(proofs);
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
        where goal_id = "goalId" and valid_to is null and not pinned and not retracted and id <> all(${textArray(held)})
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

  private charge(rows: number, table?: TableName): void {
    const weight = table === "cohorts" || table === "levels" ? COHORT_WEIGHT : 1;
    if (rows > 0 && "charge" in this.view) this.view.charge(STATEMENT_WEIGHT + rows * weight);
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
