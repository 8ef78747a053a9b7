import type { Page } from "@playwright/test";
import { Client } from "@/client";
import type { Workbench } from "@/test/workbench";
import { expect, test } from "./fixtures";
import { enterPassword, followLink, PASSWORD, signInByLink } from "./people";
import { send } from "./project";
import { scriptsReady } from "./reading";

const press = (page: Page, name: string) =>
  page.getByRole("main").getByRole("button", { name, exact: true }).click();
const done = (page: Page) => page.getByRole("main").getByRole("status").last();
const problem = (page: Page) => page.getByRole("main").getByRole("alert");

async function expectActivity(workbench: Workbench, ...titles: string[]) {
  const { items } = await workbench.client.list("activity", { limit: 200 });
  expect(items.map(({ title }) => title)).toEqual(expect.arrayContaining(titles));
}

for (const javaScriptEnabled of [true, false]) {
  const key = javaScriptEnabled ? "scripted" : "plain";

  test.describe(`with JavaScript ${javaScriptEnabled ? "on" : "off"}`, () => {
    test.use({ javaScriptEnabled });
    test.beforeEach(({ page, workbench }) => signInByLink(page, workbench));

    test("a project is created and classified, and a token is shown once and revoked", async ({
      page,
      workbench,
    }) => {
      await page.goto(`${workbench.url}/settings`);
      await page.getByRole("textbox", { name: "Key" }).fill("no spaces");
      await press(page, "Create project");
      await expect(problem(page)).toBeFocused();
      await problem(page)
        .getByRole("link", { name: /^Key must be/ })
        .click();
      await expect(page.locator(":focus")).toHaveValue("no spaces");
      await page.locator(":focus").fill(key);
      await press(page, "Create project");
      await press(page, `Make ${key} restricted`);
      await expect(page.getByRole("row", { name: new RegExp(`^${key} Restricted`) })).toBeVisible();

      await page.getByRole("link", { name: "Tokens" }).click();
      await page.getByRole("textbox", { name: "Name" }).fill(`<b>${key}</b>`);
      await page.getByRole("combobox", { name: "Role" }).selectOption("viewer");
      await press(page, "Create token");
      await expect(problem(page)).toContainText("Projects must name at least one project");
      await page.getByRole("checkbox", { name: key, exact: true }).check();
      await press(page, "Create token");
      const token = await done(page).locator("pre").innerText();
      const holder = new Client({ url: workbench.url, token });
      expect(await holder.listProjects()).toMatchObject([{ key }]);
      await expect(page).toHaveURL(/\/settings\/tokens$/);

      await page.goto(page.url());
      expect(await page.content()).not.toContain(token);
      await page
        .getByRole("row", { name: `<b>${key}</b> Viewer in ${key}` })
        .locator("summary")
        .click();
      await press(page, "Revoke for good");
      await expect(done(page)).toContainText("The token is revoked.");
      await expect(holder.listProjects()).rejects.toMatchObject({ code: "unauthenticated" });

      await page.goto(`${workbench.url}/activity?project=${key}`);
      for (const title of [
        "Project created",
        "classified as restricted",
        "created, as viewer",
        "</b>” revoked",
      ])
        await expect(page.getByRole("table")).toContainText(title);
    });

    test("a mission folder is registered and removed, and so is a sample project", async ({
      page,
      workbench,
    }) => {
      const sample = `${key}-sample`;
      await workbench.client.createProject({ key: sample, sample: true });
      await page.goto(`${workbench.url}/settings/folders`);
      await page.getByRole("combobox", { name: "Project", exact: true }).selectOption(sample);
      await page.getByRole("textbox", { name: "Path" }).fill("missions");
      await press(page, "Register");
      await expect(problem(page)).toContainText("Path must be an absolute path");
      await page.getByRole("textbox", { name: "Path" }).fill(`/no/such/${key}`);
      await press(page, "Register");
      await expect(done(page)).toContainText("is registered");
      expect(await workbench.client.listFolders()).toMatchObject([
        { project: sample, path: `/no/such/${key}`, format: null, cadence: "*/5 * * * *" },
      ]);
      await page.getByRole("row", { name: sample }).locator("summary").click();
      await press(page, "Stop reading it");
      await expect(page.getByRole("table")).toContainText("No folder yet.");

      await page.goto(`${workbench.url}/settings/projects`);
      await page.getByRole("row", { name: sample }).locator("summary").click();
      await press(page, "Remove the sample");
      await expect(done(page)).toContainText("is removed");
      await expect(page.getByRole("row", { name: sample })).toHaveCount(0);
    });

    test("a person comes in by a link, sets a password, and loses each right at once", async ({
      page,
      browser,
      workbench,
    }) => {
      const [login, project] = [`${key}@team.test`, `${key}-team`];
      await workbench.client.createProject({ key: project });
      await page.goto(`${workbench.url}/settings/people`);
      await page.getByRole("textbox", { name: "Login" }).fill(login);
      await page.getByLabel(`Role in ${project}`).selectOption("operator");
      await press(page, "Add person");
      await page.getByRole("link", { name: login }).click();
      await press(page, "Make a link");

      const theirs = await browser.newPage({ javaScriptEnabled });
      await followLink(theirs, await done(page).locator("pre").innerText());
      await theirs.goto(`${workbench.url}/settings/tokens`);
      await expect(theirs.getByRole("main")).toContainText("Only an admin may see this.");
      await theirs.getByRole("link", { name: "Your account" }).click();
      await theirs.getByLabel("New password").fill(PASSWORD);
      await press(theirs, "Set password");
      await expect(done(theirs)).toContainText("Your password is set");
      await theirs.getByLabel("Current password").fill("a guess");
      await theirs.getByLabel("New password").fill("another password");
      await press(theirs, "Set password");
      await expect(problem(theirs)).toContainText("The current password is not right.");
      await press(theirs, "Sign out");
      await enterPassword(theirs, login);
      await expect(theirs).toHaveURL(/attention/);

      await page.getByLabel(`Role in ${project}`).selectOption("");
      await press(page, "Save roles");
      await expect(page.getByRole("status").filter({ hasText: "No role in any project" })).toBeVisible();
      await theirs.goto(`${workbench.url}/attention?project=${project}`);
      await expect(theirs.getByRole("main")).toContainText("There is no project");
      await press(page, "Disable this person");
      await expect(done(page)).toContainText("is disabled");
      await theirs.reload();
      await expect(theirs).toHaveURL(/signin/);
      await theirs.close();

      const changes = [
        "added",
        "given the operator role",
        "has a new password",
        "no longer has a role",
        "disabled",
      ];
      await expectActivity(
        workbench,
        `Sign-in link made for ${login}`,
        ...changes.map((change) => `${login} ${change}`),
      );
    });

    test("policy is saved on its revision, and a second tab gets a conflict", async ({
      page,
      context,
      workbench,
    }) => {
      const project = `${key}-policy`;
      await workbench.client.createProject({ key: project });
      const second = await context.newPage();
      for (const tab of [second, page]) await tab.goto(`${workbench.url}/settings/policy?of=${project}`);
      await page.bringToFront();

      await page.getByLabel("Level 2 bar").fill("99");
      await press(page, "Save policy");
      await expect(problem(page)).toContainText("Bars must not fall as levels rise.");
      await page.getByLabel("Level 2 bar").fill("75");
      await press(page, "Try on history");
      await expect(page.getByRole("heading", { name: "Tried on history" })).toBeVisible();
      await expect(page.getByLabel("Level 2 bar")).toHaveValue("75");
      await press(page, "Save policy");
      await expect(done(page)).toContainText("Saved.");
      await expect(page.getByRole("listitem").filter({ hasText: "Bars: from 70%, 85%" })).toBeVisible();
      await press(page, "Save policy");
      await expect(problem(page)).toContainText("Not saved: denied.");

      await second.getByRole("combobox", { name: "Maximum" }).selectOption("2");
      await press(second, "Save policy");
      await expect(problem(second)).toContainText("That was after your page was drawn.");
      await expect(second.getByLabel("Level 2 bar")).toHaveValue("75");
      const { item } = await workbench.client.get("policies", project);
      expect(item).toMatchObject({ revision: 2, policy: { maximum: 4, bars: { 2: 0.75, 4: 0.93 } } });
      await expectActivity(workbench, "Policy changed: bars");
    });
  });
}

test("a lost answer about policy is uncertain, and can be looked up", async ({ page, workbench }) => {
  await workbench.client.createProject({ key: "lost" });
  await signInByLink(page, workbench);
  await page.goto(`${workbench.url}/settings/policy?of=lost`);
  await scriptsReady(page);
  const { promise: seen, resolve } = deferred();
  await page.route("**/settings/**", (route) => route.fetch().then(() => seen.then(() => route.abort())), {
    times: 1,
  });
  await page.getByLabel("Daily budget").fill("20");
  await press(page, "Save policy");
  await expect(page.getByRole("button", { name: "Submitting…" })).toBeVisible();
  resolve();
  await problem(page).getByRole("link", { name: "Look the request up" }).click();
  await expect(done(page)).toContainText("Saved.");
});

test("a form that was opened as an admin does nothing once that right is gone", async ({
  page,
  workbench,
}) => {
  await workbench.client.createUser({ login: "former", admin: true });
  await signInByLink(page, workbench, "former");
  await page.goto(`${workbench.url}/settings/projects`);
  await scriptsReady(page);
  await workbench.client.changeUser("former", { admin: false });
  await page.getByRole("textbox", { name: "Key" }).fill("too-late");
  await press(page, "Create project");
  await expect(problem(page)).toContainText("Only an admin may do this.");
});

test("Sources gives the state of each, and commands for this project and address", async ({
  page,
  workbench,
}) => {
  await workbench.client.createProject({ key: "sourced" });
  const source = {
    type: "source",
    id: "s1",
    name: "nightly",
    state: "unavailable",
    notes: ["It timed out."],
  };
  await send(workbench.client, "sourced", [source]);
  await signInByLink(page, workbench);
  await page.goto(`${workbench.url}/settings/sources?project=sourced`);
  await expect(
    page.getByRole("row", { name: "Unavailable nightly It timed out. sourced Never" }),
  ).toBeVisible();
  await expect(page.getByText("ewb import junit.xml --project sourced")).toBeVisible();
  await expect(page.getByText(`curl ${workbench.url}/api/v1/evidence`)).toBeVisible();
});

function deferred() {
  let resolve = () => {};
  const promise = new Promise<void>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

test("past 25 projects, Settings offers the rest by a list that is not the form's own", async ({
  page,
  start,
}) => {
  const workbench = await start();
  for (let number = 10; number <= 35; number++)
    await workbench.client.createProject({ key: `team-${number}` });
  await signInByLink(page, workbench);
  await page.goto(`${workbench.url}/settings/projects`);
  const last = page.getByRole("row", { name: "team-35" });
  await expect(page.getByRole("main")).toContainText("Pick a project at the top of the page.");
  await expect(last).toHaveCount(0);

  await page.getByRole("combobox", { name: "Projects to show" }).selectOption("team-35");
  await page.getByRole("button", { name: "Show", exact: true }).click();
  await expect(last).toBeVisible();
  await page.getByRole("link", { name: "Webhooks" }).click();
  await expect(page.getByRole("combobox", { name: "Project", exact: true })).toHaveValue("team-35");
});
