import assert from "node:assert/strict";
import { createChecked, goal } from "@/test/check";
import { copyTemplate, embeddedTemplate } from "@/test/templates";
import { startWorkbench } from "@/test/workbench";
import type { Part } from "./figure";
import { signIn } from "./http";
import { formatMs, inTurn, median } from "./timing";

const FILES = 5_000;
const PAGE_MS_MAX = 1_000;

/** The page of a very large change, which is recorded as a user would. */
export const measure: Part = async function* () {
  const store = await copyTemplate(await embeddedTemplate());
  const workbench = await startWorkbench(store, { args: ["--no-worker"] });
  try {
    const shop = createChecked(goal({ command: ["true"], junit: null }));
    await workbench.client.createProject({ key: "shop" });
    const env = { EWB_PROJECT: "shop", EWB_URL: workbench.url, EWB_TOKEN: workbench.token };
    const file = (n: number): string[] => [
      `src/module${n}.js`,
      `export const name = "module ${n}";\n`.repeat(30),
    ];
    shop.write(Object.fromEntries(Array.from({ length: FILES }, (_, n) => file(n))));
    const { stdout } = await workbench.ewb(
      ["check", "--json", "--record", "--agent", "codex"],
      shop.options(env),
    );
    const { pathname, search } = new URL(JSON.parse(stdout).url);
    const get = await signIn(workbench);
    const open = async (): Promise<void> => assert.match(await get(pathname + search), /The diff leaves out/);
    const ms = median((await inTurn({ open }, { rounds: 10 })).open);
    yield {
      what: `The page of a change to ${FILES.toLocaleString("en")} files`,
      measured: formatMs(ms),
      against: formatMs(PAGE_MS_MAX),
      ratio: ms / PAGE_MS_MAX,
      target: { atMost: 1 },
    };
  } finally {
    await workbench.stop().then(store.remove);
  }
};
