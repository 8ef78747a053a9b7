import { gzipSync } from "node:zlib";
import { VIEWS } from "@/components/frame/views";
import { expect, test } from "./fixtures";
import { signInByLink } from "./people";
import { expectAccessible, fact, openRow, pane, rows } from "./reading";

const SCRIPT_BYTES_MAX = 170_000;

test.beforeEach(async ({ demo, page }) => {
  await signInByLink(page, demo);
  await page.goto(`${demo.url}/attention`);
});

for (const view of [...VIEWS.map((each) => each.view).filter((view) => view !== "overview"), "findings"]) {
  test(`${view} and its detail are accessible, light on script, and load nothing from elsewhere`, async ({
    demo,
    page,
  }) => {
    const scripts = new Map<string, Promise<Buffer>>();
    const trouble: string[] = [];
    // Routing turns the cache off, so that every script is counted.
    await page.route("**", (route) => route.continue());
    page.on("request", (request) => request.url().startsWith(demo.url) || trouble.push(request.url()));
    page.on(
      "response",
      (response) =>
        response.request().resourceType() === "script" && scripts.set(response.url(), response.body()),
    );
    page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
    page.on("pageerror", (error) => trouble.push(error.message));

    await page.goto(`${demo.url}/${view}?limit=12`);
    await page.getByText("Filter", { exact: true }).click();
    await expectAccessible(page);
    await openRow(page, /./);
    await expectAccessible(page);

    const bytes = (await Promise.all(scripts.values())).reduce((sum, body) => sum + gzipSync(body).length, 0);
    expect(bytes).toBeGreaterThan(0);
    expect(bytes).toBeLessThan(SCRIPT_BYTES_MAX);
    expect(trouble).toEqual([]);
  });
}

test("a proposal, and each report of a mission, is accessible", async ({ demo, page }) => {
  test.slow();
  await openRow(page, "Improve the skill");
  await expectAccessible(page);
  await page.goto(`${demo.url}/missions`);
  await openRow(page, "Gift cards");
  const reports = await page
    .getByRole("navigation", { name: "Reports" })
    .getByRole("link")
    .evaluateAll((links) => links.map((link) => (link as HTMLAnchorElement).href));
  expect(reports.length).toBeGreaterThanOrEqual(6);
  for (const report of reports) {
    await page.goto(report);
    await expectAccessible(page);
  }
});

test("one step from Attention says why an agent was revoked, and what to do", async ({ page }) => {
  await openRow(page, "lost its autonomy");
  await expect(pane(page)).toContainText(
    "The critical goal Checkout works failed on it twice, and passed on its parent.",
  );
  await expect(pane(page)).toContainText("Next: Fix the break, then record the remediation on its finding.");
  await expect(pane(page).getByText("Record remediation…")).toBeInViewport();
});

test("one step says which commit broke a goal, and the next opens its proof and failing case", async ({
  page,
}) => {
  await openRow(page, "The goal “Checkout works” is failing");
  await expect(fact(page, "Broken by")).toHaveText(/^\w{7}, made in api-180 by api-agent · atlas-2$/);
  await expectAccessible(page);
  await fact(page, "First failing").getByRole("link").first().click();
  await expect(pane(page).getByRole("heading", { name: /^Proof of checkout/ })).toBeVisible();
  await expect(pane(page).getByRole("listitem").first()).toContainText("checkout › applies a coupon once");
});

test("three steps say what an agent was allowed to do on a day of last week", async ({ page }) => {
  await openRow(page, "lost its autonomy");
  await page.getByText("As of").click();
  await expectAccessible(page);
  await page.getByRole("navigation", { name: "Past instants" }).getByRole("link").nth(3).click();
  await expect(fact(page, "Ceiling")).toHaveText("Level 3: push a branch and open a draft pull request");
});

test("a cohort's numbers lead to exactly the attempts that they count", async ({ demo, page }) => {
  for (const [number, count] of [
    ["21 of 30", 30],
    ["9 failed", 9],
  ] as const) {
    await page.goto(`${demo.url}/autonomy`);
    await openRow(page, /^docs-agent · birch-1$/);
    await pane(page).getByRole("link", { name: number, exact: true }).click();
    await expect(page.getByRole("heading", { name: "Verification" })).toBeVisible();
    await expect(rows(page)).toHaveCount(count);
    await expect(rows(page).filter({ hasText: "birch-1" })).toHaveCount(count);
  }
});

test("a column's header sorts on the server, and a facet counts before it filters", async ({
  demo,
  page,
}) => {
  await page.goto(`${demo.url}/autonomy?resource=docs`);
  await page.getByRole("link", { name: "Verified passes" }).click();
  await expect(page.getByRole("columnheader", { name: "Verified passes" })).toHaveAttribute(
    "aria-sort",
    "descending",
  );
  await expect(rows(page)).toContainText(["atlas-2", "birch-1"]);
  await page.getByRole("link", { name: "Verified passes" }).click();
  await expect(rows(page)).toContainText(["birch-1", "atlas-2"]);

  await page.getByText("Filter", { exact: true }).click();
  await page.getByRole("combobox", { name: "Model" }).selectOption({ label: "birch-1 (1)" });
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(rows(page)).toHaveText([/birch-1/]);
});
