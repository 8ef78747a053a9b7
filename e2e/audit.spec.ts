import { parse } from "csv-parse/sync";
import { STATE_VERSION } from "@/db/schema/access";
import { verifyAudit } from "@/server/audit/verify";
import { attempt, verified } from "@/test/records";
import { expect, test } from "./fixtures";
import { signInByLink } from "./people";
import { send } from "./project";
import { download, expectAccessible, fact, openRow, pane, takeAction } from "./reading";

test("a page's export holds what the page shows, and a formula or a tag stays text in both", async ({
  page,
  workbench,
}) => {
  const title = '=HYPERLINK("x")<img src=x onerror=alert(1)>';
  await send(workbench.client, "exports", [
    attempt("a1", { title }),
    attempt("a2", { cohort: { model: "large" } }),
  ]);
  await signInByLink(page, workbench);
  await page.goto(`${workbench.url}/verification?project=exports&model=small`);
  await expect(page.getByRole("link", { name: title })).toBeVisible();
  await send(workbench.client, "exports", [attempt("later")]);

  expect(parse((await download(page, "CSV")).text, { columns: true })).toMatchObject([
    { attempt: "a1", title: `'${title}` },
  ]);
  expect(JSON.parse((await download(page, "JSON")).text).items).toMatchObject([{ title }]);
  await page.goto(`${workbench.url}/activity?project=exports`);
  await expect(page.getByRole("link", { name: "Export of verifications, in the csv format" })).toBeVisible();
  expect(await verifyAudit((await download(page, "Signed ledger")).text.split("\n"))).toMatchObject({
    cohorts: 2,
  });
});

test("an operator redacts a payload, then previews and retracts its import", async ({ page, workbench }) => {
  await send(workbench.client, "mistakes", verified(2));
  await send(
    workbench.client,
    "mistakes",
    [attempt("wrong", { result: "failed", payload: "An address" }), verified(1, "failed")],
    "old.ndjson",
  );
  await signInByLink(page, workbench);
  await page.goto(`${workbench.url}/activity?project=mistakes`);
  await page.getByRole("link", { name: /^Attempt wrong/ }).click();
  await expect(page.getByRole("region", { name: /^Attempt wrong/ })).toBeVisible();
  const row = page.getByRole("row", { name: /Attempt wrong/ });

  await takeAction(page, "Redact");
  await expect(row).toContainText("Payload redacted");
  await pane(page).getByRole("link", { name: "Preview retracting its import" }).click();
  await expect(pane(page)).toContainText(/Now: 2 of 4 passed, level 1\s*After: 2 of 2 passed, level 1/);
  await expect(row).not.toContainText("Retracted");
  await expectAccessible(page);
  await takeAction(page, "Retract 3 records");
  await expect(row).toContainText("Retracted");
  await expect(pane(page)).not.toContainText("would change");
});

test("a failed rebuild is marked on the pages, which still show a revoke at once, until a rebuild succeeds", async ({
  page,
  start,
}) => {
  const workbench = await start({
    before: `insert into projects (key, classification, sample, created_at, state_version, rebuild_error)
      values ('shop', 'internal', false, 1, ${STATE_VERSION}, 'The disk is full.')`,
  });
  await send(workbench.client, "shop", verified(1));
  await signInByLink(page, workbench);
  await page.goto(`${workbench.url}/autonomy`);
  const main = page.getByRole("main");
  await expect(main).toContainText("State is out of date.");
  await expectAccessible(page);

  await send(workbench.client, "shop", verified(11));
  await page.reload();
  await openRow(page, "coder");
  await expect(fact(page, "Admission now")).toContainText("Allowed at levels 0 to 2");
  await send(workbench.client, "shop", [attempt("disaster", { critical: true })]);
  await page.reload();
  await expect(main).toContainText("State is out of date.");
  await expect(page.getByRole("heading", { name: "coder · small lost its autonomy" })).toBeVisible();
  await expect(pane(page)).not.toContainText("levels 0 to 2");

  await page.goto(`${workbench.url}/settings/status`);
  await expect(page.getByRole("row", { name: /Stored state/ })).toContainText("The disk is full.");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Rebuild shop" }).click();
  await expect(page.getByRole("row", { name: /Stored state/ })).toContainText("Current");

  await page.getByRole("link", { name: "Retention" }).click();
  await page.getByLabel("Days to keep payloads").fill("30");
  await page.getByRole("button", { name: "Set retention" }).click();
  await expect(page.getByRole("row", { name: /shop/ })).toContainText("30 days");
  await page.goto(`${workbench.url}/autonomy`);
  await expect(main).not.toContainText("State is out of date");
});
