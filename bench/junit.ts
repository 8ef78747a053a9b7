import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ids } from "@/server/contract/ids";
import { folderWith } from "@/test/command";
import { junitReport } from "@/test/samples";
import { cookieOf } from "@/test/session";
import { startWorkbench, type Workbench } from "@/test/workbench";
import type { Part } from "./figure";
import { databases } from "./stores";
import { formatMs, inTurn, median, timeMs } from "./timing";

const ALLURE = "allure@3.18.0";
const FILES = 100;
const CASES = 20_000;

export const measure: Part = async function* () {
  const suites = Array.from({ length: FILES }, (_, n) => `suite${n}`);
  const reports = folderWith(
    Object.fromEntries(suites.map((suite) => [`${suite}.xml`, junitReport(CASES / FILES, suite)])),
  );
  const allureMs = await timeAllure(reports);
  for await (const { name, create } of databases()) {
    const store = await create();
    const workbench = await startWorkbench(store);
    try {
      const ms = await timeImport(workbench, reports);
      yield {
        what: `${name}: 20,000 JUnit cases from the command to the page, times faster`,
        measured: formatMs(ms),
        against: `${formatMs(allureMs)} for \`allure generate\``,
        ratio: allureMs / ms,
        target: { atLeast: 5 },
      };
    } finally {
      await workbench.stop();
      await store.remove();
    }
  }
};

async function timeAllure(reports: string): Promise<number> {
  const cwd = folderWith({ "package.json": "{}" });
  const quietly = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
  execFileSync("npm", ["install", "--prefix", cwd, ...quietly, ALLURE], { cwd });
  const generate = [join(cwd, "node_modules/allure/cli.js"), "generate", reports, "--output", "report"];
  const env = { PATH: process.env.PATH, HOME: cwd } as unknown as NodeJS.ProcessEnv;
  const ms = await timeMs(() => execFileSync(process.execPath, generate, { cwd, env }));
  assert.equal(JSON.parse(readFileSync(join(cwd, "report/summary.json"), "utf8")).stats.total, CASES);
  return ms;
}

/** Each round goes to a new project, so that none finds its proof already there. */
async function timeImport(workbench: Workbench, reports: string): Promise<number> {
  const headers = { cookie: await cookieOf(workbench.signInLink) };
  let round = 0;
  const importAndShow = async (): Promise<void> => {
    const project = `shop${round++}`;
    const { status, stderr } = await workbench.ewb(["import", reports, "-p", project, "--goal", "unit"]);
    assert.equal(status, 0, stderr);
    const page = await fetch(`${workbench.url}/proofs/${ids.goal(project, "unit")}`, { headers });
    const html = await page.text();
    assert(
      /\b20,?000\b/.test(html) && html.includes("adds up basket 0"),
      "The page does not show the cases.",
    );
  };
  return median((await inTurn({ importAndShow }, { rounds: 5, warmUps: 1 })).importAndShow);
}
