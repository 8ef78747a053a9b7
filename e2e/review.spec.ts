import { FLOORED, nodeTests, PRICE, ROUNDS, TAXES } from "@/test/check";
import { attempt, check } from "@/test/records";
import { createRepository } from "@/test/repository";
import { TRAILER } from "@/test/runner";
import { signInByLink } from "./people";
import { expect, openProject, test } from "./project";
import { expectAccessible, openRow, pane, rows, scriptsReady } from "./reading";

test("from a plain ewb init to a failing case, its true commit, and an accepted review", async ({
  workbench,
  page,
}) => {
  const shop = createRepository("prices");
  shop.git("remote", "add", "origin", "git@github.com:acme/prices.git");
  const tests = (cases: Record<string, string>) => ({ "price.test.mjs": nodeTests(cases) });
  shop.commit("Start", {
    "package.json": { scripts: { test: "node --test" } },
    "price.mjs": PRICE,
    ...tests({ ...ROUNDS, ...TAXES }),
  });
  const culprit = shop.commit(`Round down (#7)\n\n${TRAILER}`, FLOORED);
  for (const text of ["One", "Two"]) shop.commit(`Explain\n\n${TRAILER}`, { "README.md": text });
  expect((await workbench.ewb(["init"], { cwd: shop.path })).status).toBe(0);
  shop.write({ ".git/info/exclude": ".evidence/" });
  shop.commit(
    `Expect the lower price\n\n${TRAILER}`,
    tests({ ...TAXES, "rounds half up": "assert.equal(price.round(2.5), 2)" }),
  );
  const verdicts = async () =>
    (await workbench.client.list("verifications", { project: "prices" })).items
      .map(({ verdict }) => verdict)
      .sort();
  await expect.poll(verdicts).toEqual(["broken", "needs_review", "unbroken", "unbroken"]);

  await signInByLink(page, workbench);
  await page.goto(`${workbench.url}/attention?project=prices`);
  await expect(rows(page).filter({ hasText: "not committed" })).toContainText("with “git add .evidence");
  await openRow(page, "Round down");
  await expect(pane(page).locator(".verdict")).toHaveText(/^Broken/);
  await expect(pane(page).locator(".part", { hasText: "Look at this first" })).toContainText(
    "Broke rounds half up",
  );
  await expect(pane(page).locator("header")).toContainText("claude-code · claude-opus-5-6, driven by Sample");
  const link = (name: string) => pane(page).locator("header").getByRole("link", { name });
  await expect(link("commit")).toHaveAttribute("href", `https://github.com/acme/prices/commit/${culprit}`);
  await expect(link("pull request #7")).toHaveAttribute("href", "https://github.com/acme/prices/pull/7");
  await expectAccessible(page);

  await page.keyboard.press("Escape");
  await openRow(page, "Review “Expect the lower price”");
  const pair = pane(page).locator(".pair");
  await expect(pair.getByRole("figure", { name: "The old test, on the new code" })).toContainText("2 !== 3");
  await expect(pair.locator("ins")).toContainText(["price.round(2.5), 2"]);
  await expectAccessible(page);
  await page.keyboard.press("a");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("main").getByRole("status")).toContainText("Accepted. Expect the lower price");
  await page.goto(`${workbench.url}/autonomy?project=prices`);
  await expect(rows(page)).toHaveText([/3 of 4.*2 weak, 1 failed/]);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true });

  test("each word leads to the next change that waits", async ({ shop, page }) => {
    for (const title of ["First", "Second"])
      await shop.send(attempt(title, { title }), check(title, "needs_review"));
    await shop.open("/attention");
    await openRow(page, "First");
    await pane(page).getByRole("button", { name: "Reject" }).tap();
    await expect(pane(page).getByRole("heading", { level: 2 })).toHaveText("Second");
    await expect(pane(page).getByRole("status")).toContainText("Rejected. First");
    await pane(page).getByRole("button", { name: "Accept" }).tap();
    await expect(page.getByText("Nothing needs attention.")).toBeVisible();
  });
});

test("a diff stays text, says what it leaves out, and is a payload: not for a viewer, and gone once redacted", async ({
  workbench,
  page,
}) => {
  const shop = await openProject(workbench, page);
  const files = [{ path: "<b>.js", added: 1, removed: 0, testSide: false, inDiff: true }];
  const payload = "diff --git a/b b/b\n@@ -0,0 +1 @@\n+<img src=x> \u202e";
  await shop.send(
    attempt("a"),
    check("a", "unbroken", { files, size: { files: 5000, added: 5000, removed: 0 } }, { payload }),
  );
  await shop.open("/verification");
  await scriptsReady(page);
  await rows(page).getByRole("link").click();
  await expect(pane(page).locator("ins")).toHaveText("+ <img src=x> \\u202e");
  await expect(pane(page)).toContainText("The diff leaves out 4,999 of 5,000 files");

  await workbench.client.changeUser(shop.login, { roles: { [shop.key]: "viewer" } });
  await page.reload();
  await expect(pane(page)).toContainText("Only an operator may open the diff.");
  expect(await page.content()).not.toContain("src=x");

  const [{ id }] = (await shop.client.list("activity", { state: "verification" })).items;
  await shop.client.act({
    requestId: "redact",
    action: "payload.redact",
    subject: id,
    expectedRevision: 1,
    reason: "A secret",
  });
  await page.reload();
  await expect(pane(page)).toContainText("The diff was redacted.");
});

test("the sample has a change of each verdict", async ({ demo, page }) => {
  await signInByLink(page, demo);
  await page.goto(`${demo.url}/verification?resource=shop/cart`);
  await expect(rows(page).locator(".state")).toHaveText([
    "Needs review",
    "Broken",
    "No change",
    "Unknown",
    "Unbroken",
    "Proven",
  ]);
});

test("the edits that no test would miss come first, and each is marked in words", async ({ demo, page }) => {
  await signInByLink(page, demo);
  await page.goto(`${demo.url}/verification?resource=shop/cart`);
  await openRow(page, "Charge no shipping");
  const part = (title: string) => pane(page).locator(".part", { hasText: title });
  await expect(part("What the tests hold")).toContainText(
    "Tests hold 1 of 2 edits; read this one. The tests ran 2 of 3 changed lines.",
  );
  await expect(part("What the tests hold").locator("ins")).toHaveText([
    /HEAVY/,
    /never ran.*FLAT_RATE/,
    /\}/,
  ]);
  await expect(part("Code (1)").locator(".mark")).toHaveText([
    "Held by tests an empty cart costs nothing",
    "No test would miss it",
  ]);
  for (const colorScheme of ["light", "dark"] as const)
    for (const width of [1280, 360]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      await expectAccessible(page);
    }
});

test("a change shows what its agent did, and its own word beside the verdict", async ({ demo, page }) => {
  await signInByLink(page, demo);
  await page.goto(`${demo.url}/verification?resource=shop/cart`);
  await openRow(page, "Charge no shipping");
  const part = pane(page).locator(".part", { hasText: "What it did" });
  await expect(part.locator("dd")).toHaveText([
    "Completed",
    "Proven",
    "1 time, to mend what it broke",
    "184,210 in (161,400 from a cache), 2,930 out",
    "$0.30",
    "7, of which 1 refused",
  ]);
  await expect(part.getByRole("listitem").nth(4)).toHaveText("RefusedBash git push origin main");
});
