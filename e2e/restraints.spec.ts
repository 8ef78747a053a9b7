import type { Page } from "@playwright/test";
import { ids } from "@/server/contract/ids";
import { attempt, COHORT, goal, judgement, proof, verified } from "@/test/records";
import { NEVER_SWEPT } from "./fixtures";
import { expect, openProject, test } from "./project";
import { context, expectAccessible, fact, openRow, pane, rows, scriptsReady, takeAction } from "./reading";

const unfold = (page: Page, label: string) => pane(page).getByText(`${label}…`, { exact: true }).click();

test("each incident of a revoked cohort has its own state and buttons", async ({ shop, page }) => {
  await shop.send(attempt("first", { critical: true }));
  await shop.open(`/autonomy/${shop.cohortId}`);
  await takeAction(page, "Suppress");
  await expect(pane(page).getByRole("status")).toContainText("Suppressed.");
  await shop.send(attempt("second", { critical: true }));

  await shop.open("/attention");
  await expect(rows(page).first()).toContainText("2 incidents are open, 1 suppressed.");
  await expect(rows(page).first()).not.toContainText("Suppressed, still");
  await openRow(page, "lost its autonomy");
  const incident = (name: string) => pane(page).locator(".incidents > li", { hasText: `attempt ${name}` });
  await expect(incident("first")).toContainText("Suppressed");
  await expect(incident("second").locator(".particulars")).toHaveText(/^Active/);
  await expectAccessible(page);

  await incident("second").getByText("Record remediation…").click();
  await incident("second").getByRole("textbox").fill("Mended");
  await incident("second").getByRole("button", { name: "Record remediation" }).click();
  await expect(pane(page).getByRole("status")).toContainText("Remediated. Critical event in attempt second");
  await expect(pane(page).locator(".incidents > li")).toHaveText([/attempt first/]);

  await takeAction(page, "Pause");
  await expect(pane(page).locator("header")).toContainText("RevokedPaused");
});

test("a pause comes first, a cap says that it would end it, and a proposal can be declined", async ({
  shop,
  page,
}) => {
  await shop.send(verified(12));
  await shop.send(verified(12));
  await shop.open(`/autonomy/${shop.cohortId}`);
  await takeAction(page, "Pause", "Audit week");
  await expect(pane(page).getByRole("status")).toContainText("Paused.");
  expect(await shop.admit(1)).toBe("deny");

  await shop.open("/attention");
  await openRow(page, "is paused, and has earned level 3");
  await expect(pane(page).locator("> p").first()).toHaveText(
    /^It may only read and plan, because \S+ paused it;/,
  );
  await expect(fact(page, "Maximum")).toContainText("for this cohort: “Audit week”");
  await unfold(page, "Cap");
  await expect(pane(page).getByText("That ends the pause.")).toBeVisible();
  await expectAccessible(page);

  await takeAction(page, "Decline");
  await expect(page.getByText("Nothing needs attention.")).toBeVisible();
  await takeAction(page, "Resume");
  await expect(fact(page, "Ceiling")).toContainText("Level 2");
});

test("a pause says that it takes a cap's place, and resuming that no cap is left", async ({ shop, page }) => {
  await shop.send(verified(12));
  await shop.open(`/autonomy/${shop.cohortId}`);
  await takeAction(page, "Cap");
  await expect(fact(page, "Ceiling")).toContainText("Level 1");

  await unfold(page, "Pause");
  await expect(pane(page).getByText("Resuming does not bring that cap back.")).toBeVisible();
  await takeAction(page, "Pause");
  await unfold(page, "Resume");
  await expect(pane(page).getByRole("button", { name: "Resume" })).toHaveAccessibleDescription(
    /then has no cap, and has earned level 2/,
  );
  await takeAction(page, "Resume");
  await expect(fact(page, "Ceiling")).toContainText("Level 2");
});

test("a cap across an agent is named in a sibling's conflict, and shows there with its reason", async ({
  shop,
  page,
}) => {
  const sibling = ids.cohort(shop.key, { ...COHORT, model: "large" });
  await shop.send(verified(12), verified(1, "passed", { cohort: { model: "large" } }));
  await shop.open(`/autonomy/${shop.cohortId}`);
  await takeAction(page, "Cap");
  await takeAction(page, "Lift the cap");
  await expect(pane(page).getByRole("status")).toContainText("Uncapped.");

  await shop.client.act({
    requestId: "across",
    action: "autonomy.cap",
    subject: sibling,
    expectedRevision: (await shop.client.get("cohorts", sibling)).item.revision,
    level: 1,
    across: ["resource", "capability", "harness", "model", "config"],
    reason: "Audit week",
  });
  await takeAction(page, "Cap");
  await expect(pane(page).getByRole("alert")).toContainText(/Capped at level 1: coder.*Audit week/);
  await expect(fact(page, "Maximum")).toContainText("for every cohort of this agent: “Audit week”");
});

test("a cap on a model that is unknown is not offered", async ({ shop, page }) => {
  await shop.send(attempt("a1", { cohort: { model: null } }));
  await shop.open(`/autonomy/${ids.cohort(shop.key, { ...COHORT, model: null })}`);
  await unfold(page, "Cap");
  await expect(page.getByRole("combobox", { name: "Covers" }).locator("option")).toHaveText([
    "this cohort",
    "every cohort of this agent",
    "every cohort on this resource",
    "the whole project",
  ]);
});

test("a requalified cohort shows the rate that counts", async ({ shop, page }) => {
  await shop.send(verified(12));
  await shop.open(`/autonomy/${shop.cohortId}`);
  await takeAction(page, "Revoke");
  await takeAction(page, "Requalify");
  await expect(pane(page).getByRole("status")).toContainText("Requalified.");
  await shop.send(verified(2));

  await shop.open("/autonomy");
  await expect(rows(page)).toContainText(["2 of 2, too few to rateSince it was requalified"]);
});

test("a page that is loaded again does not announce a cap that was lifted since", async ({ shop, page }) => {
  await shop.send(verified(12));
  await shop.open(`/autonomy/${shop.cohortId}`);
  await takeAction(page, "Cap");
  await expect(pane(page).getByRole("status")).toContainText("Capped.");
  const [{ revision }] = (await shop.client.list("cohorts")).items;
  await shop.client.act({
    requestId: "lift",
    action: "autonomy.uncap",
    subject: shop.cohortId,
    expectedRevision: revision,
  });

  await page.reload();
  await expect(fact(page, "Maximum")).toContainText("Level 4");
  await expect(pane(page).getByRole("status")).toBeHidden();
});

test("the forms say what leaves Attention, and a suppression runs from the click", async ({ shop, page }) => {
  await shop.send(
    attempt("stuck", { result: "blocked" }),
    goal("works"),
    proof("works", "aaaaaaa", "failed"),
  );
  await shop.open("/attention");
  await openRow(page, "is blocked on stuck");
  await expect(pane(page).getByRole("button", { name: "Acknowledge" })).toHaveAccessibleDescription(
    /it leaves Attention/,
  );
  await openRow(page, "The goal “works” is failing");
  await expect(pane(page).getByRole("button", { name: "Acknowledge" })).toHaveAccessibleDescription(
    /stays in Attention/,
  );

  const clicked = Date.now();
  await takeAction(page, "Suppress", " ");
  await expect(pane(page).getByRole("alert")).toContainText("Not done. Give a reason");
  await pane(page).getByRole("textbox", { name: "Reason" }).fill("Known");
  await pane(page).getByRole("button", { name: "Suppress", exact: true }).click();
  await expect(pane(page).getByRole("status")).toContainText("Suppressed.");
  const { suppressedUntil } = await shop.finding("proof_regression");
  expect(Date.parse(suppressedUntil!)).toBeGreaterThanOrEqual(clicked + 4 * 3_600_000);
});

test("an acknowledged regression is active again once more cases fail", async ({ shop, page }) => {
  const failing = (commit: string, failed: number) =>
    proof("works", commit, "failed", { counts: { tests: 10, failed, passed: 10 - failed } });
  await shop.send(goal("works", { severity: "high" }), failing("aaaaaaa", 1));
  await shop.open("/findings");
  await openRow(page, "is failing");
  await pane(page).getByRole("button", { name: "Acknowledge" }).click();
  await expect(rows(page)).toHaveText([/Acknowledged/]);
  await shop.send(failing("bbbbbbb", 9));
  await shop.open("/findings");
  await expect(rows(page)).toHaveText([/Active/]);
});

test("an open page hears that a suppression has ended", async ({ start, page }) => {
  const shop = await openProject(await start({ before: NEVER_SWEPT }), page);
  await shop.send(goal("works"), proof("works", "aaaaaaa", "failed"));
  const { id: subject, revision: expectedRevision } = await shop.finding("proof_regression");
  const quiet = { requestId: "quiet", subject, expectedRevision, reason: "Known" };
  await shop.client.act({ ...quiet, action: "finding.suppress", for: "PT20S" });
  await shop.open("/findings");
  await expect(rows(page)).toHaveText([/Suppressed/]);

  await context(page).getByRole("button", { name: "Show" }).click();
  await expect(rows(page)).toHaveText([/Active/]);
});

test("rollbacks can be told apart, and several are suppressed or remediated with one notice", async ({
  shop,
  page,
}) => {
  await shop.send(
    ["Fix the cart", "Fix the tax"].map((title) => [
      attempt(title, { title }),
      judgement(title, "rolled_back"),
    ]),
  );
  await shop.open("/findings");
  await scriptsReady(page);
  await expect(rows(page).filter({ hasText: "rolled back: Fix the tax" })).toHaveCount(1);

  for (const [button, notice] of [
    ["Suppress them", "Suppressed 2 findings."],
    ["Record their remediation", "Remediated 2 findings."],
  ]) {
    await page.getByRole("checkbox", { name: "Tick all" }).check();
    await page.getByRole("textbox", { name: "Reason" }).fill("Relanded by hand");
    await page.getByRole("button", { name: button }).click();
    await expect(page.getByRole("main").getByRole("status")).toHaveText(notice);
    await expectAccessible(page);
  }
  expect((await shop.client.list("findings", { state: "open" })).items).toEqual([]);
});
