import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { packagePath } from "@/db/package";
import { stamped, verified } from "@/test/records";
import { createShop, hookEvent, PATIENT, toolCall } from "@/test/shop";
import { startWorkbench, type Workbench } from "@/test/workbench";
import type { Figure, Part } from "./figure";
import { releasedPath } from "./released";
import { databases } from "./stores";
import { formatMs, inTurn, median, type Work } from "./timing";

const STOP = "at a stop with no change";
const STOP_MARGIN_MS = 300;
const PROJECT = "shop";
const COHORT = {
  resource: PROJECT,
  capability: "code-change",
  agent: "claude-code",
  harness: null,
  model: null,
};

export const measure: Part = async function* () {
  for await (const { name, create } of databases()) {
    const store = await create();
    const workbench = await startWorkbench(store);
    try {
      yield* figuresOf(name, workbench);
    } finally {
      await workbench.stop();
      await store.remove();
    }
  }
};

async function* figuresOf(database: string, { client, dataDir }: Workbench): AsyncGenerator<Figure> {
  await client.createProject({ key: PROJECT });
  const change = { requestId: "policy", subject: PROJECT, expectedRevision: 1, reason: "To measure" };
  await client.act({ ...change, action: "policy.update", policy: { startLevel: 2 } });
  const history = stamped(verified(20, "passed", { cohort: COHORT }), PROJECT, Date.now() * 1000);
  await client.request("POST", "/evidence", { body: history });
  // Nothing else is inherited: NODE_EXTRA_CA_CERTS, for one, slows every start of Node and would flatter the ratio.
  const env = { ...PATIENT, PATH: process.env.PATH, EWB_DATA_DIR: dataDir } as unknown as NodeJS.ProcessEnv;
  const node = (args: string[], input: string, expected: RegExp) => (): void => {
    const { stdout, stderr } = spawnSync(process.execPath, args, { env, input, encoding: "utf8" });
    assert.match(stdout + stderr, expected);
  };
  const eventsOf = (program: string, ...flags: string[]): Record<string, Work> => {
    const { path } = createShop(PROJECT);
    const hook = [program, "claude-code", `--project=${PROJECT}`, "--enforce", ...flags];
    return {
      "allowing a shell command": node(hook, toolCall(path, "Bash", { command: "npm test | tail" }), /^$/),
      "denying a merge": node(hook, toolCall(path, "Bash", { command: "gh pr merge" }), /Denied by policy/),
      [STOP]: node(hook, hookEvent(path, "Stop"), /^$/),
    };
  };
  const [now, then] = [
    eventsOf(packagePath("dist", "hook.cjs"), "--check"),
    eventsOf(releasedPath("hook.cjs")),
  ];
  for (const [event, work] of Object.entries(now)) {
    const works = { bare: node(["-e", "0"], "", /^$/), own: work, released: then[event] as Work };
    const times = await inTurn(works, { rounds: 60, warmUps: 10 });
    const [bare, own, released] = [median(times.bare), median(times.own), median(times.released)];
    const figure = (against: string, ms: number, atMost: number): Figure => ({
      what: `${database}: the hook ${event}, p50`,
      measured: formatMs(own),
      against: `${formatMs(ms)} for ${against}`,
      ratio: own / ms,
      target: { atMost },
    });
    if (event === STOP) yield figure(`that of 0.1.0 and ${STOP_MARGIN_MS} ms`, released + STOP_MARGIN_MS, 1);
    else yield* [figure("`node -e 0`", bare, 2.5), figure("that of 0.1.0", released, 1)];
  }
}
