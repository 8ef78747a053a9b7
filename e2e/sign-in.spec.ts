import { spawnSync } from "node:child_process";
import type { Page } from "@playwright/test";
import { expect, test } from "./fixtures";
import { enterPassword, followLink, withAdmins } from "./people";
import { startProvider, startTlsProxy } from "./servers";

const LINK = "/settings/account?from=a+link";
const problem = (page: Page) => page.getByRole("alert").filter({ hasText: "There is a problem" });

async function expectSignedIn(page: Page, url: string, login: string) {
  await expect(page).toHaveURL(url + LINK);
  await expect(page.getByRole("main")).toContainText(`Signed in as ${login}`);
}

async function signOut(page: Page) {
  await page.getByRole("main").getByRole("button", { name: "Sign out" }).click();
  await expect(page).toHaveURL(/\/signin$/);
}

for (const javaScriptEnabled of [true, false]) {
  test(`a password leads back to the link asked for, JavaScript ${javaScriptEnabled ? "on" : "off"}`, async ({
    browser,
    start,
  }) => {
    const workbench = await start({ before: withAdmins("lead") });
    const url = javaScriptEnabled ? workbench.url : workbench.url.replace("127.0.0.1", "localhost");
    const page = await browser.newPage({ javaScriptEnabled });
    await page.goto(url + LINK);
    await expect(page.getByRole("link", { name: /Continue with/ })).toHaveCount(0);

    await enterPassword(page, "Lead", "not the password");
    await expect(problem(page)).toContainText("The login or the password is not right.");
    await expect(problem(page)).toBeFocused();
    await expect(page).toHaveTitle(/^Error: Sign in/);
    await expect(page.getByRole("textbox", { name: "Login" })).toHaveValue("Lead");

    await enterPassword(page, "Lead");
    await expectSignedIn(page, url, "lead");
    await signOut(page);
    await page.goto(url + LINK);
    await expect(page).toHaveTitle(/^Sign in/);
    expect(workbench.output.stderr).toBe("");
    await page.close();
  });

  test(`only a click spends a link, and its page says who is signed in, JavaScript ${javaScriptEnabled ? "on" : "off"}`, async ({
    browser,
    start,
  }) => {
    const { url, client } = await start({ before: withAdmins("lead", "deputy") });
    const [lead, deputy] = [await client.createSignInLink("lead"), await client.createSignInLink("deputy")];
    const scanner = await browser.newPage();
    await scanner.goto(lead, { waitUntil: "networkidle" });
    expect(await scanner.context().cookies()).toEqual([]);

    const page = await browser.newPage({ javaScriptEnabled });
    await followLink(page, lead);
    await page.goto(`${deputy}&next=${encodeURIComponent(LINK)}`);
    await expect(page.getByRole("main")).toContainText("You are signed in as lead now");
    await page.getByRole("button", { name: "Sign in as deputy" }).click();
    await expectSignedIn(page, url, "deputy");

    await page.goto(lead);
    await expect(page.getByRole("main")).toContainText(
      "used, or has expired. You are still signed in as deputy",
    );
    await page.getByRole("link", { name: "Continue as deputy" }).click();
    await expect(page).toHaveURL(/\/attention/);

    await scanner.getByRole("button", { name: "Sign in as lead" }).click();
    await expect(problem(scanner)).toContainText("has been used, or has expired");
    await Promise.all([page.close(), scanner.close()]);
  });
}

test("a link signs in once, and two workbenches on one host keep their own sessions", async ({
  page,
  start,
}) => {
  const [first, second] = await Promise.all([start(), start()]);
  for (const { signInLink } of [first, second]) await followLink(page, signInLink);
  for (const { url } of [first, second]) {
    await page.goto(url + LINK);
    await expectSignedIn(page, url, "admin");
  }

  await signOut(page);
  await page.goto(second.signInLink);
  await expect(problem(page)).toContainText("has been used, or has expired");
  await expect(page.getByRole("main")).toContainText("ewb user link");
  await page.goto(first.url + LINK);
  await expectSignedIn(page, first.url, "admin");

  await page.goto(`${first.url}/signin?next=${encodeURIComponent(second.url + LINK)}`);
  expect(new URL(page.url()).origin).toBe(first.url);
});

test("each page has its own nonce, and breaks no rule of its content policy", async ({ page, workbench }) => {
  const complaints: string[] = [];
  page.on(
    "console",
    (message) => /Content Security Policy/i.test(message.text()) && complaints.push(message.text()),
  );
  const load = async () => (await page.goto(`${workbench.url}/signin`))!.headers();
  const [one, two] = [await load(), await load()];
  expect(one["content-security-policy"]).toMatch(
    /script-src 'nonce-\S+' 'strict-dynamic';.*frame-ancestors 'none'/,
  );
  expect(one["content-security-policy"]).not.toBe(two["content-security-policy"]);
  expect(one).toMatchObject({ "x-content-type-options": "nosniff", "referrer-policy": "same-origin" });
  await page.waitForFunction(() => "next" in window);
  expect(complaints).toEqual([]);
});

async function throughProvider(page: Page, url: string, email: string) {
  await page.context().clearCookies();
  await page.goto(url + LINK);
  await page.getByRole("link", { name: "Continue with Test provider" }).click();
  await page.getByLabel("E-mail").fill(email);
  await page.getByRole("button", { name: "Continue" }).click();
}

test("a provider signs in only the verified address of a person whom an admin added", async ({
  page,
  start,
}) => {
  const provider = await startProvider();
  const { url } = await start({
    env: provider.env,
    before: withAdmins("lead@team.test", "unverified@team.test"),
  });
  provider.register(url);

  await throughProvider(page, url, "Lead@Team.test");
  await expectSignedIn(page, url, "lead@team.test");

  for (const [email, refusal] of [
    ["unverified@team.test", "has not verified your e-mail address"],
    ["silent@team.test", "EWB_OIDC_TRUST_EMAIL"],
    ["stranger@team.test", "has no access here"],
    ["", "did not finish"],
  ] as const) {
    await throughProvider(page, url, email);
    await expect(problem(page)).toContainText(refusal);
    await page.goto(url + LINK);
    await expect(page).toHaveTitle(/^Sign in/);
  }

  provider.stop();
  await page.getByRole("link", { name: "Continue with Test provider" }).click();
  await expect(problem(page)).toContainText("did not finish");
});

test("a trusted provider need not say that an address is verified, and its no still counts", async ({
  page,
  start,
}) => {
  const provider = await startProvider();
  const { url } = await start({
    env: { ...provider.env, EWB_OIDC_TRUST_EMAIL: "true" },
    before: withAdmins("silent@team.test", "unverified@team.test"),
  });
  provider.register(url);

  await throughProvider(page, url, "silent@team.test");
  await expectSignedIn(page, url, "silent@team.test");
  await throughProvider(page, url, "unverified@team.test");
  await expect(problem(page)).toContainText("has not verified your e-mail address");
  provider.stop();
});

test("behind a TLS proxy, sign-in stays on the public address with a secure cookie", async ({
  browser,
  start,
}) => {
  test.skip(Boolean(spawnSync("openssl", ["version"]).error), "openssl makes the proxy's certificate");
  const provider = await startProvider();
  const workbench = await start({ env: provider.env, before: withAdmins("lead@team.test") });
  const { url, stop } = await startTlsProxy(workbench.url);
  provider.register(url);
  const page = await browser.newPage({ ignoreHTTPSErrors: true });

  await page.goto(url + LINK);
  await enterPassword(page, "lead@team.test");
  await expectSignedIn(page, url, "lead@team.test");
  expect(await page.context().cookies()).toContainEqual(
    expect.objectContaining({
      name: expect.stringMatching(/^__Host-.*session$/),
      secure: true,
      httpOnly: true,
    }),
  );
  await signOut(page);
  await followLink(
    page,
    (await workbench.client.createSignInLink("lead@team.test")).replace(workbench.url, url),
  );
  expect(new URL(page.url()).origin).toBe(url);
  await throughProvider(page, url, "lead@team.test");
  await expectSignedIn(page, url, "lead@team.test");
  expect(workbench.output.stderr).toBe("");
  await page.close();
  stop();
  provider.stop();
});
