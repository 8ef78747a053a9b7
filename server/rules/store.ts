// All that the rules can ask of a project's state. `server/ledger/` has it in PostgreSQL and in memory.

import type { Proof } from "@/db/schema/proofs";
import type { Cohort } from "@/db/schema/reliability";
import type { Finding } from "@/db/schema/sentinel";
import type { Rows, TableName } from "@/db/state-tables";
import type { Micros } from "@/server/lib/time";
import type { Draft, Entry, EntryType } from "./entry";

export type Change<Row> = { before: Row | undefined; after: Row };

/** A value, any of a list, anything but a value, or a least number. A field that is a list matches by any item. */
type Condition<Value> = Value | Value[] | { not: Value } | { from: number };

/**
 * Conditions that must all hold. Put first the one that an index serves.
 * A dotted path reaches into a JSON field, whose value is then text, and empty if it is null.
 */
export type Where<Row> = { [Field in keyof Row]?: Condition<Row[Field]> } & {
  [path: `${string}.${string}`]: Condition<string>;
};

export type LatestOutcomes = Pick<Cohort, "id" | "recent" | "decided">;

/** `evidence` has the entries of the oldest few. */
export type Undecided = { id: string; count: number; evidence: string[] };

export type UndecidedQuery = { from: Micros; until: Micros; examples: number };

/** A proof, and the branch that its goal follows. */
export type ProofOnBranch = { proof: Proof; branch: string | null };

export type Store = {
  project: string;

  /** By id, the current rows that exist among these. */
  get<Name extends TableName>(
    table: Name,
    ids: Iterable<string | null | undefined>,
  ): Promise<Map<string, Rows[Name]>>;
  /** The current rows that match, in the order of their ids. */
  find<Name extends TableName>(table: Name, where: Where<Rows[Name]>): Promise<Rows[Name][]>;
  save<Name extends TableName>(table: Name, changes: Change<Rows[Name]>[]): Promise<void>;

  /** By subject, its entries, oldest first. */
  loadHistories(subjects: string[], types?: EntryType[]): Promise<Map<string, Entry[]>>;
  /** Those of these ids that are in the ledger. */
  findEntryIds(ids: string[]): Promise<Set<string>>;
  append(drafts: Draft[], now: Micros): Promise<Entry[]>;
  /** A store may still be writing when `save` or `append` returns. This waits for the work, and then for that. */
  finish?(work: Promise<unknown>): Promise<void>;

  // These read a few rows from an ordered index, where `find` would read very many.

  /** Of the findings that affect authority, the gravest with each cover. */
  findCovering(): Promise<Finding[]>;
  /** By cohort, its latest included outcomes and its latest decided ones, newest first. */
  findLatestOutcomes(cohortIds: string[], count: number): Promise<Map<string, LatestOutcomes>>;
  /** By cohort, its outcomes of a period that are not tested or inconclusive. One that has none is left out. */
  countUndecided(cohortIds: string[], query: UndecidedQuery): Promise<Map<string, Undecided>>;
  /** By proof, the last pass or failure of another commit before it, in any version of its goal. */
  findDecidedBefore(proofs: ProofOnBranch[]): Promise<Map<string, Proof>>;
};
