import { folderWith } from "@/test/command";
import { expect, test } from "./fixtures";
import { followLink } from "./people";
import { download } from "./reading";

const RUN = ".guild/runs/run-20260101-090000";
const TITLE = "<b>The hook</b> hangs";

test("an imported run shows its blocker and reports, and its feedback is released only once accepted", async ({
  page,
  start,
}) => {
  const workbench = await start();
  const folder = folderWith({
    [`${RUN}/handoffs/qa-T1.md`]: "- task-id: T1\n- owner: qa\n- status: blocked\n",
    [`${RUN}/run-state.json`]: "{",
    ".guild/feedback/run-20260101-090000/findings.json": JSON.stringify([
      { id: "f1", summary: TITLE, details: "Seen in src/pay.ts", evidence_refs: ["hooks/stop.ts"] },
    ]),
  });
  const imported = await workbench.ewb(["import", folder, "--project", "shop"]);
  expect(imported).toMatchObject({ status: 0, stderr: expect.stringContaining("run-state.json") });
  const printed = await workbench.ewb(["report", "run-20260101-090000", "--kind", "briefing"]);
  expect(printed.stdout).toContain("- T1 has stopped and needs a person.");

  await followLink(page, workbench.signInLink);
  await page.getByRole("link", { name: TITLE }).click();
  await expect(page.getByRole("link", { name: "Download the draft" })).toHaveCount(0);
  await page.getByText("Accept…").click();
  await page.getByRole("button", { name: "Accept", exact: true }).click();
  expect((await download(page, "Download the draft")).text).toContain("Seen in [private path]");

  await page.getByRole("link", { name: "Missions", exact: true }).click();
  const row = page.getByRole("table", { name: "Missions" }).getByRole("row", { name: /run-2026/ });
  await expect(row).toContainText(/Blocked.*1 task held up.*Partly read.*Debt unknown.*Signals unknown/);
  await row.getByRole("link").click();
  await page.getByRole("navigation", { name: "Reports" }).getByRole("link", { name: "Health" }).click();
  await expect(page.getByText("8 of 8 could not be measured")).toBeVisible();
  const { name, text } = await download(page, "JSON");
  expect([name, JSON.parse(text).signals.length]).toEqual(["health-check.json", 8]);

  await page.setViewportSize({ width: 320, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
});
