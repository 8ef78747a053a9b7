import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { badUsage } from "@/cli/failure";
import { type AgentReport, readAgentOutput } from "@/server/integrations/agents/output";
import { agentEnvironment } from "@/server/integrations/process/environment";
import { Output } from "@/server/integrations/process/output";

export type AgentRun = AgentReport & Required<Pick<AgentReport, "result">> & { durationMs: number };

const KEPT_BYTES = 16 * 1024 * 1024;
// A process that the agent left behind can hold its output open for ever.
const DRAIN_MS = 2_000;
const ASKS_FOR_JSON = /^(?:--json|(?:--output-format=)?(?:stream-)?json)$/;

/** Runs an agent with the terminal passed through. With `quiet`, its output goes to stderr. */
export async function runAgent(
  [program = "", ...args]: string[],
  signal: AbortSignal,
  quiet: boolean,
): Promise<AgentRun> {
  const started = performance.now();
  // An interactive agent needs the terminal itself, and prints nothing that could be read.
  const reads = quiet || !process.stdout.isTTY || args.some((arg) => ASKS_FOR_JSON.test(arg));
  const { EWB_AGENT_TOKEN } = process.env;
  const env = {
    ...agentEnvironment(),
    EWB_WRAPPED: "1",
    ...(EWB_AGENT_TOKEN && { EWB_TOKEN: EWB_AGENT_TOKEN }),
  };
  const child = spawn(program, args, { env, stdio: ["inherit", reads ? "pipe" : "inherit", "inherit"] });
  await once(child, "spawn").catch((error) => {
    throw badUsage(
      `The command ${program} ${error.code === "ENOENT" ? "was not found" : `could not start (${error.code})`}.`,
    );
  });

  const output = new Output(KEPT_BYTES);
  child.stdout?.on("data", (chunk: Buffer) => {
    output.add(chunk);
    (quiet ? process.stderr : process.stdout).write(chunk);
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

  const report = readAgentOutput(output.text());
  if (code !== 0 && (signal.aborted || (killedBy === "SIGINT" && process.stdin.isTTY))) {
    return { ...report, durationMs, result: "cancelled", stopReason: "human_cancelled" };
  }
  return { ...report, durationMs, result: report.result ?? (code === 0 ? "completed" : "failed") };
}
