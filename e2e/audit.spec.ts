import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { parse } from "csv-parse/sync";
import type { EvidenceInput } from "@/client";
import { verifyAudit } from "@/server/exports/audit/verify";
import { attempt, type Sendable, stamped, verified } from "@/test/records";
import type { Workbench } from "@/test/workbench";
import { expect, test } from "./fixtures";
import { expectAccessible } from "./reading";

function send({ client }: Workbench, project: string, records: Sendable[], from?: string) {
  const sent = stamped(records, project, Date.now() * 1000) as EvidenceInput[];
  return client.sendEvidence(sent, from ? { import: from, source: from } : {});
}

async function open(page: Page, { client, url }: Workbench, path: string) {
  await page.goto(await client.createSignInLink("admin"));
  await page.goto(url + path);
}

async function download(page: Page, name: string) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name, exact: true }).click(),
  ]);
  return readFileSync(await file.path(), "utf8");
}

test("a page's export holds what the page shows, and a formula or a tag stays text in both", async ({
  page,
  workbench,
}) => {
  const title = '=HYPERLINK("x")<img src=x onerror=alert(1)>';
  await send(workbench, "exports", [attempt("a1", { title }), attempt("a2", { cohort: { model: "large" } })]);
  await open(page, workbench, "/verification?project=exports&model=small");
  await expect(page.getByRole("link", { name: title })).toBeVisible();
  await send(workbench, "exports", [attempt("later")]);

  expect(parse(await download(page, "CSV"), { columns: true })).toMatchObject([
    { attempt: "a1", title: `'${title}` },
  ]);
  expect(JSON.parse(await download(page, "JSON")).items).toMatchObject([{ title }]);
  await page.goto(`${workbench.url}/activity?project=exports`);
  await expect(page.getByRole("link", { name: "Export of verifications, in the csv format" })).toBeVisible();
  expect(await verifyAudit((await download(page, "Signed ledger")).split("\n"))).toMatchObject({
    cohorts: 2,
  });
});

test("an operator redacts a payload, then previews and retracts its import", async ({ page, workbench }) => {
  await send(workbench, "mistakes", verified(2));
  await send(
    workbench,
    "mistakes",
    [attempt("wrong", { result: "failed", payload: "An address" }), verified(1, "failed")],
    "old.ndjson",
  );
  await open(page, workbench, "/activity?project=mistakes");
  await page.getByRole("link", { name: /^Attempt wrong/ }).click();
  const pane = page.getByRole("region", { name: /^Attempt wrong/ });
  const row = page.getByRole("row", { name: /Attempt wrong/ });
  const act = async (name: string) => {
    await pane.getByText(`${name}…`).click();
    await pane.getByRole("textbox", { name: "Reason" }).fill("A mistake");
    await pane.getByRole("button", { name, exact: true }).click();
  };

  await act("Redact");
  await expect(row).toContainText("Payload redacted");
  await pane.getByRole("link", { name: "Preview retracting its import" }).click();
  await expect(pane).toContainText(/Now: 2 of 4 passed, level 1\s*After: 2 of 2 passed, level 1/);
  await expect(row).not.toContainText("Retracted");
  await expectAccessible(page);
  await act("Retract 3 records");
  await expect(row).toContainText("Retracted");
  await expect(pane).not.toContainText("would change");
});

test("a failed rebuild and an older schema are marked on the pages, until a rebuild succeeds", async ({
  page,
  start,
}) => {
  const workbench = await start({
    before: `insert into projects (key, classification, sample, created_at, state_version, rebuild_error)
      values ('shop', 'internal', false, 1, 0, 'The disk is full.')`,
  });
  await send(workbench, "shop", verified(1));
  await open(page, workbench, "/autonomy");
  const main = page.getByRole("main");
  await expect(main).toContainText("State is out of date.");
  await expect(page.getByRole("row", { name: /coder/ })).toContainText("Older schema");
  await expectAccessible(page);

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
  await expect(main).not.toContainText(/State is out of date|Older schema/);
});
