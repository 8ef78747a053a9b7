import { attempt, goal, proof, verified } from "@/test/records";
import { expect, openProject, test } from "./project";
import { context, NARROW, openRow, pane, rows, scriptsReady } from "./reading";

function failingGoals(count: number, severity = "high") {
  return Array.from({ length: count }, (_, index) => `${severity}-${index + 10}`).flatMap((key) => [
    goal(key, { severity }),
    proof(key, "aaaaaaa", "failed"),
  ]);
}

test("list, detail, action and Back work by keyboard alone, and keep to one subject", async ({
  shop,
  page,
}) => {
  await shop.send(failingGoals(3));
  await shop.open("/attention");
  await scriptsReady(page);
  const second = rows(page).nth(1).getByRole("link");
  const title = await second.innerText();

  await expect(async () => {
    await page.keyboard.press("j");
    expect(await page.locator("[data-row]:focus").count()).toBe(1);
  }).toPass();
  for (const key of ["j", "j", "k"]) await page.keyboard.press(key);
  await expect(second).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: title })).toBeFocused();
  await expect(rows(page).nth(1)).toHaveAttribute("aria-current", "true");

  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("button", { name: "Acknowledge" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(pane(page).getByRole("status")).toBeFocused();
  await expect(page.getByRole("heading", { name: title })).toBeVisible();

  await page.goBack();
  await expect(pane(page)).toBeHidden();
  await expect(second).toBeFocused();
  await expect(second).toHaveText(title);
  await expect(rows(page).nth(1)).toContainText("Acknowledged");

  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: title })).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(second).toBeFocused();
});

test("letter keys go to views and to the search, pause in a field, and can be turned off", async ({
  shop,
  page,
}) => {
  await shop.open("/attention");
  await expect(async () => {
    await page.keyboard.press("/");
    expect(await page.locator("[type=search]:focus").count()).toBe(1);
  }).toPass();
  await page.getByRole("searchbox").blur();
  await page.keyboard.type("gp");
  await expect(page).toHaveURL(/\/proofs$/);
  await page.keyboard.type("/gu");
  await expect(page.getByRole("searchbox")).toHaveValue("gu");
  await page.getByRole("searchbox").blur();

  await page.keyboard.press("?");
  await page.getByRole("checkbox", { name: "Use single-key shortcuts" }).uncheck();
  await page.keyboard.press("Escape");
  await page.reload();
  await scriptsReady(page);
  await page.getByRole("button", { name: "Keyboard" }).click();
  await expect(page.getByRole("checkbox", { name: "Use single-key shortcuts" })).not.toBeChecked();
  await page.keyboard.press("Escape");
  await page.keyboard.press("/");
  await expect(page.getByRole("searchbox")).not.toBeFocused();
});

test("an update moves nothing while a row or an action has focus, until the reader asks for it", async ({
  shop,
  page,
}) => {
  const places = () =>
    page
      .locator("main a, main button")
      .evaluateAll((all) => all.map((each) => [each.textContent, each.getBoundingClientRect().toJSON()]));
  await shop.send(failingGoals(2));
  await shop.open("/attention");
  await openRow(page, "high-11");
  const row = rows(page).getByRole("link", { name: "The goal “high-10” is failing" });
  await row.focus();
  const before = await places();

  await shop.send(failingGoals(1, "low"));
  await expect(context(page).getByRole("status")).toHaveText(/^\d+ updates available$/);
  await expect(row).toBeFocused();

  const action = page.getByRole("button", { name: "Acknowledge" });
  await action.focus();
  await shop.send(attempt("disaster", { critical: true }));
  await expect(context(page).getByRole("status")).toHaveText(/updates, critical$/);
  await expect(action).toBeFocused();
  expect(await places()).toEqual(before);

  await context(page).getByRole("button", { name: "Show" }).click();
  await expect(rows(page).first()).toContainText("lost its autonomy");
  await expect(page.locator("tr[aria-current]")).toContainText("high-11");
  await expect(context(page).getByRole("status")).toBeEmpty();
});

test("a page hears nothing of a project that its reader cannot see", async ({
  workbench,
  shop,
  page,
  browser,
}) => {
  await shop.open("/attention");
  const elsewhere = await browser.newPage();
  await (await openProject(workbench, elsewhere)).send(attempt("disaster", { critical: true }));
  await elsewhere.close();

  await page.waitForRequest(/\/updates\?/);
  expect(await (await page.waitForResponse(/\/updates\?/)).json()).toEqual({ count: 0, critical: false });
  await expect(context(page).getByRole("status")).toBeEmpty();
});

test("at 320 px the reason, the uncertainty and the next action show, and Back restores filter, position and focus", async ({
  shop,
  page,
}) => {
  await page.setViewportSize(NARROW);
  await shop.send(
    failingGoals(20),
    failingGoals(1, "low"),
    verified(3, "passed", { cohort: { resource: "web" } }),
  );
  await shop.open("/attention?severity=high");
  await scriptsReady(page);
  const row = rows(page).nth(15).getByRole("link");
  await row.scrollIntoViewIfNeeded();
  const scrolled = await page.evaluate(() => scrollY);
  expect(scrolled).toBeGreaterThan(500);

  for (const back of [
    () => page.getByRole("link", { name: "Back to Attention" }).click(),
    () => page.goBack(),
  ]) {
    await row.click();
    await expect(page.getByRole("table")).toBeHidden();
    await expect(pane(page).getByText("An assertion did not hold").first()).toBeInViewport();
    await expect(pane(page).getByText("Next:")).toBeInViewport();
    await expect(pane(page).getByRole("button", { name: "Run again" })).toBeInViewport();

    await back();
    await expect(page).toHaveURL(/\/attention\?severity=high$/);
    await expect(row).toBeFocused();
    await expect.poll(() => page.evaluate(() => scrollY)).toBe(scrolled);
  }

  await shop.open("/autonomy");
  await expect(page.getByText("3 of 3, too few to rate")).toBeInViewport();
  await openRow(page, "coder");
  await expect(pane(page).getByText("Too few recent outcomes").first()).toBeInViewport();
});
