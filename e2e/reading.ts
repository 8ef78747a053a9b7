import { readFile } from "node:fs/promises";
import { expect, type Page } from "@playwright/test";
import axe from "axe-core";

const WIDE = { width: 1440, height: 860 };
export const NARROW = { width: 320, height: 640 };

export const pane = (page: Page) => page.locator(".pane");
export const context = (page: Page) => page.getByRole("region", { name: "Context" });

/** The rows that open something, without the headers of the table and its sections. */
export const rows = (page: Page) => page.getByRole("row").filter({ has: page.locator("[data-row]") });

export async function openRow(page: Page, name: string | RegExp) {
  await scriptsReady(page);
  await rows(page).getByRole("link", { name }).first().click();
  await expect(page.locator("#pane-title")).toBeFocused();
}

/** The value beside a term in the detail. */
export const fact = (page: Page, term: string) => pane(page).locator(`dt:text-is("${term}") + dd`).first();

/** Unfolds an action, gives its reason, and sends it. */
export async function takeAction(page: Page, label: string, reason = "Looked into it") {
  const summary = pane(page).getByText(`${label}…`, { exact: true });
  if (await summary.evaluate((each) => !each.closest("[open]"))) await summary.click();
  await pane(page).getByRole("textbox", { name: "Reason" }).fill(reason);
  await pane(page).getByRole("button", { name: label, exact: true }).click();
}

export async function download(page: Page, name: string) {
  const link = page.getByRole("link", { name, exact: true });
  const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return { name: file.suggestedFilename(), text: await readFile(await file.path(), "utf8") };
}

/** Until then a click posts the form as a browser without JavaScript would. */
export async function scriptsReady(page: Page) {
  await page.waitForFunction(() =>
    Object.keys(document.querySelector("main")!).some((key) => key.startsWith("__react")),
  );
}

/** axe finds nothing and the page does not scroll sideways: wide and narrow, light and dark. */
export async function expectAccessible(page: Page) {
  const before = page.viewportSize()!;
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const size of [WIDE, NARROW]) {
    await page.setViewportSize(size);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      const found = await page.evaluate(async (dark) => {
        // A scheme changes only colours, so the other rules need not run twice.
        const colours = { runOnly: ["color-contrast", "link-in-text-block"] };
        const options = dark ? colours : { rules: { "target-size": { enabled: true } } };
        const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
          ...options,
          resultTypes: ["violations"],
        });
        const sideways = document.documentElement.scrollWidth > innerWidth ? ["scrolls sideways"] : [];
        return [
          ...sideways,
          ...violations.map(
            ({ id, nodes }) => `${id}: ${nodes[0]?.html.slice(0, 200)} ${nodes[0]?.failureSummary}`,
          ),
        ];
      }, colorScheme === "dark");
      expect.soft(found, `${page.url()} at ${size.width} px, ${colorScheme}`).toEqual([]);
    }
  }
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(before);
}
