import { test as base } from "@playwright/test";
import { sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { openDatabase } from "@/db/open";
import { findBrowser } from "@/scripts/browser.mjs";
import { copyTemplate, embeddedTemplate } from "@/test/templates";
import { type ServeOptions, startWorkbench, type Workbench } from "@/test/workbench";

export { expect } from "@playwright/test";

type Setup = ServeOptions & {
  /** Runs on the migrated database before the server starts: SQL, or a function. */
  before?: string | ((database: Database) => Promise<unknown>);
};

/** For `before`. Each project then seems long overdue, and so is swept every few seconds. */
export const NEVER_SWEPT = `create function unswept() returns trigger language plpgsql as 'begin new.swept_at = 1; return new; end';
  create trigger unswept before insert or update on projects for each row execute function unswept()`;

type TestFixtures = {
  /** Starts a workbench of this test's own, which stops when the test ends. */
  start: (setup?: Setup) => Promise<Workbench>;
};

type WorkerFixtures = {
  /** An empty workbench that tests share to save its start: use a project of your own in it. */
  workbench: Workbench;
  /** A shared workbench with the sample project. Only read it. */
  demo: Workbench;
};

async function launch({ before, ...options }: Setup = {}) {
  const store = await copyTemplate(await embeddedTemplate());
  if (before) {
    const database = await openDatabase(store);
    // The `finally` of a Drizzle query does not wait, and the server would find the folder still locked.
    try {
      await (typeof before === "string" ? database.queries.execute(sql.raw(before)) : before(database));
    } finally {
      await database.close();
    }
  }
  const workbench = await startWorkbench(store, options);
  return { workbench, dispose: () => workbench.stop().then(store.remove) };
}

function shared(setup: Setup) {
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  return async ({}, use: (workbench: Workbench) => Promise<void>) => {
    const { workbench, dispose } = await launch(setup);
    await use(workbench);
    await dispose();
  };
}

export const test = base.extend<TestFixtures, WorkerFixtures>({
  launchOptions: [
    ({ launchOptions }, use) => use({ ...launchOptions, executablePath: findBrowser() }),
    { scope: "worker" },
  ],
  workbench: [shared({}), { scope: "worker" }],
  demo: [shared({ args: ["--demo"] }), { scope: "worker" }],
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  start: async ({}, use) => {
    const disposals: (() => Promise<void>)[] = [];
    await use(async (setup) => {
      const { workbench, dispose } = await launch(setup);
      disposals.push(dispose);
      return workbench;
    });
    await Promise.all(disposals.map((dispose) => dispose()));
  },
});
