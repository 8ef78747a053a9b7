import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { packagePath } from "@/db/package";
import { stamped, verified } from "@/test/records";
import { createShop, PATIENT, toolCall } from "@/test/shop";
import { startWorkbench, type Workbench } from "@/test/workbench";
import type { Figure, Part } from "./figure";
import { databases } from "./stores";
import { formatMs, inTurn, median } from "./timing";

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
  const { path } = createShop(PROJECT);
  // Nothing else is inherited: NODE_EXTRA_CA_CERTS, for one, slows every start of Node and would flatter the ratio.
  const env = { ...PATIENT, PATH: process.env.PATH, EWB_DATA_DIR: dataDir } as unknown as NodeJS.ProcessEnv;
  const node = (args: string[], input: string, expected: RegExp) => (): void => {
    const { stdout, stderr } = spawnSync(process.execPath, args, { env, input, encoding: "utf8" });
    assert.match(stdout + stderr, expected);
  };
  const hook = [packagePath("dist", "hook.cjs"), "claude-code", `--project=${PROJECT}`, "--enforce"];
  const { bare, ...calls } = await inTurn(
    {
      bare: node(["-e", "0"], "", /^$/),
      "allowing a shell command": node(hook, toolCall(path, "Bash", { command: "npm test | tail" }), /^$/),
      "denying a merge": node(hook, toolCall(path, "Bash", { command: "gh pr merge" }), /Denied by policy/),
    },
    { rounds: 40, warmUps: 10 },
  );
  for (const [call, times] of Object.entries(calls)) {
    yield {
      what: `${database}: the hook ${call}, p50`,
      measured: formatMs(median(times)),
      against: `${formatMs(median(bare))} for \`node -e 0\``,
      ratio: median(times) / median(bare),
      target: { atMost: 2.5 },
    };
  }
}
