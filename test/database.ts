import { sql } from "drizzle-orm";
import type { PostgresJsDatabase } from "drizzle-orm/postgres-js";
import { migrate } from "drizzle-orm/postgres-js/migrator";
import { afterAll, beforeAll, inject } from "vitest";
import type { Database } from "@/db/database";
import { MIGRATIONS } from "@/db/migrate";
import { openDatabase } from "@/db/open";
import { copyTemplate, type Store } from "./templates";
import type { ServeOptions, Workbench } from "./workbench";

/** Whether this run of the file is on the embedded database. For `test.skipIf` and `test.runIf`. */
export const isEmbedded = "folder" in inject("template");

/** A fresh database that nothing has open, for a test that starts processes of its own. */
export function createStore(options?: { migrated: boolean }): Promise<Store> {
  return copyTemplate(inject("template"), options);
}

/** A fresh, migrated database for the file or the `describe` that calls this. */
export function useDatabase(): () => Database {
  let database: Database | undefined;

  beforeAll(async () => {
    const lent = await (isEmbedded ? lendEmbedded() : lendOnServer());
    database = lent.database;
    return lent.release;
  });

  return () => {
    if (!database) throw new Error("The database opens in beforeAll; ask for it inside a test or a hook.");
    return database;
  };
}

/** A running workbench for the file or the `describe` that calls this. Only in a `*.command.test.ts`. */
export function useWorkbench(options?: ServeOptions): () => Workbench {
  let store: Store | undefined;
  let workbench: Workbench | undefined;

  beforeAll(async () => {
    store = await createStore();
    const { startWorkbench } = await import("./workbench");
    workbench = await startWorkbench(store, options);
  });
  afterAll(async () => {
    await workbench?.stop();
    await store?.remove();
  });

  return () => {
    if (!workbench) throw new Error("The workbench starts in beforeAll; ask for it inside a test or a hook.");
    return workbench;
  };
}

async function lendOnServer() {
  const store = await createStore();
  const database = await openDatabase(store);
  return { database, release: () => database.close().then(store.remove) };
}

/** They close when this process ends. */
const spares: Database[] = [];

/** Starting and warming up the embedded database takes seconds, so a later file gets it with a new schema. */
async function lendEmbedded() {
  const spare = spares.pop();
  const database = spare ?? (await openDatabase(await createStore()));
  await database.queries.execute(sql`set synchronous_commit = off`);
  await spare?.queries.transaction(async (tx) => {
    await tx.execute(sql`drop schema public, drizzle cascade`);
    await tx.execute(sql`create schema public`);
    await migrate(tx as PostgresJsDatabase, MIGRATIONS);
  });
  // What the product remembers of a database is keyed by this object, and must not outlive the schema.
  const queries = Object.create(database.queries);
  return { database: { ...database, queries }, release: () => void spares.push(database) };
}
