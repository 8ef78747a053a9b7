import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { CHECKOUT, createShop } from "@/test/shop";
import { expect, test } from "./fixtures";
import { signInByLink } from "./people";

test("a double click is one run by the runner, and running again is a second", async ({
  page,
  workbench,
}) => {
  const { client } = workbench;
  const project = "runner";
  const { path } = createShop(project, {
    ".evidence/goals/checkout.json": { ...CHECKOUT, cadence: "0 0 29 2 *" },
  });
  await client.createProject({ key: project });
  await signInByLink(page, workbench);
  await page.goto(`${workbench.url}/settings/repositories`);
  await page.getByRole("combobox", { name: "Project", exact: true }).selectOption(project);
  await page.getByRole("textbox", { name: "Resource" }).fill("shop");
  await page.getByRole("textbox", { name: "Path" }).fill(path);
  await page.getByRole("button", { name: "Register" }).click();
  const goal = async () => (await client.list("proofs", { project })).items[0];
  await expect.poll(goal).toBeDefined();

  await page.goto(`${workbench.url}/proofs/${(await goal())!.id}?project=${project}`);
  const pane = page.getByRole("region", { name: "Checkout works" });
  await expect(pane).toContainText("On schedule");

  await pane.getByRole("button", { name: "Run now" }).dblclick();
  await expect.poll(goal).toMatchObject({ strip: ["passed"], requests: [] });
  await page.reload();
  await expect(pane).toContainText("1 of 1");

  await pane.getByRole("button", { name: "Run again" }).click();
  await expect.poll(goal).toMatchObject({ strip: ["passed", "passed"], requests: [] });
});

test("a webhook is added in Settings, shows its deliveries, and is removed", async ({ page, workbench }) => {
  const { client } = workbench;
  const project = "notified";
  const receiver = createServer((_, response) => response.end()).unref();
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  await client.createProject({ key: project });
  await signInByLink(page, workbench);
  await page.goto(`${workbench.url}/settings/webhooks`);
  await page.getByRole("combobox", { name: "Project", exact: true }).selectOption(project);
  await page
    .getByRole("textbox", { name: "Address" })
    .fill(`http://127.0.0.1:${(receiver.address() as AddressInfo).port}`);
  await page.getByRole("button", { name: "Add webhook" }).click();
  await expect(page.getByRole("main")).toContainText("whsec_");

  const cohort = { capability: "fix-bug", agent: "coder" };
  const occurredAt = new Date().toISOString();
  await client.sendEvidence([
    { type: "attempt", project, id: "a1", occurredAt, cohort, result: "failed", critical: true },
  ]);
  await expect.poll(async () => (await client.listWebhooks())[0]?.deliveries.length).toBe(2);
  receiver.close();
  await page.reload();
  await expect(page.getByRole("row", { name: /is revoked/ })).toContainText("Delivered");

  await page.getByText(/^Remove http/).click();
  await page.getByRole("button", { name: "Stop sending" }).click();
  await expect(page.getByRole("main")).toContainText("No webhook yet.");
});
