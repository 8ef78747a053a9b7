import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { folderWith } from "@/test/command";
import { goal, proof } from "@/test/records";
import { expect, test } from "./fixtures";
import { signInByLink } from "./people";
import { send } from "./project";
import { context, rows } from "./reading";

const project = "shop";

test("a missing folder and a good one of its name are two sources, and a removed one is gone", async ({
  page,
  start,
}) => {
  const workbench = await start();
  const { client, url } = workbench;
  const root = folderWith({ "r2/app/.guild/runs/run-1/run.yaml": "status: open" });
  await client.createProject({ key: project });
  for (const path of ["gone/app", "r2/app"]) await client.addFolder({ project, path: join(root, path) });
  await expect.poll(async () => (await client.listFolders()).filter(({ readAt }) => readAt)).toHaveLength(2);
  await signInByLink(page, workbench);
  const listed = page.getByRole("row", { name: /folder:app/ });

  await page.goto(`${url}/settings/sources`);
  await expect(listed).toHaveText([/Unavailable.*folder:app.*Never/, /Current.*folder:app \(2\)/]);
  await expect(context(page)).not.toContainText("All sources current");

  await page.goto(`${url}/settings/folders`);
  await page.getByText(/^Remove .*gone/).click();
  await page.getByRole("button", { name: "Stop reading it" }).click();
  await expect(page.getByText("It is no longer read.")).toBeVisible();
  await page.goto(`${url}/settings/sources`);
  await expect(listed).toHaveText([/Current.*folder:app \(2\)/]);
  await expect(context(page)).toContainText("All sources current");
});

test("a webhook is not added twice, and one that failed leaves Attention when it is removed", async ({
  page,
  start,
}) => {
  const workbench = await start();
  const { client, url } = workbench;
  const receiver = createServer((request) => request.destroy()).unref();
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hook`;
  await client.createProject({ key: project });
  const { id } = await client.addWebhook({ project, url: address });
  await send(client, project, [goal("works"), proof("works", "aaaaaaa", "failed")]);
  await expect.poll(async () => (await client.listWebhooks())[0]?.deliveries).toHaveLength(1);
  await signInByLink(page, workbench);
  await page.goto(`${url}/attention`);
  const uncertain = rows(page).filter({ hasText: /^UncertainA notification may not have reached/ });
  await expect(uncertain).toContainText(`(webhook ${id.slice(4, 10)})`);

  await page.goto(`${url}/settings/webhooks`);
  await page.getByRole("textbox", { name: "Address" }).fill(address);
  await page.getByRole("button", { name: "Add webhook" }).click();
  await expect(page.getByRole("main")).toContainText("shop already has a webhook with this address");

  await page.getByText(/^Remove http/).click();
  await page.getByRole("button", { name: "Stop sending" }).click();
  await expect(page.getByRole("main")).toContainText("No webhook yet.");
  await page.goto(`${url}/attention`);
  await expect(rows(page).first()).toContainText("The goal “works” is failing");
  await expect(uncertain).toHaveCount(0);
  receiver.close();
});
