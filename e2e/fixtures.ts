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

type Launched = Awaited<ReturnType<typeof launch>>;

type TestFixtures = {
  /** A workbench that the tests of one file share to save its start: use a project of your own in it. */
  workbench: Workbench;
  /** Starts a workbench of this test's own, which stops when the test ends. */
  start: (setup?: Setup) => Promise<Workbench>;
};

type WorkerFixtures = {
  /** Which files a worker gets differs from run to run, so none may see what another left behind. */
  workbenchFor: (file: string) => Promise<Workbench>;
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

export const test = base.extend<TestFixtures, WorkerFixtures>({
  launchOptions: [
    ({ launchOptions }, use) => use({ ...launchOptions, executablePath: findBrowser() }),
    { scope: "worker" },
  ],
  workbenchFor: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      let latest: (Launched & { file: string }) | undefined;
      await use(async (file) => {
        if (latest?.file !== file) {
          await latest?.dispose();
          latest = { file, ...(await launch()) };
        }
        return latest.workbench;
      });
      await latest?.dispose();
    },
    { scope: "worker" },
  ],
  workbench: async ({ workbenchFor }, use, { file }) => use(await workbenchFor(file)),
  demo: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const { workbench, dispose } = await launch({ args: ["--demo"] });
      await use(workbench);
      await dispose();
    },
    { scope: "worker" },
  ],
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
