import { folderWith } from "@/test/command";
import { part, review, task } from "@/test/missions";
import { followLink } from "./people";
import { expect, test } from "./project";
import { download, expectAccessible, openRow, pane, rows } from "./reading";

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

test("the list shows gaps and debt and filters by them, and a debt has its description", async ({
  page,
  shop,
}) => {
  await shop.send(
    part("gaps", "g", { mission: "short", delivered: ["Pay"], partial: ["Refund"], missing: ["Invoice"] }),
    part("gaps", "g", { mission: "owing", delivered: ["Pay"] }),
    part("debt", "D1", {
      mission: "owing",
      title: "No retry",
      detail: "A timeout loses the order.",
      severity: "low",
    }),
  );
  await shop.open("/missions");
  await expect(rows(page)).toHaveCount(2);
  await page.getByText("Filter", { exact: true }).click();
  await page.getByRole("combobox", { name: "Gaps" }).selectOption("Open");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(rows(page)).toHaveText([/short.*2 gaps.*1 not delivered.*1 only partly.*Debt unknown/]);

  await shop.open("/missions?debt=open");
  await expect(rows(page)).toHaveText([/owing.*No gaps.*1 low debt/]);
  await openRow(page, "owing");
  await expect(pane(page)).toContainText("A timeout loses the order.");
});

test("a report's tables show their results on a phone", async ({ page, shop }) => {
  await shop.send(
    task("t1", "completed", { title: "Reconcile the internationalisation of every confirmation" }),
    review({ kind: "gate", task: "t1", verdict: "passed" }),
    part("debt", "D1", { title: "No backups", severity: "critical", status: "resolved" }),
    part("claim", "health-check.json", {
      report: "health",
      values: [{ name: "signal.contradiction_accumulation", value: 0 }],
    }),
  );
  await page.setViewportSize({ width: 360, height: 740 });
  for (const kind of ["briefing", "health"]) {
    await shop.open(`/reports/m1?kind=${kind}`);
    const rightEdges = await page
      .locator(".report td")
      .evaluateAll((cells) => cells.map((cell) => cell.getBoundingClientRect().right));
    expect(rightEdges.length).toBeGreaterThan(0);
    expect(Math.max(...rightEdges), kind).toBeLessThanOrEqual(360);
  }
  await expect(page.getByText("Open: 0 of 1.")).toBeVisible();
  await expectAccessible(page);
});

test("Collection calls no failed work aligned, and Reflection no gated work unverified", async ({
  page,
  shop,
}) => {
  await shop.send(
    [task("t1"), task("t2", "failed")],
    part("handoff", "h", { task: "t1", status: "done" }),
    review({ kind: "gate", task: "t1", verdict: "passed" }),
  );
  const report = page.locator(".report");
  await shop.open("/reports/m1?kind=collection");
  await expect(report).toContainText("Redo the failed tasks: t2.");
  await expect(report).not.toContainText(/aligned|100%/);

  await shop.open("/reports/m1?kind=reflection");
  await expect(report).toContainText("no gate is passed for: t2.");
  await expect(report).not.toContainText("has not been verified");
});
