import { isDeepStrictEqual } from "node:util";
import type { Rows, TableName } from "@/db/state-tables";
import { groupBy } from "@/server/lib/collections";
import { mapPaced } from "@/server/lib/pace";
import type { Micros } from "@/server/lib/time";
import type { Draft, Entry } from "./entry";
import type { Change, Store } from "./store";
import type { Rules } from "./versions";

/** Turns entries into rows, and may decide further entries. */
export type Stage = (step: Step) => Promise<void>;

/** Asks what time alone has changed: for these cohorts and, with `allElse`, for the rest of the project. */
export type Sweep = { cohortIds: string[]; allElse: boolean };

export type StepContext = {
  store: Store;
  rules: Rules;
  now: Micros;
  /** The entries are a ledger's, and so already hold what was decided. */
  isReplay?: boolean;
  sweep?: Sweep;
};

/** Takes entries through the stages. Evidence, actions, the sweep, a rebuild, a preview and an audit all come here. */
export async function step(stages: Stage[], context: StepContext, entries: Entry[]): Promise<Step> {
  const current = new Step(context, [...entries]);
  const work = (async (): Promise<void> => {
    for (const stage of stages) await stage(current);
  })();
  await (context.store.finish?.(work) ?? work);
  return current;
}

/** What a stage works with. */
export class Step {
  readonly store: Store;
  readonly project: string;
  readonly rules: Rules;
  readonly now: Micros;
  private readonly changes = new Map<TableName, Map<string, Change<unknown>>>();

  constructor(
    readonly context: StepContext,
    /** Those that came, and then those that have been decided so far. */
    readonly entries: Entry[],
  ) {
    ({ store: this.store, rules: this.rules, now: this.now } = context);
    this.project = this.store.project;
  }

  /** Appends what `make` gives. A replay decides nothing, and does not call it. */
  async decide(make: () => Promise<Draft[]>): Promise<Entry[]> {
    if (this.context.isReplay) return [];
    const decided = await this.store.append(await make(), this.now);
    for (const entry of decided) this.entries.push(entry);
    return decided;
  }

  /** Each row that this step has changed, from what it was before the step. */
  changed<Name extends TableName>(table: Name): Change<Rows[Name]>[] {
    return [...(this.changes.get(table)?.values() ?? [])] as Change<Rows[Name]>[];
  }

  changedRows<Name extends TableName>(table: Name): Rows[Name][] {
    return this.changed(table).map(({ after }) => after);
  }

  /** Writes the rows that differ. */
  async save<Name extends TableName>(table: Name, proposed: Change<Rows[Name]>[]): Promise<void> {
    const isSame = await mapPaced(
      proposed,
      ({ before, after }) => before && isDeepStrictEqual(before, after),
    );
    const changes = proposed.filter((_, index) => !isSame[index]);
    if (changes.length === 0) return;
    await this.store.save(table, changes);
    const known = this.changes.get(table) ?? new Map<string, Change<unknown>>();
    for (const change of changes)
      known.set(change.after.id, { ...(known.get(change.after.id) ?? change), after: change.after });
    this.changes.set(table, known);
  }

  /** Works out each subject's next row from its present one and its own items. */
  async update<Name extends TableName, Item>(
    table: Name,
    items: Map<string, Item>,
    next: (before: Rows[Name] | undefined, item: Item, id: string) => Rows[Name],
  ): Promise<void> {
    const present = await this.store.get(table, items.keys());
    await this.save(
      table,
      await mapPaced(items, ([id, item]) => ({
        before: present.get(id),
        after: next(present.get(id), item, id),
      })),
    );
  }

  /** For a row that evolves entry by entry. */
  evolve<Name extends TableName, Each extends Entry>(
    table: Name,
    entries: Each[],
    apply: (row: Rows[Name] | undefined, entry: Each) => Rows[Name],
  ): Promise<void> {
    return this.update(
      table,
      groupBy(entries, ({ subject }) => subject),
      (before, own) => own.reduce(apply, before) as Rows[Name],
    );
  }

  /** For a row that is a function of all its subject's entries. Order of arrival and retraction then need no rule. */
  async derive<Name extends TableName>(
    table: Name,
    entries: Entry[],
    toRow: (history: Entry[]) => Rows[Name],
  ): Promise<void> {
    const arrived = groupBy(entries, ({ subject }) => subject);
    const present = await this.store.get(table, arrived.keys());
    // A new subject's entries are all at hand.
    const histories = await this.store.loadHistories([...present.keys()]);
    await this.save(
      table,
      await mapPaced(arrived, ([id, own]) => ({
        before: present.get(id),
        after: toRow(histories.get(id) ?? own),
      })),
    );
  }
}
