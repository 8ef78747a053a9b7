import { CHECKOUT, createShop } from "@/test/shop";
import { expect, test } from "./fixtures";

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
  await client.addRepository({ project, resource: "shop", path, branch: "main" });
  const goal = async () => (await client.list("proofs", { project })).items[0];
  await expect.poll(goal).toBeDefined();

  await page.goto(await client.createSignInLink("admin"));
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
