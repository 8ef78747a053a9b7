import { attempt, goal, judgement, proof, verification, verified } from "@/test/records";
import { expect, test } from "./fixtures";
import { enterPassword, followLink, signInByLink } from "./people";
import { send } from "./project";
import { expectAccessible } from "./reading";

const large = { cohort: { model: "large" }, costUsd: 2 };
let calm: string;

test.beforeAll(async ({ workbench: { client } }) => {
  await client.createProject({ key: "asked" });
  await client.createUser({ login: "auditor", roles: { asked: "viewer" } });
  const receipt = await send(client, "asked", [
    [verified(20, "passed", large), verified(8), verified(12, "failed")],
    [
      verified(3, "passed", { cohort: { model: "large", resource: "web" } }),
      verified(3, "passed", { cohort: { resource: "web" } }),
    ],
    [goal("checkout", { title: "Checkout works" }), proof("checkout", "77d0c3b", "passed")],
  ]);
  calm = receipt.watermark;
  const links = [{ kind: "pull_request", ref: "#42", url: "javascript:alert(1)" }];
  await send(client, "asked", [
    attempt("a-42", { ...large, title: "<i>Round</i> the total", commit: "9f2c1e7", critical: true, links }),
    [
      verification("a-42"),
      judgement("a-42", "accepted", { by: "a-login" }),
      proof("checkout", "9f2c1e7", "failed"),
    ],
  ]);
});

test.describe("with JavaScript off, a viewer", () => {
  test.use({ javaScriptEnabled: false });
  test.beforeEach(({ page, workbench }) => signInByLink(page, workbench, "auditor"));

  test("goes from Attention to the audit of a pull request in one step", async ({ page, workbench }) => {
    await page.goto(`${workbench.url}/attention`);
    await page.getByRole("searchbox").fill("#42");
    await page.keyboard.press("Enter");
    const audit = page.getByRole("region", { name: "<i>Round</i> the total" });
    for (const answer of [
      "coder · large",
      "Level 2: edit and run",
      "Revoked afterwards",
      "ci · deterministic",
      "by a-login",
    ])
      await expect(audit).toContainText(answer);
    await expect(audit.locator('a[href^="javascript"]')).toHaveCount(0);
    await audit.getByRole("link", { name: "Close" }).click();
    await expect(audit).toHaveCount(0);

    await page.goto(`${workbench.url}/search?q=9f2c1e7&at=${calm}`);
    await expect(page.getByRole("heading", { name: "No matches" })).toBeVisible();
  });

  test("sees what changed between two instants", async ({ page, workbench }) => {
    await page.goto(`${workbench.url}/changes?since=${calm}`);
    await expect(page.getByRole("row", { name: /Revoked coder · large.*Level 2.*revoked/ })).toBeVisible();
    await expect(page.getByRole("row", { name: /Checkout works.*9f2c1e7.*Passed.*failed/ })).toBeVisible();
    await page.getByRole("link", { name: "Since yesterday" }).click();
    await expect(page.getByRole("row", { name: /Checkout works.*New: failed/ })).toBeVisible();
    await page.getByText("Choose other dates").click();
    await page.getByLabel("From").fill("2020-01-01T00:00");
    await page.getByLabel("or empty for now").fill("2020-01-02T00:00");
    await page.getByRole("button", { name: "Show changes" }).click();
    await expect(page.getByRole("heading", { name: "No state changed" })).toBeVisible();
    await expect(page).toHaveTitle(/^History/);
  });

  test("learns which model is better, and where that cannot be told yet", async ({ page, workbench }) => {
    await page.goto(`${workbench.url}/autonomy`);
    await page.getByRole("link", { name: "Compare models" }).click();
    await expect(page.getByText("large is ahead in 1 and the evidence cannot tell yet in 1")).toBeVisible();
    await expect(
      page.getByRole("row", { name: /coder · large passes more often.*critical event/ }),
    ).toBeVisible();
    await expect(page.getByRole("row", { name: /^Revoked.*20 of 21.*\$2\.10 a pass/ })).toBeVisible();

    await page.getByRole("link", { name: "Two cohorts" }).click();
    await page
      .getByLabel("Against")
      .selectOption({ label: "coder · small · asked · web · fix-bug · harness 1" });
    await page.getByRole("button", { name: "Compare" }).click();
    await expect(page.getByRole("row", { name: /Cannot tell yet One side has too few/ })).toBeVisible();
  });
});

test("what changed starts from the end of the last visit", async ({ page, start }) => {
  const before = `insert into users (id, login, admin, roles, created_at, seen_at)
    values ('usr_1', 'admin', true, '{}', 1, extract(epoch from timestamptz '2020-03-04 14:02:11Z') * 1e6)`;
  const { url, signInLink } = await start({ before });
  await followLink(page, signInLink);
  await page.goto(`${url}/changes`);
  await expect(page.getByRole("link", { name: "Since your last visit" })).toHaveAttribute(
    "aria-current",
    "page",
  );
  await expect(page.getByRole("main")).toContainText("Since 2020-03-04 14:02:11 UTC");
});

test("axe finds nothing in sign-in, Settings, search, changes or comparisons", async ({
  page,
  workbench,
}) => {
  test.slow();
  await page.goto(`${workbench.url}/signin`);
  await enterPassword(page, "nobody");
  await page.getByText("There is a problem").waitFor();
  await expectAccessible(page);
  await signInByLink(page, workbench);
  const [person] = await workbench.client.listUsers();
  const settings = [
    "projects",
    "people",
    `people?person=${person!.id}`,
    "sources",
    "policy",
    "account",
    "repositories",
    "folders",
    "webhooks",
    "retention",
    "tokens",
  ];
  const questions = [
    "search",
    "search?q=9f2c1e7",
    "search?q=e",
    `changes?since=${calm}`,
    "compare",
    "compare?by=cohort",
  ];
  for (const path of [...questions, ...settings.map((section) => `settings/${section}`)]) {
    await page.goto(`${workbench.url}/${path}`);
    await expect(page).not.toHaveTitle(/^Error/);
    await expectAccessible(page);
  }
  await page.getByRole("textbox", { name: "Name" }).fill("Checked");
  await page.getByRole("checkbox", { name: "asked" }).check();
  await page.getByRole("button", { name: "Create token" }).click();
  await page.getByText("Copy the token").waitFor();
  await expectAccessible(page);
});
