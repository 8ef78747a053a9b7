import type { Page } from "@playwright/test";
import type { Database } from "@/db/database";
import { systemCaller } from "@/server/access/caller";
import { createUser } from "@/server/access/users";
import { NewUser } from "@/server/contract/access";
import { cookieOf } from "@/test/session";
import type { Workbench } from "@/test/workbench";

export const PASSWORD = "a password for tests";

/** For a workbench's `before`: admins, who all have the same password. */
export function withAdmins(...logins: string[]) {
  return async (db: Database) => {
    for (const login of logins)
      await createUser(db, systemCaller("Setup"), NewUser.parse({ login, password: PASSWORD, admin: true }));
  };
}

/** On the sign-in page. */
export async function enterPassword(page: Page, login: string, password = PASSWORD) {
  await page.getByRole("textbox", { name: "Login" }).fill(login);
  await page.getByRole("textbox", { name: "Password" }).fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
}

export async function followLink(page: Page, signInLink: string) {
  await page.goto(signInLink);
  await page.getByRole("button", { name: "Sign in as" }).click();
  await page.waitForURL((url) => !url.pathname.startsWith("/signin"));
}

/** With a new link, since the printed one works once and tests share a workbench. */
export async function signInByLink(page: Page, workbench: Workbench, login = "admin") {
  const cookies = (await cookieOf(await workbench.client.createSignInLink(login))).split("; ");
  await page.context().addCookies(
    cookies.map((cookie) => {
      const [name = "", value = ""] = cookie.split("=");
      return { name, value, url: workbench.url };
    }),
  );
}
