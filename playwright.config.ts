import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "e2e",
  testMatch: "**/*.spec.ts",
  globalSetup: ["./test/setup-scratch.ts", "./e2e/setup.ts"],
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  // Tests share a workbench, so one fixed order gives the same pages on every machine.
  workers: 1,
  // Only a hang should end a test, however busy the machine is.
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: { trace: "retain-on-failure", timezoneId: "UTC", locale: "en-GB" },
});
