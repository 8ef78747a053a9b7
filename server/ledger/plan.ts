// A commit that is worked out in memory, without the lock, and can be written later.

import type { SQL } from "drizzle-orm";
import { sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { entries } from "@/db/schema/ledger";
import { type Rows, STATE_TABLES, type TableName } from "@/db/state-tables";
import { mapPaced } from "@/server/lib/pace";
import type { Micros } from "@/server/lib/time";
import type { Entry } from "@/server/rules/entry";
import type { Change } from "@/server/rules/store";
import { readClock, readInSteps, SERVER_CLOCK } from "./clock";
import type { Commit } from "./commit";
import { loadTip } from "./history";
import { MemoryStore } from "./memory-store";
import { PostgresStore } from "./postgres-store";
import { insertRows } from "./sql";
import { changeRows, type StateTable, type View } from "./state";

export type Plan<Result> = {
  result: Result;
  /** It holds only while these projects have no entry after `base`, and nothing has taken its position. */
  projects: string[];
  base: Micros;
  position: Micros;
  statements(): Promise<SQL[]>;
};

type Options = {
  /** How far ahead of now its position lies. */
  lead?: Micros;
  onProject?: (project: string) => void;
};

export function plan<Result>(
  db: Database,
  work: (commit: Commit) => Promise<Result>,
  { lead = 0, onProject }: Options = {},
): Promise<Plan<Result>> {
  return readInSteps(db, async (tx) => {
    const [head] = await tx.execute(sql`select position, ${SERVER_CLOCK} as clock from head`);
    const [base, clock] = [Number(head?.position), readClock(db, head?.clock)];
    const view = { tx, watermark: Math.max(base + 1, clock.believed) + lead };
    const stores = new Map<string, NotingStore>();
    const others: Iterable<SQL>[] = [];

    function store(project: string): NotingStore {
      if (!stores.has(project)) onProject?.(project);
      const known = stores.get(project) ?? new NotingStore(view, project);
      stores.set(project, known);
      return known;
    }

    const result = await work({
      ...view,
      clock,
      store,
      append: (project, sender, drafts) =>
        store(project).append(
          drafts.map((draft) => ({ sender, ...draft })),
          view.watermark,
        ),
      write: async (statements) => void others.push(statements),
      charge: () => {},
    });
    return {
      result,
      projects: [...stores.keys()],
      base,
      position: view.watermark,
      statements: () =>
        mapPaced(listStatements(view.watermark, others, [...stores.values()]), (each) => each),
    };
  });
}

/** Each row is written once, and each table for all projects together. */
function* listStatements(position: Micros, others: Iterable<SQL>[], stores: NotingStore[]): Generator<SQL> {
  for (const statements of others) yield* statements;
  yield* insertRows(
    entries,
    stores.flatMap(({ appended }) => appended),
  );
  for (const [name, table] of Object.entries(STATE_TABLES)) {
    const changes = stores.flatMap((store) => [...(store.changes.get(name as TableName)?.values() ?? [])]);
    yield* changeRows<StateTable>(position, table, changes);
  }
}

class NotingStore extends MemoryStore {
  readonly appended: Entry[] = [];
  readonly changes = new Map<TableName, Map<string, Change<{ id: string }>>>();

  constructor(view: View, project: string) {
    super(project, async () => ({
      tip: await loadTip(view.tx, project),
      store: new PostgresStore(view, project),
    }));
  }

  override async save<Name extends TableName>(name: Name, changes: Change<Rows[Name]>[]): Promise<void> {
    const known = this.changes.get(name) ?? new Map();
    this.changes.set(name, known);
    for (const { before, after } of changes)
      known.set(after.id, { before: known.has(after.id) ? known.get(after.id).before : before, after });
    await super.save(name, changes);
  }

  override keep(kept: Entry[]): Entry[] {
    for (const entry of kept) this.appended.push(entry);
    return super.keep(kept);
  }
}
