import { defineConfig } from "@playwright/test";

const TOUR = "tour.spec.ts";

export default defineConfig({
  testDir: "e2e",
  globalSetup: ["./test/setup-scratch.ts", "./e2e/setup.ts"],
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  // Each has its own browser and workbench.
  workers: 2,
  // The tour is long, and would otherwise start last and leave the other worker idle.
  projects: [
    { name: "tour", testMatch: TOUR },
    { name: "rest", testMatch: "*.spec.ts", testIgnore: TOUR },
  ],
  // Only a hang should end a test, however busy the machine is.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  // Recording slows every test, so a trace is only made on request: `--trace on`.
  use: { screenshot: "only-on-failure", timezoneId: "UTC", locale: "en-GB" },
});
