import { systemCaller } from "@/server/access/caller";
import { createProject } from "@/server/access/projects";
import { receive } from "@/server/intake/evidence/receive";
import { setRetention } from "@/server/intake/retention";
import { sweepProject } from "@/server/jobs/sweep";
import { DAY } from "@/server/lib/time";
import { head, task } from "@/test/missions";
import { findPostgres, startCluster } from "@/test/postgres";
import { attempt, goal, proof, stamped, verification } from "@/test/records";
import { NEVER_SWEPT } from "./fixtures";
import { signInByLink } from "./people";
import { expect, openProject, test } from "./project";
import { context, expectAccessible, openRow, pane, rows, scriptsReady } from "./reading";

const source = (name: string, state: string) => ({
  type: "source",
  id: name,
  name,
  state,
  notes: [`A note on ${name}`],
});

test("no data, no match, partial history, stale state and an unavailable source each look and read differently", async ({
  start,
  page,
}) => {
  const before = `create function failed() returns trigger language plpgsql as 'begin new.rebuild_error = ''The disk is full.''; return new; end';
    create trigger failed before update of classification on projects for each row execute function failed()`;
  const workbench = await start({ before });
  const shop = await openProject(workbench, page);
  await shop.open("/attention");
  await expect(page.getByRole("heading", { name: "No evidence yet" })).toBeVisible();
  await expect(page.getByText(`ewb import junit.xml --project ${shop.key} --goal tests`)).toBeVisible();
  await expectAccessible(page);

  await shop.send(goal("checkout"), proof("checkout", "aaaaaaa", "passed"));
  await shop.open("/proofs?state=failed");
  await expect(page.getByRole("heading", { name: "No matches" })).toBeVisible();
  await expect(context(page)).toContainText("All sources current");
  await expectAccessible(page);

  await shop.send(source("history.ndjson", "partial"), source("missions", "unavailable"));
  await workbench.client.changeProject(shop.key, { classification: "internal" });
  await shop.open("/attention");
  await expect(context(page)).toContainText("Partial view");
  await expect(page.locator(".notice")).toHaveText([
    /^Source unavailable\. missions/,
    /^State is out of date\./,
    /^Partly imported\. Some of history/,
  ]);
  const shapes = await page.locator(".notice svg").evaluateAll((all) => all.map((each) => each.innerHTML));
  expect(new Set(shapes).size).toBe(3);
  await expect(rows(page).first()).toContainText("missions cannot be read");
  await expect(page.locator(".notice .good")).toHaveCount(0);
  await expectAccessible(page);
});

test("a Sentinel that has stopped sweeping, and then a server that has gone, are said plainly", async ({
  start,
  page,
}) => {
  const workbench = await start({ before: NEVER_SWEPT });
  const shop = await openProject(workbench, page);
  await shop.open("/attention");
  await expect(page.locator(".notice")).toContainText("The Sentinel has not swept lately.");
  await expectAccessible(page);

  await workbench.stop();
  await expect(context(page).getByRole("status")).toContainText("Not connected");
  await expectAccessible(page);
});

test("a database that has gone is an outage, and never an all clear", async ({ start, page }) => {
  const programs = findPostgres();
  test.skip(!programs, "PostgreSQL's programs were not found.");
  const cluster = await startCluster(programs!);
  const shop = await start({ env: { DATABASE_URL: cluster.url } })
    .then((workbench) => openProject(workbench, page))
    .finally(cluster.stop);

  expect((await shop.open("/attention"))?.status()).toBe(503);

  await expect(page.getByRole("heading", { name: "The database cannot be reached" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Retry" })).toBeVisible();
  await expect(shop.admit(1)).rejects.toMatchObject({ code: "database_unavailable" });
  await expectAccessible(page);
});

test("a bad link says what is wrong, and a hidden item answers as a missing one", async ({
  workbench,
  shop,
  page,
  browser,
}) => {
  expect((await shop.open("/proofs?at=2100-01-01T00:00:00Z"))?.status()).toBe(400);
  await expect(page.getByRole("main")).toContainText("at is in the future");
  await expectAccessible(page);

  const elsewhere = await browser.newPage();
  const other = await openProject(workbench, elsewhere);
  await other.send(attempt("a1"));
  await elsewhere.close();
  for (const id of [other.cohortId, shop.cohortId]) {
    expect((await shop.open(`/autonomy/${id}`))?.status()).toBe(404);
    await expect(page.getByRole("heading", { name: "Nothing here" })).toBeVisible();
  }
  await expectAccessible(page);
});

test("a missing item and a fault of the server's each have a page, also without JavaScript", async ({
  start,
  page,
  browser,
}) => {
  const workbench = await start({ args: ["--no-worker"], before: "alter table missions rename to lost" });
  const shop = await openProject(workbench, page);
  const plain = await browser.newPage({ javaScriptEnabled: false });
  await signInByLink(plain, workbench, shop.login);

  for (const [path, status, heading] of [
    [`/autonomy/${shop.cohortId}`, 404, "Nothing here"],
    ["/proofs/too/deep", 404, "Nothing here"],
    ["/settings/nothing", 404, "Nothing here"],
    ["/nowhere", 404, "Nothing here"],
    ["/missions", 500, "This page did not load"],
  ] as const) {
    expect((await plain.goto(shop.url(path)))?.status(), path).toBe(status);
    await expect(plain.getByRole("heading", { name: heading })).toBeVisible();
  }
  await plain.close();

  await shop.open("/proofs");
  await scriptsReady(page);
  await page.getByRole("link", { name: "Missions" }).click();
  await expect(page).toHaveTitle(/^Error: This page did not load/);
  await expect(page.getByRole("main")).not.toContainText("relation");
  await expect.poll(() => workbench.output.stderr).toContain("does not exist");
  await expectAccessible(page);
});

test("an expired payload is said to be gone, in its row and in its detail", async ({ start, page }) => {
  const workbench = await start({
    async before(db) {
      const [setup, past] = [systemCaller("Setup"), Date.now() * 1000 - 10 * DAY];
      const then = { ...db, clock: () => past };
      await createProject(then, setup, { key: "old", classification: "internal", sample: false });
      await setRetention(then, setup, "old", { payloadDays: 7 });
      await receive(then, setup, stamped([attempt("a1", { payload: "A log" })], "old", past));
      await sweepProject(db, "old");
    },
  });
  await signInByLink(page, workbench);
  await page.goto(`${workbench.url}/activity?state=attempt`);
  await expect(rows(page)).toContainText(["Payload expired"]);
  await openRow(page, "a1");
  await expect(pane(page).locator(".notice")).toContainText("Payload expired.");
  await expect(pane(page).getByRole("link", { name: "Open it" })).toHaveCount(0);
  await expectAccessible(page);
});

test("formulas, HTML, script links and terminal escapes stay text in every page", async ({ shop, page }) => {
  const hostile = '=1+1<img src=x onerror="alert(1)"><script>alert(2)</script>\u001b[31m';
  const links = [
    { kind: hostile, ref: hostile, url: "javascript:alert(3)" },
    { kind: "page", url: " JavaScript:alert(4)" },
  ];
  const dialogs: string[] = [];
  page.on("dialog", (dialog) => void dialogs.push(dialog.message()));
  await shop.send(
    attempt(hostile, {
      title: hostile,
      critical: true,
      links,
      payload: hostile,
      cohort: { agent: hostile, model: hostile, resource: hostile },
    }),
    verification(hostile, "failed", {
      verifier: { id: `v${hostile}`, kind: "model" },
      issues: [{ key: "k", severity: "high", summary: hostile }],
    }),
    head({ mission: hostile, title: hostile }),
    task(hostile, "blocked", { mission: hostile, title: hostile }),
    goal(hostile, { id: "g", title: hostile }),
    proof(hostile, hostile, "failed", {
      links,
      cases: [{ name: hostile, status: "failed", message: hostile }],
    }),
  );

  for (const view of [
    "attention",
    "findings",
    "proofs",
    "verification",
    "autonomy",
    "missions",
    "activity?state=attempt",
  ]) {
    await shop.open(`/${view}`);
    await openRow(page, "<script>");
    await expect(pane(page)).toContainText("<script>alert(2)</script>");
    await expect(page.locator('main :is(img, script, a[href*="script:" i]:not([href^="/"]))')).toHaveCount(0);
  }
  await page.getByRole("link", { name: "Open it" }).click();
  await expect(pane(page).locator("pre").first()).toContainText("=1+1<img src=x");
  await expectAccessible(page);
  expect(dialogs).toEqual([]);
});
