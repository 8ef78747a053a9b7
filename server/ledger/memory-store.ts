import type { Proof } from "@/db/schema/proofs";
import type { Mark, Outcome } from "@/db/schema/reliability";
import type { Rows, TableName } from "@/db/state-tables";
import type { OutcomeClass } from "@/server/contract/outcome";
import { byId, distinct, type SortKey } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import { type Draft, type Entry, type EntryType, WORKBENCH } from "@/server/rules/entry";
import { isDecided } from "@/server/rules/proofs/proof";
import type {
  Change,
  LatestOutcomes,
  ProofOnBranch,
  Store,
  Undecided,
  UndecidedQuery,
  Where,
} from "@/server/rules/store";
import { linkEntries, NO_ENTRIES, type Tip } from "./chain";
import { countUpTo, type Index, MemoryTable } from "./memory-table";

/** The database orders text by its bytes, and JavaScript by UTF-16 units. */
const asBytes = (text: string): string => Buffer.from(text).toString("latin1");

const outcomesWhere = (holds: (outcomeClass: OutcomeClass | null) => boolean): Index<Outcome> => ({
  keys: (outcome) => (holds(outcome.class) ? [outcome.cohortId] : []),
  order: ({ occurredAt, workItem }) => [occurredAt, asBytes(workItem)],
});
const INCLUDED = outcomesWhere((each) => each !== null);
const DECIDED = outcomesWhere((each) => each === "passed" || each === "failed");
const UNDECIDED = outcomesWhere((each) => each === "notTested" || each === "inconclusive");
const DECIDED_PROOFS: Index<Proof> = {
  keys: (proof) => (isDecided(proof) && !proof.pinned && !proof.retracted ? [proof.goalId] : []),
  order: ({ orderedAt, requestedAt, key }): SortKey => [orderedAt, requestedAt, asBytes(key)],
};

/**
 * A project's state in memory, for an audit or a trial. Given a `base`, it begins as that store and reads from it
 * what it needs. It never writes there, so it can show what some entries would do.
 */
export class MemoryStore implements Store {
  private readonly tables = new Map<TableName, MemoryTable<{ id: string }>>();
  private readonly histories = new Map<string, Entry[]>();
  private readonly entryIds = new Set<string>();
  private tip: Tip;

  constructor(
    readonly project: string,
    private readonly base?: { store: Store; tip: Tip },
  ) {
    this.tip = base?.tip ?? NO_ENTRIES;
  }

  async get<Name extends TableName>(
    name: Name,
    ids: Iterable<string | null | undefined>,
  ): Promise<Map<string, Rows[Name]>> {
    const [{ rows }, wanted] = [this.table(name), distinct(ids)];
    if (this.base)
      this.borrow(
        name,
        (
          await this.base.store.get(
            name,
            wanted.filter((id) => !rows.has(id)),
          )
        ).values(),
      );
    return byId(wanted.flatMap((id) => rows.get(id) ?? []) as Rows[Name][]);
  }

  async find<Name extends TableName>(name: Name, where: Where<Rows[Name]>): Promise<Rows[Name][]> {
    if (this.base) this.borrow(name, await this.base.store.find(name, where));
    return this.table(name).find(where);
  }

  async save<Name extends TableName>(name: Name, changes: Change<Rows[Name]>[]): Promise<void> {
    for (const { after } of changes) this.table(name).put(after);
  }

  async loadHistories(subjects: string[], types?: EntryType[]): Promise<Map<string, Entry[]>> {
    const found = (await this.base?.store.loadHistories(subjects, types)) ?? new Map<string, Entry[]>();
    for (const subject of new Set(subjects)) {
      const own = this.histories.get(subject)?.filter(({ type }) => types?.includes(type) ?? true) ?? [];
      if (own.length > 0) found.set(subject, [...(found.get(subject) ?? []), ...own]);
    }
    return found;
  }

  async findEntryIds(ids: string[]): Promise<Set<string>> {
    return new Set([
      ...((await this.base?.store.findEntryIds(ids)) ?? []),
      ...ids.filter((id) => this.entryIds.has(id)),
    ]);
  }

  async append(drafts: Draft[], now: Micros): Promise<Entry[]> {
    return this.keep(
      linkEntries(this.tip, drafts, { project: this.project, sender: WORKBENCH, position: now }),
    );
  }

  /** Takes in entries that already have their places. */
  keep(entries: Entry[]): Entry[] {
    for (const entry of entries) {
      const history = this.histories.get(entry.subject) ?? [];
      history.push(entry);
      this.histories.set(entry.subject, history);
      this.entryIds.add(entry.id);
      this.tip = entry;
    }
    return entries;
  }

  async findLatestOutcomes(cohortIds: string[], count: number): Promise<Map<string, LatestOutcomes>> {
    const outcomes = this.table("outcomes");
    // Each outcome that is held here may have left the base's latest, so as many more are read.
    const wanted = count + outcomes.rows.size;
    for (const { id, decided } of (await this.base?.store.findLatestOutcomes(cohortIds, wanted))?.values() ??
      [])
      await this.find("outcomes", { cohortId: id, occurredAt: { from: decided[wanted - 1]?.[0] ?? 0 } });
    const latest = (index: Index<Outcome>, id: string): Mark[] =>
      outcomes
        .group(index, id)
        .slice(-count)
        .reverse()
        .map(({ occurredAt, class: name, grade }) =>
          grade ? [occurredAt, "passed", grade] : [occurredAt, name as OutcomeClass],
        );
    return byId(cohortIds.map((id) => ({ id, recent: latest(INCLUDED, id), decided: latest(DECIDED, id) })));
  }

  async countUndecided(
    cohortIds: string[],
    { from, until, examples }: UndecidedQuery,
  ): Promise<Map<string, Undecided>> {
    if (this.base)
      await this.find("outcomes", {
        cohortId: cohortIds,
        class: ["notTested", "inconclusive"],
        occurredAt: { from },
      });
    const counted = cohortIds.map((id) => {
      const group = this.table("outcomes").group(UNDECIDED, id);
      const [start, end] = [countUpTo(group, [from - 1], UNDECIDED), countUpTo(group, [until], UNDECIDED)];
      const oldest = group.slice(start, Math.min(end, start + examples));
      return { id, count: end - start, evidence: oldest.flatMap(({ last }) => last?.entry ?? []) };
    });
    return byId(counted.filter(({ count }) => count > 0));
  }

  async findDecidedBefore(given: ProofOnBranch[]): Promise<Map<string, Proof>> {
    if (this.base) await this.find("proofs", { goalId: distinct(given.map(({ proof }) => proof.goalId)) });
    const found = new Map<string, Proof>();
    for (const { proof, branch } of given) {
      const group = this.table("proofs").group(DECIDED_PROOFS, proof.goalId);
      const before = group
        .slice(0, countUpTo(group, DECIDED_PROOFS.order(proof), DECIDED_PROOFS))
        .findLast(
          (other) =>
            other.commitKey !== proof.commitKey && (!branch || !other.branch || other.branch === branch),
        );
      if (before) found.set(proof.id, before);
    }
    return found;
  }

  private borrow<Name extends TableName>(name: Name, rows: Iterable<Rows[Name]>): void {
    const table = this.table(name);
    for (const row of rows) if (!table.rows.has(row.id)) table.put(row);
  }

  private table<Name extends TableName>(name: Name): MemoryTable<Rows[Name]> {
    const table = this.tables.get(name) ?? new MemoryTable();
    this.tables.set(name, table);
    return table as unknown as MemoryTable<Rows[Name]>;
  }
}
