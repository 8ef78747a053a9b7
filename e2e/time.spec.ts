import { attempt, goal, proof, verified } from "@/test/records";
import { expect, test } from "./project";
import { context, expectAccessible, fact, openRow, pane, rows, scriptsReady } from "./reading";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

async function copyLink(page) {
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await scriptsReady(page);
  await page.getByRole("link", { name: "Copy link" }).click();
  await expect.poll(copied).not.toBe("");
  return copied();
}

async function expectHistory(page) {
  await expect(context(page)).toContainText("This is not the present.");
  await expect(page).toHaveTitle(/^History: /);
  await expect(pane(page).locator("button, form")).toHaveCount(0);
}

test("a link to a pass that has since failed cannot be read as current", async ({ shop, page }) => {
  await shop.send(goal("checkout"), proof("checkout", "aaaaaaa", "passed"));
  await shop.open("/proofs");
  await openRow(page, "checkout");
  const link = await copyLink(page);
  await shop.send(proof("checkout", "bbbbbbb", "failed"));

  await page.goto(link);

  await expectHistory(page);
  await expect(pane(page).locator("header")).toContainText("Passed");
  await expect(pane(page)).toContainText("Changed since. Now: Failed");
  await page.getByRole("link", { name: "Activity" }).click();
  await expect(page.getByRole("heading", { name: "Activity" })).toBeVisible();
  await expect(context(page)).toContainText("This is not the present.");
  await expect(rows(page).filter({ hasText: "bbbbbbb" })).toHaveCount(0);
});

test("a link to a level that has since been revoked cannot be read as current", async ({ shop, page }) => {
  await shop.send(verified(12));
  await shop.open("/autonomy");
  await openRow(page, "coder");
  await expect(fact(page, "Admission now")).toContainText("Allowed at levels 0 to 2");
  const link = await copyLink(page);
  await shop.send(attempt("disaster", { critical: true }));

  await page.goto(link);

  await expectHistory(page);
  await expect(page.getByRole("heading", { name: "coder · small was at level 2" })).toBeVisible();
  await expect(pane(page)).toContainText("Revoked since");
  await expect(pane(page)).not.toContainText("Allowed");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Go to now" }).click();
  await expect(page.getByRole("heading", { name: "coder · small lost its autonomy" })).toBeVisible();
});

test("a later page keeps its snapshot, and claims no present authority", async ({ shop, page }) => {
  await shop.send(verified(12), verified(12, "passed", { cohort: { agent: "another" } }));
  await shop.open("/autonomy?sort=name&limit=1");
  await page.getByRole("link", { name: "Next page" }).click();
  await expect(rows(page)).toContainText(["coder"]);
  await shop.send(attempt("disaster", { critical: true }));

  await openRow(page, "coder");

  await expect(pane(page)).toContainText("Revoked since");
  await expect(page.getByRole("heading", { name: "coder · small was at level 2" })).toBeVisible();
  await expect(pane(page)).not.toContainText("Allowed");
});

test.describe("in Tokyo", () => {
  test.use({ timezoneId: "Asia/Tokyo" });

  test("times are shown and read in the reader's zone, with its name", async ({ shop, page }) => {
    await shop.send(attempt("a1", { occurredAt: "2026-01-02T20:30:00Z" }));
    await shop.open("/verification");
    await expect(context(page)).toContainText("GMT+9");
    await openRow(page, "a1");
    await expect(fact(page, "When")).toHaveText("2026-01-03 05:30:00 GMT+9");

    await page.getByText("As of").click();
    await page.getByLabel("Date and time (GMT+9)").fill("2026-01-03T08:00:01");
    await page.getByRole("button", { name: "Go there" }).click();
    await expect(page).toHaveURL(/at=2026-01-02T23%3A00%3A01Z/);
    await expect(page.getByRole("heading", { name: "Not known at this time" })).toBeVisible();
  });
});
