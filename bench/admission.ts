import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { folderWith } from "@/test/command";
import { fleetOf } from "@/test/fleet";
import { startWorkbench } from "@/test/workbench";
import type { Figure } from "./figure";
import { FLEET, fill } from "./history";
import { call, postAs } from "./http";
import { databases } from "./stores";
import { formatMs, inTurn, median } from "./timing";

const AGENT = "agent-0";
const ENTRIES = 20_000;

// Less than admission does: it is given each ceiling, and asks no database and no token.
const POLICY = `package admission
default decision := "ask"
decision := "allow" if input.level <= data.ceilings[concat("/", [input.cohort.resource, input.cohort.capability, input.cohort.model])]
`;

export async function* measure(): AsyncGenerator<Figure> {
  const { project, cohorts } = fleetOf(FLEET).largest;
  const own = cohorts.filter(({ agent }) => agent === AGENT);
  let asked = 0;
  const question = (): object => ({ project, cohort: own[asked++ % own.length], level: 2 });
  const opa = await startOpa(
    own.map(({ resource, capability, model }) => `${resource}/${capability}/${model}`),
  );
  try {
    for await (const { name, create } of databases()) {
      const store = await create();
      const workbench = await startWorkbench(store);
      try {
        await fill(workbench, ENTRIES);
        const post = await postAs(workbench, { role: "agent", agent: AGENT, projects: [project] });
        const times = await inTurn(
          {
            admission: () => post("/admission", JSON.stringify(question())),
            health: () => call(`${workbench.url}/api/health`),
            opa: () => opa?.ask(question()),
          },
          { rounds: 1000, warmUps: 500 },
        );
        const against = (what: string, others: number[]): Figure => ({
          what: `${name}: admission, p50, against ${what}`,
          measured: formatMs(median(times.admission)),
          against: formatMs(median(others)),
          ratio: median(times.admission) / median(others),
        });
        yield { ...against("/api/health", times.health), target: { atMost: 2 } };
        if (opa) yield against(opa.name, times.opa);
      } finally {
        await workbench.stop();
        await store.remove();
      }
    }
  } finally {
    await opa?.stop();
  }
}

type Opa = { name: string; ask(input: object): Promise<void>; stop(): Promise<unknown> };

async function startOpa(cohorts: string[]): Promise<Opa | undefined> {
  const version = /Version: (\S+)/.exec(
    spawnSync("opa", ["version"], { encoding: "utf8" }).stdout ?? "",
  )?.[1];
  if (!version) return void console.error("SKIPPED: the comparison with OPA, because `opa` is not on PATH.");
  const data = JSON.stringify({ ceilings: Object.fromEntries(cohorts.map((name) => [name, 2])) });
  const folder = folderWith({ "policy.rego": POLICY, "data.json": data });
  const address = `127.0.0.1:${await freePort()}`;
  const flags = ["--server", "--addr", address, "--skip-version-check", "--log-level", "error"];
  const server = spawn("opa", ["run", ...flags, join(folder, "policy.rego"), join(folder, "data.json")], {
    stdio: "inherit",
  });
  const exited = once(server, "exit");
  while (server.exitCode === null && !(await call(`http://${address}/health`).catch(() => false)))
    await setTimeout(100);
  return {
    name: `OPA ${version}`,
    async ask(input): Promise<void> {
      const answer = await call(
        `http://${address}/v1/data/admission/decision`,
        {},
        JSON.stringify({ input }),
      );
      if (!answer.includes("allow")) throw new Error(`OPA answered ${answer}`);
    },
    stop: () => {
      server.kill();
      return exited;
    },
  };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
