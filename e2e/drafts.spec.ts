import { attempt, goal, proof, unverified } from "@/test/records";
import { signInByLink } from "./people";
import { expect, test } from "./project";
import { context, openRow, pane, rows, scriptsReady } from "./reading";

const failing = ["Cart", "Search"].map((title) => [
  goal(title, { title }),
  proof(title, "aaaaaaa", "failed"),
]);

test("a reason and the ticks outlast Show, another row and a conflict, and go once they are used", async ({
  shop,
  page,
}) => {
  await shop.send(failing);
  await shop.open("/findings");
  await scriptsReady(page);
  const tick = page.getByRole("checkbox", { name: "Tick The goal “Search”" });
  const reason = pane(page).getByRole("textbox", { name: "Reason" });
  await tick.check();
  await openRow(page, "The goal “Cart” is failing");
  await pane(page).getByText("Suppress…").click();
  await reason.fill("Half a thought");

  await shop.send(attempt("news"));
  await context(page).getByRole("button", { name: "Show" }).click();
  await expect(context(page).getByRole("button", { name: "Show" })).toBeHidden();
  await expect(reason).toHaveValue("Half a thought");
  await openRow(page, "The goal “Search” is failing");
  await expect(reason).toBeHidden();
  await openRow(page, "The goal “Cart” is failing");
  await expect(reason).toHaveValue("Half a thought");

  const [{ id, revision }] = (await shop.client.list("findings", { q: "Cart" })).items;
  await shop.client.act({
    requestId: "first",
    action: "finding.acknowledge",
    subject: id,
    expectedRevision: revision,
  });
  await pane(page).getByRole("button", { name: "Suppress", exact: true }).click();
  await expect(pane(page).getByRole("alert")).toContainText("Not suppressed: it changed.");
  await expect(reason).toHaveValue("Half a thought");
  await expect(tick).toBeChecked();

  await pane(page).getByRole("button", { name: "Suppress", exact: true }).click();
  await expect(pane(page).getByRole("status")).toContainText("Suppressed.");
  await pane(page).getByRole("button", { name: "End suppression" }).click();
  await pane(page).getByText("Suppress…").click();
  await expect(reason).toHaveValue("");
});

test("a policy's conflict keeps my changes beside the other's, and saving shows old and new", async ({
  workbench,
  shop,
  page,
}) => {
  await signInByLink(page, workbench);
  await shop.open(`/attention?project=${shop.key}`);
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Webhooks" }).click();
  await expect(page.getByLabel("Project", { exact: true })).toHaveValue(shop.key);
  await page.getByRole("link", { name: "Policy" }).click();
  await page.getByLabel("Maximum").selectOption("0");
  await workbench.client.act({
    requestId: shop.key,
    action: "policy.update",
    subject: shop.key,
    expectedRevision: 1,
    policy: { staleDays: 5 },
  });

  await page.getByRole("button", { name: "Save policy" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("Stale after (days): from 14 to 5");
  await expect(page.getByLabel("Maximum")).toHaveValue("0");
  await expect(page.getByLabel("Stale after")).toHaveValue("5");

  await page.getByRole("button", { name: "Save policy" }).click();
  await expect(page.getByRole("main").getByRole("status")).toContainText("Saved. Maximum: from 4 to 0.");
  await expect(page.getByText("The start level, 1, is above the maximum.")).toBeVisible();
});

test("a form of Settings stays when the network is down, and asks for its password again", async ({
  workbench,
  shop,
  page,
}) => {
  await signInByLink(page, workbench);
  await shop.open("/settings/people");
  await scriptsReady(page);
  const [login, password] = [
    page.getByRole("textbox", { name: "Login" }),
    page.getByLabel("Password (optional)"),
  ];
  const add = async () => {
    await password.fill("a password for tests");
    await page.getByRole("button", { name: "Add person" }).click();
  };
  const alert = page.getByRole("main").getByRole("alert");
  await login.fill(shop.login);

  await page.context().setOffline(true);
  await add();
  await expect(alert).toContainText("Not saved: you are offline.");
  await page.context().setOffline(false);
  await page.route("**/settings/people", (route) => route.abort(), { times: 1 });
  await add();
  await expect(alert).toContainText("may or may not have been saved");
  await add();
  await expect(alert).toContainText("exists already. Enter the password again.");
  await expect(login).toHaveValue(shop.login);
  await expect(password).toHaveAttribute("required");
});

test("a session that has ended says so, and what was typed stays", async ({ shop, page }) => {
  await shop.send(failing);
  await shop.open("/attention");
  await openRow(page, "The goal “Cart” is failing");
  await pane(page).getByText("Suppress…").click();
  await pane(page).getByRole("textbox", { name: "Reason" }).fill("A long thought");
  await page.context().clearCookies();

  await pane(page).getByRole("button", { name: "Suppress", exact: true }).click();
  await expect(pane(page).getByRole("alert")).toContainText("Not done. Your session has ended.");
  await expect(pane(page).getByRole("textbox", { name: "Reason" })).toHaveValue("A long thought");
  await expect(context(page).getByRole("status")).toHaveText("Your session has ended");
});

test("a later page says when it was, and stays the page after an action and in a copied link", async ({
  workbench,
  shop,
  page,
}) => {
  await shop.send(unverified(61, { result: "blocked" }));
  await shop.open("/attention");
  await expect(page.getByRole("row", { name: "Blocked or uncertain" })).toContainText("61 · 50 on this page");
  await page.getByRole("link", { name: "Next page" }).click();
  await expect(page.getByText(/as it stood when its first page was opened, on \d{4}-/)).toBeVisible();
  await expect(rows(page)).toHaveCount(11);

  await openRow(page, "is blocked");
  const link = await page.getByRole("link", { name: "Copy link" }).getAttribute("href");
  await pane(page).getByRole("button", { name: "Acknowledge" }).click();
  await expect(pane(page).getByRole("status")).toContainText("Acknowledged.");
  await expect(rows(page)).toHaveCount(10);

  await signInByLink(page, workbench);
  await shop.open(`${link}&project=${shop.key}`);
  await expect(rows(page)).toHaveCount(11);
  await expect(context(page)).toContainText("This is not the present.");
});
