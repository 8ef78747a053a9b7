import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { badUsage } from "@/cli/failure";
import { type AgentOutput, readAgentOutput } from "@/server/integrations/agents/output";
import { agentEnvironment } from "@/server/integrations/process/environment";
import { Output } from "@/server/integrations/process/output";

/** `exit` is how the process ended, whatever its output says. */
export type AgentRun = {
  output: AgentOutput;
  exit: "completed" | "failed" | "cancelled";
  startedMs: number;
  durationMs: number;
};

const KEPT_BYTES = 16 * 1024 * 1024;
// A process that the agent left behind can hold its output open for ever.
const DRAIN_MS = 2_000;
const ERROR_BYTES = 256 * 1024;
const ASKS_FOR_JSON = /^(?:--json|(?:--output-format=)?(?:stream-)?json)$/;
const HEADLESS = /^(?:claude|gemini) (?:.* )?(?:-p|--print|--prompt)\b|^codex (?:.* )?exec\b/s;

/** Runs an agent with the terminal passed through. With `quiet`, its output goes to stderr. The hook inside it is given `id`. */
export async function runAgent(
  [program = "", ...args]: string[],
  { id, signal, quiet }: { id: string; signal: AbortSignal; quiet: boolean },
): Promise<AgentRun> {
  const [startedMs, started] = [Date.now(), performance.now()];
  // An interactive agent needs the terminal itself, and prints nothing that could be read.
  const reads =
    quiet ||
    !process.stdout.isTTY ||
    args.some((arg) => ASKS_FOR_JSON.test(arg)) ||
    HEADLESS.test([basename(program), ...args].join(" "));
  const { EWB_AGENT_TOKEN } = process.env;
  const env = {
    ...agentEnvironment(),
    EWB_WRAPPED: id,
    ...(EWB_AGENT_TOKEN && { EWB_TOKEN: EWB_AGENT_TOKEN }),
  };
  const passed = reads ? "pipe" : "inherit";
  const child = spawn(program, args, { env, stdio: ["inherit", passed, passed] });
  await once(child, "spawn").catch((error) => {
    throw badUsage(
      `The command ${program} ${error.code === "ENOENT" ? "was not found" : `could not start (${error.code})`}.`,
    );
  });

  const [output, errors] = [new Output(KEPT_BYTES), new Output(ERROR_BYTES)];
  child.stdout?.on("data", (chunk: Buffer) => {
    output.add(chunk);
    (quiet ? process.stderr : process.stdout).write(chunk);
  });
  child.stderr?.on("data", (chunk: Buffer) => {
    errors.add(chunk);
    process.stderr.write(chunk);
  });
  // A terminal has sent its Ctrl-C to the agent already, and a second one means more to some agents.
  signal.addEventListener(
    "abort",
    () => (signal.reason === "SIGINT" && process.stdin.isTTY) || child.kill(signal.reason),
  );
  const closed = once(child, "close");
  const [code, killedBy] = await once(child, "exit");
  const durationMs = Math.round(performance.now() - started);
  await Promise.race([closed, sleep(DRAIN_MS, null, { ref: false })]);
  child.stdout?.destroy();
  child.stderr?.destroy();

  const isCancelled = signal.aborted || (killedBy === "SIGINT" && process.stdin.isTTY);
  return {
    output: readAgentOutput(output.text(), errors.text(), code !== 0),
    exit: code === 0 ? "completed" : isCancelled ? "cancelled" : "failed",
    startedMs,
    durationMs,
  };
}
