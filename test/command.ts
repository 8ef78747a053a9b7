import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { packagePath } from "@/db/package";

export type RunOptions = {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string;
  program?: string;
};
export type Finished = { status: number | null; stdout: string; stderr: string };

const SCRATCH = mkdtempSync(join(tmpdir(), "ewb-scratch-"));

/** A new folder outside any repository, holding these files. It is removed when the tests end. */
export function folderWith(files: Record<string, string | Uint8Array> = {}): string {
  const folder = mkdtempSync(join(SCRATCH, "files-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Starts the built command with none of the tester's own settings, credentials or CI variables. */
export function spawnEwb(
  args: string[],
  { cwd = SCRATCH, env, input = "", program = packagePath("dist", "ewb.js") }: RunOptions = {},
) {
  const child = spawn(process.execPath, [program, ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: SCRATCH, ...env } as unknown as NodeJS.ProcessEnv,
  });
  // A command that ends without reading its input is no fault.
  child.stdin.on("error", () => {}).end(input);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const finished: Promise<Finished> = once(child, "close").then(([status]) => ({ status, ...output }));
  return { child, output, finished };
}

export function ewb(args: string[], options?: RunOptions): Promise<Finished> {
  return spawnEwb(args, options).finished;
}
