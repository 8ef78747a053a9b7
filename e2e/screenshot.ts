// Draws the README's picture from the sample project.
import { chromium } from "@playwright/test";
import { findBrowser } from "@/scripts/browser.mjs";
import { copyTemplate, embeddedTemplate } from "@/test/templates";
import { startWorkbench } from "@/test/workbench";
import { followLink } from "./people";

const store = await copyTemplate(await embeddedTemplate());
const workbench = await startWorkbench(store, { args: ["--demo"] });
const browser = await chromium.launch({ executablePath: findBrowser() });
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 800 }, timezoneId: "UTC" });
  await followLink(page, workbench.signInLink);
  await page.getByRole("link", { name: "lost its autonomy" }).click();
  await page.locator("#pane-title").hover();
  await page.screenshot({ path: "docs/attention.png" });
} finally {
  await browser.close();
  await workbench.stop();
  await store.remove();
}
