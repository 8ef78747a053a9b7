import { expect, test } from "./fixtures";
import { signInByLink } from "./people";
import { expectAccessible, rows } from "./reading";

test.use({ timezoneId: "America/Los_Angeles" });

test("the overview answers four questions, and a figure leads to the rows that it counts", async ({
  demo,
  page,
}) => {
  await signInByLink(page, demo);
  await page.goto(`${demo.url}/attention`);
  await page.getByRole("link", { name: "Overview" }).first().click();
  await page.getByRole("link", { name: "12 weeks" }).click();
  await expect(page.getByRole("link", { name: "12 weeks" })).toHaveAttribute("aria-current", "page");
  await expect(page.locator(".answers .headline")).toHaveText([
    "web-agent · atlas-2",
    /^At least \$\d+\.\d\d$/,
    /^\d+ items, 3 critical$/,
    "Yes, for 1 set-up",
  ]);
  await expect(page.getByRole("table", { name: "Rolled back" })).toContainText("docs-agent · birch-1");
  await expectAccessible(page);

  const address = page.url();
  await page
    .getByRole("table", { name: "Set-ups" })
    .getByRole("link", { name: "9 of 30", exact: true })
    .click();
  await expect(rows(page)).toHaveCount(9);
  await page.goto(address);
  const failed = page
    .getByRole("table", { name: "Changes by week" })
    .getByRole("row")
    .last()
    .locator('[data-label="Failed"] a');
  const count = Number(await failed.textContent());
  await failed.click();
  await expect(page.getByRole("heading", { name: "Verification" })).toBeVisible();
  await expect(rows(page)).toHaveCount(count);
});

test("a policy is tried from its page, and nothing is saved", async ({ demo, page }) => {
  await signInByLink(page, demo);
  await page.goto(`${demo.url}/overview`);
  await page.getByRole("link", { name: "Try a policy" }).click();
  await page.getByRole("combobox", { name: "First level with approval" }).selectOption("4");
  await page.getByRole("button", { name: "Try on history" }).click();
  await expect(page.getByRole("status").filter({ hasText: "set-ups" })).toContainText(
    "1 of 8 set-ups would be at another level now.",
  );
  await expect(page.getByText("web-agent · atlas-2 · shop/web: from level 2 to 3")).toBeVisible();
  await expectAccessible(page);
  expect((await demo.client.get("policies", "sample")).item).toMatchObject({ revision: 1, lastChange: null });
});

test("an overview with nothing in it says so", async ({ start, page }) => {
  const workbench = await start();
  await signInByLink(page, workbench);
  await page.goto(`${workbench.url}/overview`);
  await expect(page.locator(".answers .headline")).toHaveText([
    "Too early to tell",
    "Nothing recorded",
    "Nothing waits",
    "Not yet",
  ]);
  await expectAccessible(page);
});
