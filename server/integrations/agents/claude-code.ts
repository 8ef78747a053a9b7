import { join } from "node:path";
import type { StopReason } from "@/server/contract/records/attempt";
import { distinct } from "@/server/lib/collections";
import {
  type Adapter,
  addCounts,
  answerPermission,
  asFields,
  asList,
  asText,
  type Effect,
  explainApiError,
  type Fields,
  type Line,
  toUse,
} from "./adapter";
import { PUSH, READ, WORK } from "./levels";
import { classifyOther } from "./tool-levels";

// A subagent's own tool calls come through the hook one by one, and so does the shell in a skill's text.
const READING_TOOLS = new Set([
  ...["Read", "Glob", "Grep", "LS", "NotebookRead", "LSP", "WebFetch", "WebSearch", "ToolSearch"],
  ...["ListMcpResourcesTool", "ReadMcpResourceTool", "BashOutput", "TaskOutput", "ListAgents"],
  ...["Task", "Agent", "Skill", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "SubagentHandback"],
  ...["TodoWrite", "TodoRead", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate"],
]);
const EDITING_TOOLS = new Set(["Edit", "MultiEdit", "Write", "NotebookEdit"]);

export const claudeCode: Adapter = {
  key: "claude-code",
  title: "Claude Code",
  agent: "claude-code",
  moments: {
    SessionStart: "start",
    UserPromptSubmit: "prompt",
    PreToolUse: "call",
    PreSkillShellCommand: "call",
    PostToolUse: "result",
    PostToolUseFailure: "result",
    Stop: "stop",
    SubagentStop: "subagent_stop",
    Interrupt: "interrupt",
    StopFailure: "failure",
    SessionEnd: "end",
  },
  classify,
  honours: ["allow", "ask", "deny"],
  answer: answerPermission,
  settings: { own: ".claude/settings.local.json", shared: ".claude/settings.json" },
  handler: (command, timeout, _, guards) => ({ command, timeout, ...(guards && { onFailure: "block" }) }),
  signature: /noreply@anthropic\.com|Generated with.*Claude Code/i,
  jsonFlag: "--output-format json",
  locateTranscript: (conversation, env, home) => [
    env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
    `projects/*/${conversation}.jsonl`,
  ],
  readLine,
  readFailure,
};

function classify(tool: string, input: Fields): Effect {
  const path = asText(input.file_path ?? input.notebook_path);
  const target = path ?? asText(input.pattern ?? input.url ?? input.skill ?? input.subagent_type);
  // No hook sees what an agent does elsewhere, and its work comes back by a push.
  const isRemote =
    input.isolation === "remote" || (tool === "RemoteTrigger" && !/^(?:list|get)/.test(String(input.action)));
  if (isRemote) return { level: PUSH, target };
  if (READING_TOOLS.has(tool)) return { level: READ, target };
  if (EDITING_TOOLS.has(tool)) return { level: WORK, edits: distinct([path]) };
  return classifyOther(tool, input, tool === "Bash");
}

function readLine({ type, message, totalCostUSD, isSidechain, parent_tool_use_id }: Fields): Line | null {
  if (type === "cost-state" && typeof totalCostUSD === "number") return { costUsd: totalCostUSD };
  const { id, model, usage, content } = asFields(message);
  if (type !== "assistant" || model === "<synthetic>") return null;
  const used = asFields(usage);
  return {
    id: asText(id),
    model: isSidechain || parent_tool_use_id ? undefined : asText(model),
    tokens: {
      input: addCounts(used.input_tokens, used.cache_creation_input_tokens, used.cache_read_input_tokens),
      cached: addCounts(used.cache_read_input_tokens),
      output: addCounts(used.output_tokens),
    },
    uses: asList(content)
      .filter((block) => block.type === "tool_use")
      .map((block) => toUse(claudeCode, block.name, block.input, block.id)),
  };
}

function readFailure({ error, error_details, last_assistant_message }: Fields): StopReason {
  if (error === "max_output_tokens") return "output_limit";
  return explainApiError([error_details, last_assistant_message].join(" "));
}
