import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { run, tool } from "./tasks.mjs";

// The headless shell opens a page several times faster than the whole browser.
const NAMES = [
  "chromium-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
];

/** Undefined leaves the choice to Playwright, which then uses its own download. */
export function findBrowser() {
  return process.env.TEST_BROWSER || NAMES.map(onPath).find(Boolean);
}

export async function installBrowser() {
  const { chromium } = await import("@playwright/test");
  if (findBrowser() || existsSync(chromium.executablePath())) return;
  console.error("Installing Chromium for the browser tests…");
  // Ubuntu's package of this name only points to a snap.
  const debian = existsSync("/etc/debian_version") && !existsSync("/etc/lsb-release");
  if (debian && process.getuid() === 0) {
    await run("apt-get", ["update", "-qq"]);
    await run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", NAMES[0], "fonts-liberation"]);
  } else {
    await run(tool("playwright"), ["install", "chromium", ...(process.env.CI ? ["--with-deps"] : [])]);
  }
}

function onPath(name) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}
