import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { goalEnvironment } from "./environment";
import { Output } from "./output";

const MIB = 1024 * 1024;
const OUTPUT_BYTES_MAX = 64 * MIB;
const KEPT_BYTES = MIB / 4;
// Time for a test runner's helpers to follow it out.
const LINGER_MS = 1_000;
const POLL_MS = 50;

export const LEFT_RUNNING = "It left processes running, which were killed.";

export type ProcessOptions = {
  cwd: string;
  /** Marks every process of the run, so that one that leaves the process group is still found. */
  run: string;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Laid over the environment that every goal gets. */
  env?: Record<string, string | undefined>;
  /** Keeps all of the output, and not only its ends. */
  wholeOutput?: boolean;
};

export type Ending = {
  code: number | null;
  /** Why the run says nothing about the code, if so. */
  fault: string | null;
  output: string;
};

/** Runs a command to its end, within limits of time and output. None of its processes outlives this call. */
export async function runProcess(
  [program = "", ...args]: string[],
  options: ProcessOptions,
): Promise<Ending> {
  const { cwd, run, timeoutMs, signal } = options;
  const env = { ...goalEnvironment(), ...options.env, [markVariable(run)]: "1" };
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const refusal = await once(child, "spawn").then(
    () => null,
    (error: NodeJS.ErrnoException) =>
      error.code === "ENOENT" ? "was not found" : `could not start (${error.code})`,
  );
  if (refusal || !child.pid) return { code: null, fault: `The command ${program} ${refusal}.`, output: "" };

  const group = child.pid;
  const output = new Output(options.wholeOutput ? OUTPUT_BYTES_MAX : KEPT_BYTES);
  let fault: string | null = null;
  const stop = (why: string): void => {
    fault ??= why;
    kill(-group);
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk: Buffer) => {
      if (output.add(chunk) > OUTPUT_BYTES_MAX)
        stop(`It wrote over ${OUTPUT_BYTES_MAX / MIB} MiB of output.`);
    });
  }
  const interrupt = (): void => stop("The run was interrupted.");
  const timer = setTimeout(stop, timeoutMs, `It did not end within its time limit of ${timeoutMs / 1000} s.`);
  signal?.addEventListener("abort", interrupt);
  if (signal?.aborted) interrupt();

  const closed = once(child, "close");
  const [code, killedBy] = (await once(child, "exit")) as [number | null, string | null];
  clearTimeout(timer);
  signal?.removeEventListener("abort", interrupt);
  if (killedBy) fault ??= `It was killed by ${killedBy}.`;
  // A shell's own codes, as when `npm test` names a test runner that is not installed.
  if (code === 126 || code === 127)
    fault ??= `A command that it needs was not found or could not start (exit ${code}).`;
  const isLeftRunning = code === 0 && (await lingers(run, group));
  if (isLeftRunning) fault ??= LEFT_RUNNING;

  if (code !== 0 || isLeftRunning) await killRun(run, group);
  await Promise.race([closed, sleep(LINGER_MS, null, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();
  return { code, fault, output: output.text() };
}

/** Again and again, since a process may fork while the others are being killed. */
export async function killRun(run: string, group?: number): Promise<void> {
  for (let waited = 0; waited < 5 * LINGER_MS; waited += POLL_MS) {
    if (group) kill(-group);
    const left = await survivors(run, group);
    if (left.length === 0) return;
    for (const pid of left) kill(pid);
    await sleep(POLL_MS);
  }
}

async function lingers(run: string, group: number): Promise<boolean> {
  for (let waited = 0; waited < LINGER_MS; waited += POLL_MS) {
    if ((await survivors(run, group)).length === 0) return false;
    await sleep(POLL_MS);
  }
  return true;
}

function markVariable(run: string): string {
  return `EVIDENCE_RUN_${run.replace(/\W/g, "_")}`;
}

/** Only Linux shows which processes carry the mark. Elsewhere the group stands for them. */
async function survivors(run: string, group: number | undefined): Promise<number[]> {
  if (process.platform !== "linux") return group && kill(-group, 0) ? [-group] : [];
  const found = [];
  for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    const itsGroup = readLiveGroup(pid);
    if (itsGroup && (itsGroup === group || (await carriesMark(pid, run)))) found.push(Number(pid));
  }
  return found;
}

/** 0 for a kernel thread, and for a process that has ended. */
function readLiveGroup(pid: string): number {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const [state, , group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return state === "Z" ? 0 : Number(group);
  } catch {
    return 0;
  }
}

/** Not read synchronously, since it waits for a process that is stuck in the kernel. */
async function carriesMark(pid: string, run: string): Promise<boolean> {
  const environment = await readFile(`/proc/${pid}/environ`, "latin1").catch(() => "");
  return environment.includes(`${markVariable(run)}=`);
}

function kill(pid: number, signal: "SIGKILL" | 0 = "SIGKILL"): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
