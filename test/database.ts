import { afterAll, beforeAll, inject } from "vitest";
import type { Database } from "@/db/database";
import { type OpenDatabase, openDatabase } from "@/db/open";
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
  let store: Store | undefined;
  let database: OpenDatabase | undefined;

  beforeAll(async () => {
    store = await createStore();
    database = await openDatabase(store);
  });
  afterAll(async () => {
    await database?.close();
    await store?.remove();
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
