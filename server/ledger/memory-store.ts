import type { Proof } from "@/db/schema/proofs";
import type { Mark, Outcome } from "@/db/schema/reliability";
import type { Finding } from "@/db/schema/sentinel";
import type { Rows, TableName } from "@/db/state-tables";
import type { OutcomeClass } from "@/server/contract/outcome";
import { byId, distinct, type SortKey, sortBy } from "@/server/lib/collections";
import { giveWay, mapPaced } from "@/server/lib/pace";
import type { Micros } from "@/server/lib/time";
import { type Draft, type Entry, type EntryType, WORKBENCH } from "@/server/rules/entry";
import { isDecided } from "@/server/rules/proofs/proof";
import { gravity } from "@/server/rules/sentinel/finding";
import type {
  Change,
  LatestOutcomes,
  ProofOnBranch,
  Store,
  Undecided,
  UndecidedQuery,
  Where,
} from "@/server/rules/store";
import { linker, NO_ENTRIES, type Tip } from "./chain";
import { countUpTo, type Index, MemoryTable } from "./memory-table";
import { type Gap, type Ordered, type PostgresStore, toMark } from "./postgres-store";

/** The database orders text by its bytes, and JavaScript by UTF-16 units. */
const asBytes = (text: string): string =>
  /^[ -~]*$/.test(text) ? text : Buffer.from(text).toString("latin1");

const outcomesWhere = (holds: (outcomeClass: OutcomeClass | null) => boolean): Index<Outcome> => ({
  keys: (outcome) => (holds(outcome.class) ? [outcome.cohortId] : []),
  order: ({ occurredAt, workItem }) => [occurredAt, asBytes(workItem)],
});
const oldestFirst = <Item extends [Micros, string, ...unknown[]]>(items: Item[]): Item[] =>
  sortBy(items, ([at, workItem]) => [at, asBytes(workItem)]);

const ALL_OUTCOMES: Index<Outcome> = { keys: ({ cohortId }) => [cohortId], order: () => [] };
const COVERING: Index<Finding> = { keys: ({ cover }) => (cover ? [cover] : []), order: gravity };
const INCLUDED = outcomesWhere((each) => each !== null);
const DECIDED = outcomesWhere((each) => each === "passed" || each === "failed");
const UNDECIDED = outcomesWhere((each) => each === "notTested" || each === "inconclusive");
const DECIDED_PROOFS: Index<Proof> = {
  keys: (proof) => (isDecided(proof) && !proof.pinned && !proof.retracted ? [proof.goalId] : []),
  order: ({ orderedAt, requestedAt, key }): SortKey => [orderedAt, requestedAt, asBytes(key)],
};

type Base = { store: PostgresStore; tip: Tip };

/**
 * A project's state in memory, for an audit, a trial or a plan. Given a `base`, it begins as that store and reads
 * from it what it needs. It never writes there.
 */
export class MemoryStore implements Store {
  private readonly tables = new Map<TableName, MemoryTable<{ id: string }>>();
  private readonly histories = new Map<string, Entry[]>();
  private readonly entryIds = new Set<string>();
  private tip: Tip | undefined;
  private loaded: Promise<Base> | undefined;

  constructor(
    readonly project: string,
    private readonly loadBase?: () => Promise<Base>,
  ) {}

  async get<Name extends TableName>(
    name: Name,
    ids: Iterable<string | null | undefined>,
  ): Promise<Map<string, Rows[Name]>> {
    const [{ rows }, wanted] = [this.table(name), distinct(ids)];
    if (this.loadBase)
      await this.borrow(name, async (base) =>
        (
          await base.get(
            name,
            wanted.filter((id) => !rows.has(id)),
          )
        ).values(),
      );
    return byId(wanted.flatMap((id) => rows.get(id) ?? []) as Rows[Name][]);
  }

  async find<Name extends TableName>(name: Name, where: Where<Rows[Name]>): Promise<Rows[Name][]> {
    if (Object.values(where).some((wanted) => Array.isArray(wanted) && wanted.length === 0)) return [];
    if (this.loadBase) await this.borrow(name, (base) => base.find(name, where));
    return this.table(name).find(where);
  }

  async save<Name extends TableName>(name: Name, changes: Change<Rows[Name]>[]): Promise<void> {
    const table = this.table(name);
    await mapPaced(changes, ({ after }) => table.put(after));
  }

  async loadHistories(subjects: string[], types?: EntryType[]): Promise<Map<string, Entry[]>> {
    const found = (await (await this.base())?.loadHistories(subjects, types)) ?? new Map<string, Entry[]>();
    for (const subject of new Set(subjects)) {
      const own = this.histories.get(subject)?.filter(({ type }) => types?.includes(type) ?? true) ?? [];
      if (own.length > 0) found.set(subject, [...(found.get(subject) ?? []), ...own]);
    }
    return found;
  }

  async findEntryIds(ids: string[]): Promise<Set<string>> {
    const stored = (await (await this.base())?.findEntryIds(ids)) ?? [];
    return new Set([...stored, ...ids.filter((id) => this.entryIds.has(id))]);
  }

  async append(drafts: Draft[], now: Micros): Promise<Entry[]> {
    if (drafts.length === 0) return [];
    await this.base();
    const tip = this.tip ?? (await this.loaded)?.tip ?? NO_ENTRIES;
    return this.keep(
      await mapPaced(drafts, linker(tip, { project: this.project, sender: WORKBENCH, position: now })),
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

  async findCovering(): Promise<Finding[]> {
    const table = this.table("findings");
    await this.borrow("findings", async (base) => {
      const gravest = await base.findCovering();
      // Where the base's gravest has ceased to cover, the next in line is needed.
      const ceased = gravest.filter(({ id, cover, severity }) => {
        const own = table.rows.get(id);
        return own && (own.cover !== cover || own.severity !== severity);
      });
      return [
        ...gravest,
        ...(await base.find("findings", {
          project: this.project,
          cover: distinct(ceased.map(({ cover }) => cover)),
        })),
      ];
    });
    return table.groupsIn(COVERING).flatMap((group) => group.slice(0, 1));
  }

  async findLatestOutcomes(cohortIds: string[], count: number): Promise<Map<string, LatestOutcomes>> {
    const stored = byId(
      (await (await this.base())?.findLatestBut(cohortIds, count, this.heldOutcomes)) ?? [],
    );
    const latest = (index: Index<Outcome>, id: string, others: Ordered[] = []): Mark[] => {
      const own = this.table("outcomes").group(index, id).slice(-count);
      const ordered = own.map(
        (each): Ordered => [each.occurredAt, each.workItem, each.class as OutcomeClass, each.grade],
      );
      return (others.length > 0 ? oldestFirst([...others, ...ordered]) : ordered)
        .slice(-count)
        .reverse()
        .map(toMark);
    };
    return byId(
      await mapPaced(cohortIds, (id) => ({
        id,
        recent: latest(INCLUDED, id, stored.get(id)?.recent),
        decided: latest(DECIDED, id, stored.get(id)?.decided),
      })),
    );
  }

  async countUndecided(cohortIds: string[], query: UndecidedQuery): Promise<Map<string, Undecided>> {
    const { from, until, examples } = query;
    const stored = byId(
      (await (await this.base())?.countUndecidedBut(cohortIds, query, this.heldOutcomes)) ?? [],
    );
    const counted = cohortIds.map((id) => {
      const group = this.table("outcomes").group(UNDECIDED, id);
      const [start, end] = [countUpTo(group, [from - 1], UNDECIDED), countUpTo(group, [until], UNDECIDED)];
      const own = group.slice(start, Math.min(end, start + examples));
      const oldest = oldestFirst<Gap["oldest"][number]>([
        ...(stored.get(id)?.oldest ?? []),
        ...own.map(({ occurredAt, workItem, last }): Gap["oldest"][number] => [
          occurredAt,
          workItem,
          last?.entry ?? "",
        ]),
      ]);
      const evidence = oldest.slice(0, examples).map(([, , entry]) => entry);
      return { id, count: end - start + (stored.get(id)?.count ?? 0), evidence };
    });
    return byId(counted.filter(({ count }) => count > 0));
  }

  async findDecidedBefore(given: ProofOnBranch[]): Promise<Map<string, Proof>> {
    await this.borrow("proofs", async (base) =>
      (await base.findDecidedBefore(given, [...this.table("proofs").rows.keys()])).values(),
    );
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

  private readonly heldOutcomes = (cohortId: string): string[] =>
    this.table("outcomes")
      .group(ALL_OUTCOMES, cohortId)
      .map(({ id }) => id);

  /** A project that has no entry yet has nothing to read. */
  private async base(): Promise<PostgresStore | undefined> {
    await giveWay();
    this.loaded ??= this.loadBase?.();
    const base = await this.loaded;
    return base?.tip.seq ? base.store : undefined;
  }

  private async borrow<Name extends TableName>(
    name: Name,
    read: (base: PostgresStore) => Promise<Iterable<Rows[Name]>>,
  ): Promise<void> {
    const [base, table] = [await this.base(), this.table(name)];
    if (base) await mapPaced(await read(base), (row) => table.rows.has(row.id) || table.put(row));
  }

  private table<Name extends TableName>(name: Name): MemoryTable<Rows[Name]> {
    const table = this.tables.get(name) ?? new MemoryTable();
    this.tables.set(name, table);
    return table as unknown as MemoryTable<Rows[Name]>;
  }
}
