import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@/client";
import { ewb, type RunOptions, spawnEwb } from "./command";
import type { Store } from "./templates";

export type ServeOptions = { args?: string[] } & Pick<RunOptions, "env" | "program">;
export type Workbench = Awaited<ReturnType<typeof startWorkbench>>;

/** Runs the built `ewb serve` on a free port, and returns once it is ready. */
export async function startWorkbench(
  store: Pick<Store, "url" | "dataDir">,
  { args = [], env, program }: ServeOptions = {},
) {
  const settings = { EWB_DATA_DIR: store.dataDir, DATABASE_URL: store.url };
  const { child, output, finished } = spawnEwb(["serve", "--port", "0", ...args], {
    env: { ...settings, ...env },
    program,
  });
  const signInLink = await new Promise<string>((resolve, reject) => {
    child.stdout.on("data", () => {
      const link = /http\S+token=\S+(?=\n)/.exec(output.stdout);
      if (link) resolve(link[0]);
    });
    void finished.then(({ stderr }) => reject(new Error(`The workbench did not start:\n${stderr}`)));
  });
  const { url, token }: { url: string; token: string } = JSON.parse(
    readFileSync(join(store.dataDir, "credential.json"), "utf8"),
  );

  return {
    url,
    /** An admin's. */
    token,
    /** The one that the start printed. It works once. */
    signInLink,
    dataDir: store.dataDir,
    pid: child.pid!,
    output,
    /** Comes before `finished`, which also waits for the embedded database to close. */
    exited: once(child, "exit"),
    finished,
    client: new Client({ url, token }),
    /** Runs a command as someone on the server's machine would. */
    ewb: (commandArgs: string[], options: RunOptions = {}) =>
      ewb(commandArgs, { ...options, env: { EWB_DATA_DIR: store.dataDir, ...options.env } }),
    stop: (signal: NodeJS.Signals = "SIGTERM") => {
      child.kill(signal);
      return finished;
    },
  };
}
