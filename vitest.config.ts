import { defaultExclude, defineConfig, type TestProjectConfiguration } from "vitest/config";
import { findPostgres } from "./test/postgres.ts";

const DATABASE_TESTS = "**/*.db.test.ts";
const COMMAND_TESTS = "**/*.command.test.ts";
const AGENT_TESTS = "**/*.agents.test.ts";

const hasServer = Boolean(process.env.TEST_DATABASE_URL || findPostgres());
if (!hasServer) {
  const missing = "neither TEST_DATABASE_URL nor PostgreSQL's programs (initdb, postgres) were found";
  if (process.env.CI) throw new Error(`CI must test on a PostgreSQL server, but ${missing}.`);
  console.warn(`SKIPPED: the database tests on a PostgreSQL server, because ${missing}.`);
}

function project(
  name: string,
  include: string,
  setups: string[],
  exclude: string[] = [],
): TestProjectConfiguration {
  return {
    resolve: { alias: { "@": import.meta.dirname } },
    test: {
      name,
      include: [include],
      exclude: [...defaultExclude, ".next/**", "dist/**", "e2e/**", ...exclude],
      globalSetup: setups.map((setup) => `test/setup-${setup}.ts`),
      // Loading the modules anew for each file would take longer than most files' tests.
      isolate: false,
      restoreMocks: true,
      unstubEnvs: true,
      // Only a hang should end a test, however busy the machine is.
      testTimeout: 300_000,
      hookTimeout: 300_000,
      expect: { poll: { timeout: 60_000 } },
      server: { deps: { inline: ["next-auth"] } },
    },
  };
}

const onServer = [
  project("server", DATABASE_TESTS, ["database"]),
  // The other commands speak HTTP, and cannot tell one database from the other.
  project("command-server", "cli/commands/{serve,worker}.command.test.ts", ["build", "database"]),
];

export default defineConfig({
  test: {
    // The tests mostly wait for a database or a child process, so no core needs to be kept free.
    maxWorkers: "100%",
    globalSetup: "test/setup-scratch.ts",
    projects: [
      project("unit", "**/*.test.{ts,tsx}", [], [DATABASE_TESTS, COMMAND_TESTS, AGENT_TESTS]),
      project("embedded", DATABASE_TESTS, ["database"]),
      project("command", COMMAND_TESTS, ["build", "database"]),
      ...(hasServer ? onServer : []),
      // The real agents take most of a gigabyte, so only `npm run test:agents` installs and runs them.
      ...(process.env.TEST_AGENTS ? [project("agents", AGENT_TESTS, ["build", "database"])] : []),
    ],
  },
});
