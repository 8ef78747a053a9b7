import type { Page } from "@playwright/test";
import { attempt, goal, proof, verified } from "@/test/records";
import { expect, openProject, test } from "./project";
import { expectAccessible, fact, openRow, pane, rows, scriptsReady, takeAction } from "./reading";

const failing = [
  goal("checkout", { title: "Checkout", severity: "critical" }),
  proof("checkout", "aaaaaaa", "failed"),
];

const loseAnswers = (page: Page, { arrives }: { arrives: boolean }) =>
  page.route("**/attention/*", async (route) => {
    if (route.request().method() !== "POST") return route.continue();
    if (arrives) await route.fetch();
    await route.abort();
  });

test("the loop of authority, from promotion to requalification", async ({ shop, page, context }) => {
  await shop.send(verified(12));
  expect(await shop.admit(2)).toBe("allow");
  await shop.send(verified(12));
  expect(await shop.admit(3)).toBe("ask");

  await shop.open("/attention");
  await openRow(page, "has earned level 3");
  await takeAction(page, "Approve level 3");
  await expect(pane(page).getByRole("status")).toContainText("Approved.");
  await expect(fact(page, "Earned")).toContainText("Level 3, was 2");
  expect(await shop.admit(3)).toBe("allow");
  await expectAccessible(page);

  await shop.send(attempt("disaster", { critical: true }));
  expect(await shop.admit(1)).toBe("deny");
  await shop.open("/attention");
  await openRow(page, "lost its autonomy");
  await expect(pane(page).getByText("Requalify…")).toBeHidden();
  const second = await context.newPage();
  await second.goto(page.url());

  await takeAction(page, "Suppress");
  await expect(rows(page).first()).toContainText("Suppressed, still affects authority");
  expect(await shop.admit(1)).toBe("deny");

  await takeAction(second, "Record remediation");
  await expect(pane(second).getByRole("alert")).toContainText("Not remediated: it changed.");
  await expect(pane(second).getByRole("alert")).toContainText(`by ${shop.login}`);
  await takeAction(second, "Record remediation");
  await expect(pane(second).getByRole("status")).toContainText("Remediated.");
  expect(await shop.admit(1)).toBe("deny");

  await takeAction(second, "Requalify");
  await expect(pane(second).getByRole("heading", { level: 2 })).toContainText("is at level 1");
  expect(await shop.admit(1)).toBe("ask");
});

test("suppressing a finding that resolved while its page was open is a conflict, and changes nothing", async ({
  shop,
  page,
}) => {
  await shop.send(failing);
  await shop.open("/attention");
  await openRow(page, "The goal “Checkout” is failing");
  await shop.send(proof("checkout", "bbbbbbb", "passed"));
  const resolved = await shop.finding("proof_regression");

  await takeAction(page, "Suppress");

  const answer = pane(page).getByRole("alert");
  await expect(answer).toContainText("Not suppressed: it changed. That was after your page was drawn.");
  await expect(answer).toContainText("Resolved: The goal “Checkout” is failing");
  await expect(answer).toBeFocused();
  await expect(pane(page).locator("header")).toContainText("Resolved");
  expect(await shop.finding("proof_regression")).toEqual(resolved);
  await expectAccessible(page);
});

test("when the audit entry cannot be written the action does not happen, and the page says so", async ({
  start,
  page,
}) => {
  const workbench = await start({
    before: "alter table entries add constraint no_audit check (type <> 'action')",
  });
  const shop = await openProject(workbench, page);
  await shop.send(verified(12));
  await shop.open(`/autonomy/${shop.cohortId}`);

  await scriptsReady(page);
  await takeAction(page, "Revoke", "It worries me");

  await expect(pane(page).getByRole("alert")).toContainText("Not done. The action could not be recorded");
  await expect(page).toHaveTitle(/^Error: /);
  await expect(pane(page).getByRole("textbox", { name: "Reason" })).toHaveValue("It worries me");
  expect(await shop.admit(2)).toBe("allow");
  expect((await shop.client.list("cohorts")).items[0]?.autonomy).toMatchObject({ earned: 2, revoked: false });
  await expectAccessible(page);
});

test("a double click, or the same request twice at once, asks for one proof, and Run again asks for a second", async ({
  shop,
  page,
}) => {
  const pending = async () => (await shop.client.list("proofs")).items[0]!.requests;
  await shop.send(failing);
  await shop.open("/proofs");
  await openRow(page, "Checkout");
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/proofs/*", async (route) => {
    if (route.request().method() !== "POST") return route.continue();
    await held;
    const [response] = await Promise.all([route.fetch(), route.fetch()]);
    await route.fulfill({ response });
  });

  await pane(page).getByRole("button", { name: "Run again" }).dblclick();
  await expect(pane(page).getByRole("button", { name: "Submitting…" })).toBeVisible();
  await expect(pane(page).getByRole("status")).toBeHidden();
  await expectAccessible(page);
  release();
  await expect(pane(page)).toContainText("Pending requests (1)");
  expect(await pending()).toHaveLength(1);

  await pane(page).getByRole("button", { name: "Run again" }).click();
  await expect(pane(page)).toContainText("Pending requests (2)");
  expect(await pending()).toHaveLength(2);
});

test("a lost answer is uncertain until the request is looked up", async ({ shop, page }) => {
  await shop.send(failing);
  await shop.open("/attention");
  await openRow(page, "The goal “Checkout” is failing");
  const acknowledge = async () => {
    await scriptsReady(page);
    await pane(page).getByRole("button", { name: "Acknowledge" }).click();
    await expect(pane(page).getByRole("alert").filter({ hasText: "Uncertain." })).toBeFocused();
  };

  await loseAnswers(page, { arrives: false });
  await acknowledge();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Look the request up" }).click();
  await expect(pane(page).getByRole("alert")).toContainText("The ledger has no such request");

  await page.unrouteAll();
  await loseAnswers(page, { arrives: true });
  await acknowledge();
  await page.getByRole("link", { name: "Look the request up" }).click();
  await expect(pane(page).getByRole("status")).toContainText("Acknowledged.");
});

test("a form that is changed after its answer was lost leads to that answer", async ({ shop, page }) => {
  await shop.send(failing);
  await shop.open("/attention");
  await openRow(page, "The goal “Checkout” is failing");
  await loseAnswers(page, { arrives: true });
  await takeAction(page, "Suppress", "Known");
  await expect(pane(page).getByRole("alert")).toContainText("Uncertain.");

  await page.unrouteAll();
  await takeAction(page, "Suppress", "Known since Monday");
  await expect(pane(page).getByRole("alert")).toContainText("This form was sent before with other values");
  await page.getByRole("link", { name: "See that answer" }).click();
  await expect(pane(page).getByRole("status")).toContainText("Suppressed.");
});

test("a role that was taken away denies the action on a page that still offers it", async ({
  workbench,
  shop,
  page,
}) => {
  await shop.send(failing);
  await shop.open("/attention");
  await openRow(page, "The goal “Checkout” is failing");
  await workbench.client.changeUser(shop.login, { roles: { [shop.key]: "viewer" } });

  await pane(page).getByRole("button", { name: "Acknowledge" }).click();

  await expect(pane(page).getByRole("alert")).toContainText("Not acknowledged: denied. Your role");
  await expect(pane(page).getByRole("button")).toHaveCount(0);
  expect(await shop.finding("proof_regression")).toMatchObject({ state: "active" });
  await expectAccessible(page);
});

test("several findings are acknowledged at once, each with its own answer", async ({ shop, page }) => {
  await shop.send(failing, goal("search", { title: "Search" }), proof("search", "aaaaaaa", "failed"));
  await shop.open("/findings");
  await page.getByRole("checkbox", { name: "The goal “Checkout” is failing" }).check();
  await page.getByRole("checkbox", { name: "The goal “Search” is failing" }).check();
  await shop.send(proof("search", "bbbbbbb", "passed"));

  await page.getByRole("button", { name: "Acknowledge the ticked findings" }).click();

  const answers = page.getByRole("main").getByRole("alert");
  await expect(answers).toContainText("Acknowledged. The goal “Checkout” is failing");
  await expect(answers).toContainText("Not acknowledged: it changed. The goal “Search” is failing");
});

test("a cap across a model is felt by the next request, and can be lifted", async ({ shop, page }) => {
  await shop.send(verified(12));
  await shop.open(`/autonomy/${shop.cohortId}`);
  await pane(page).getByText("Cap…", { exact: true }).click();
  await page.getByLabel("Highest level").selectOption("1");
  await page.getByRole("combobox", { name: "Covers" }).selectOption("every cohort of this model");
  await pane(page).getByRole("button", { name: "Cap", exact: true }).click();
  await expect(fact(page, "Maximum")).toContainText(
    `Level 1, capped by ${shop.login} for every cohort of this model`,
  );
  expect(await shop.admit(2)).toBe("deny");

  await takeAction(page, "Lift the cap");
  await expect(fact(page, "Maximum")).toContainText("Level 4");
  expect(await shop.admit(2)).toBe("allow");
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("reading, filtering, the past and an action all work", async ({ shop, page }) => {
    await shop.send(
      failing,
      goal("docs", { title: "Docs", severity: "low" }),
      proof("docs", "aaaaaaa", "failed"),
    );
    await shop.open("/attention");
    await expect(rows(page).filter({ hasText: "is failing" })).toHaveCount(2);

    await page.getByText("Filter", { exact: true }).click();
    await page.getByLabel("Severity").selectOption("low");
    await page.getByRole("button", { name: "Apply" }).click();
    await expect(page).toHaveURL(/\/attention\?severity=low$/);
    await expect(rows(page).filter({ hasText: "is failing" })).toHaveText([/The goal “Docs” is failing/]);
    await expect(page.getByRole("link", { name: "Filter hides 1 critical" })).toBeVisible();

    await page.getByRole("link", { name: "The goal “Docs” is failing" }).click();
    await takeAction(page, "Suppress");
    await expect(pane(page).getByRole("status")).toContainText("Suppressed.");
    expect((await shop.client.list("findings", { severity: "low" })).items).toMatchObject([
      { state: "suppressed" },
    ]);

    await page.getByText("As of").click();
    await page.getByLabel("Date and time").fill("2020-01-02T03:04:05");
    await page.getByRole("button", { name: "Go there" }).click();
    await expect(page.getByText("History: Thursday 2 January 2020, 03:04:05 UTC")).toBeVisible();
  });
});
