import { join } from "node:path";
import { distinct } from "@/server/lib/collections";
import {
  type Adapter,
  addCounts,
  answerPermission,
  asFields,
  asList,
  asText,
  type Effect,
  type Fields,
  type Line,
} from "./adapter";
import { READ, WORK } from "./levels";
import { classifyOther } from "./tool-levels";

const READING_TOOLS = new Set([
  ...["view_image", "update_plan", "request_user_input", "web_search", "tool_search"],
  ...["list_mcp_resources", "read_mcp_resource", "spawn_agent", "wait_agent", "close_agent"],
]);
// Codex waits no longer when a turn is cut short.
const CLOSING_SECONDS = 3;

export const codex: Adapter = {
  key: "codex",
  title: "Codex",
  agent: "codex",
  moments: {
    SessionStart: "start",
    UserPromptSubmit: "prompt",
    PreToolUse: "call",
    PostToolUse: "result",
    Stop: "stop",
    SubagentStop: "subagent_stop",
    Interrupt: "interrupt",
    SessionEnd: "end",
  },
  classify,
  // It takes any other decision for a hook that failed, and runs the tool.
  honours: ["deny"],
  answer: answerPermission,
  settings: { own: ".codex/hooks.json", shared: ".codex/hooks.json" },
  handler: (command, seconds, moment, guards) => ({
    command: guards ? `${command} || exit 2` : command,
    timeout: moment === "end" || moment === "interrupt" ? CLOSING_SECONDS : seconds,
  }),
  advice: "Codex skips it without a word until you trust the project and approve it under /hooks.",
  signature: /noreply@openai\.com/i,
  jsonFlag: "--json",
  locateTranscript: (conversation, env, home) => [
    env.CODEX_HOME || join(home, ".codex"),
    `sessions/*/*/*/rollout-*-${conversation}.jsonl`,
  ],
  readLine,
};

function classify(tool: string, input: Fields): Effect {
  if (READING_TOOLS.has(tool)) return { level: READ };
  if (tool !== "apply_patch") return classifyOther(tool, input, tool === "Bash");
  // The patch comes as the command, and is no shell.
  const named = String(input.command).matchAll(/^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm);
  return { level: WORK, edits: distinct([...named].map(([, path]) => path?.trim())) };
}

function readLine({ type, payload, item }: Fields): Line | null {
  if (type === "item.completed") return readItem(asFields(item));
  const { model, response_id, usage, item: kept } = asFields(payload);
  const { status, changes } = asFields(kept);
  if (status === "declined" && changes)
    return { refused: [{ tool: "apply_patch", edits: Object.keys(asFields(changes)) }] };
  if (type === "turn_context") return { model: asText(model) };
  if (type !== "token_usage_record") return null;
  const used = asFields(usage);
  return {
    id: asText(response_id),
    model: asText(model),
    tokens: {
      input: addCounts(used.input_tokens),
      cached: addCounts(used.cached_input_tokens),
      output: addCounts(used.output_tokens),
    },
  };
}

function readItem({ type, command, changes, server, tool }: Fields): Line | null {
  if (type === "command_execution") {
    const script = asText(command)?.replace(/^\S*sh -l?c (['"]?)(.*)\1$/s, "$2");
    return { uses: [{ tool: "Bash", script }] };
  }
  if (type === "file_change")
    return {
      uses: [{ tool: "apply_patch", edits: distinct(asList(changes).map(({ path }) => asText(path))) }],
    };
  return type === "mcp_tool_call" ? { uses: [{ tool: `mcp__${server}__${tool}` }] } : null;
}
