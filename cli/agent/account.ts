// Puts together what is known of one run: from the agent's output, from its transcript, and from the hook inside it.

import { homedir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { globSync } from "tinyglobby";
import type { ToolCall } from "@/server/contract/records/attempt";
import { sameAgent } from "@/server/contract/spellings";
import type { Adapter, ToolUse } from "@/server/integrations/agents/adapter";
import { ADAPTERS } from "@/server/integrations/agents/adapters";
import { READ } from "@/server/integrations/agents/levels";
import type { AgentReport } from "@/server/integrations/agents/output";
import { levelOf } from "@/server/integrations/agents/tool-levels";
import { summarizeTranscript } from "@/server/integrations/agents/transcript";
import { distinct } from "@/server/lib/collections";
import type { Checkout } from "./checkout";
import type { AttemptInput } from "./cohort";
import { placeConversation, readConversation } from "./conversation";
import { describeUse, listToolCalls, readCalls, toConduct } from "./journal";
import { hashed, readState, writeState } from "./state";
import { readTranscript } from "./transcript";
import type { AgentRun } from "./wrap";

export type Account = {
  model?: string;
  toolVersion?: string;
  ended: Pick<AttemptInput, "result" | "stopReason" | "costUsd" | "durationMs" | "conduct">;
  /** A call that would have changed something was refused. */
  wasRefused: boolean;
  /** The folders that it is known to have worked in. */
  folders: string[];
  warning?: string;
};

export type Started = { id: string; command: string[]; agent: string; checkout: Checkout | null };

const RESUMES = /^(?:--resume(?:=.*)?|--continue|-r|-c)$/;

export function giveAccount({ id, command, agent, checkout }: Started, run: AgentRun): Account {
  const { output, startedMs, durationMs } = run;
  const root = checkout?.root ?? process.cwd();
  const files = checkout && placeConversation(checkout, id);
  const [hooked, calls] = files ? [readConversation(files), readCalls(files.journal)] : [null, []];
  const adapter = output.adapter ?? ADAPTERS.find((each) => sameAgent(each.agent, agent));
  const lines = readTranscript(
    hooked?.transcript ?? (adapter && findTranscript(adapter, output.conversation)),
  );
  const [kept, printed] = adapter
    ? [summarizeTranscript(adapter, lines, startedMs), summarizeTranscript(adapter, output.lines)]
    : [];

  const refused = kept?.refused.length ? kept.refused : output.refused;
  // Codex gives a call one id in its transcript, and another in its output.
  const isRefused = ({ id: own, edits }: Pick<ToolUse, "id" | "edits">): boolean =>
    refused.some((use) => (use.id ? use.id === own : edits && isDeepStrictEqual(use.edits, edits)));
  const uses = [kept?.uses, printed?.uses, refused].find((each) => each?.length) ?? [];
  const fromHook = listToolCalls(
    calls.map((call) => (isRefused(call) ? { ...call, decision: "deny" } : call)),
    true,
  );
  const fromTool = uses.map(
    (use): ToolCall => ({
      ...describeUse(use, root),
      state: isRefused(use) || refused.includes(use) ? "refused" : "allowed",
    }),
  );
  // A hook that only observes is not told of a call that the tool itself refused.
  const missed = refused.some((use) => !calls.some((call) => call.id === use.id));
  const shown = fromHook.length > 0 && !(missed && fromTool.length > fromHook.length) ? fromHook : fromTool;

  const model = output.report.model ?? hooked?.model ?? kept?.model ?? findModelFlag(adapter, command);
  const ending = chooseEnding(run, hooked?.failure ? { result: "failed", stopReason: hooked.failure } : {});
  const isUnexplained = !model || (ending.result === "failed" && !ending.stopReason);
  return {
    model,
    toolVersion: output.report.toolVersion,
    ended: {
      ...ending,
      durationMs,
      costUsd: findOwnCost({ command, checkout }, run, kept?.earlierCostUsd),
      conduct: toConduct(shown, hooked?.sentBack.ever ?? 0, kept?.tokens),
    },
    wasRefused:
      refused.some((use) => levelOf(use) !== READ) ||
      calls.some(({ decision, result }) => (decision === "deny" || decision === "ask") && !result),
    folders: distinct([
      ...calls.map((call) => call.root),
      ...lines.map(({ cwd }) => (typeof cwd === "string" ? cwd : null)),
    ]),
    warning:
      adapter && !output.adapter && isUnexplained
        ? `Give ${adapter.title} \`${adapter.jsonFlag}\`. Without it, the model may be unknown, and a provider's failure may count as the agent's.`
        : undefined,
  };
}

function chooseEnding(
  { output: { report }, exit }: AgentRun,
  hooked: AgentReport,
): Pick<AttemptInput, "result" | "stopReason"> {
  if (exit === "cancelled") return { result: exit, stopReason: "human_cancelled" };
  const { result = exit, stopReason } = report.result || exit === "completed" ? report : hooked;
  return { result, stopReason };
}

/** Claude Code reports what the whole conversation has cost. If what it had cost before is unknown, so is the run's share. */
function findOwnCost(
  { command, checkout }: Pick<Started, "command" | "checkout">,
  { output: { report, conversation } }: AgentRun,
  written: number | undefined,
): number | undefined {
  const total = report.costUsd;
  if (total === undefined) return undefined;
  const path =
    checkout && conversation && join(checkout.stateFolder, "conversations", `${hashed(conversation)}.cost`);
  const earlier = written ?? (path ? readState<number>(path) : null);
  if (path) writeState(path, total);
  if (earlier !== null) return earlier <= total ? Number((total - earlier).toFixed(9)) : total;
  // To a shell, -c means something else.
  const resumes = command.some(
    (word) => RESUMES.test(word) && (word.length > 2 || /claude/.test(command[0] ?? "")),
  );
  return resumes ? undefined : total;
}

function findTranscript(adapter: Adapter, conversation: string | undefined): string | undefined {
  if (!conversation || !/^[\w-]+$/.test(conversation)) return undefined;
  const [cwd, pattern] = adapter.locateTranscript(conversation, process.env, homedir());
  return globSync(pattern, { cwd, absolute: true, dot: true }).sort().at(-1);
}

/** A name without a version is an alias, which says nothing lasting. */
function findModelFlag(adapter: Adapter | undefined, command: string[]): string | undefined {
  const named = command.map((word, at) =>
    /^(?:-m|--model)$/.test(command[at - 1] ?? "") ? word : /^--model=(.+)/.exec(word)?.[1],
  );
  return adapter && named.find((word) => word && /\d/.test(word));
}
