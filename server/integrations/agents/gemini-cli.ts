import { join } from "node:path";
import { distinct } from "@/server/lib/collections";
import {
  type Adapter,
  addCounts,
  asFields,
  asList,
  asText,
  type Effect,
  type Fields,
  type Line,
  type ToolUse,
  toUse,
} from "./adapter";
import { READ, WORK } from "./levels";
import { classifyOther } from "./tool-levels";

const READING_TOOLS = new Set([
  ...[
    "read_file",
    "read_many_files",
    "list_directory",
    "glob",
    "grep_search",
    "web_fetch",
    "google_web_search",
  ],
  ...["write_todos", "update_topic", "enter_plan_mode", "exit_plan_mode", "ask_user", "activate_skill"],
  ...["list_background_processes", "read_background_output"],
]);

// Without a terminal, a tool that would need approval is not offered at all.
const WITHHELD = /^Tool "(?:write_file|replace|run_shell_command)" not found/;

export const geminiCli: Adapter = {
  key: "gemini-cli",
  title: "Gemini CLI",
  agent: "gemini",
  moments: {
    SessionStart: "start",
    BeforeAgent: "prompt",
    BeforeTool: "call",
    AfterTool: "result",
    AfterAgent: "stop",
    SessionEnd: "end",
  },
  classify,
  // Without a terminal it waits for ever on `ask`, and no event says whether there is one.
  honours: ["deny"],
  answer: (_, decision, reason) => ({ decision, reason }),
  settings: { own: ".gemini/settings.json", shared: ".gemini/settings.json" },
  // Any exit code but 1 blocks, such as that of a command which was not found.
  handler: (command, seconds, _, guards) => ({
    command: `${command} || exit ${guards ? 2 : 1}`,
    timeout: seconds * 1000,
  }),
  advice: "Gemini CLI runs it only in a folder that you have trusted.",
  jsonFlag: "--output-format json",
  locateTranscript: (conversation, env, home) => [
    join(env.GEMINI_CLI_HOME || home, ".gemini"),
    `tmp/*/chats/session-*-${conversation.slice(0, 8)}.jsonl`,
  ],
  readLine,
};

function classify(tool: string, input: Fields): Effect {
  const path = asText(input.file_path);
  if (READING_TOOLS.has(tool))
    return { level: READ, target: path ?? asText(input.pattern ?? input.dir_path) };
  if (tool === "write_file" || tool === "replace") return { level: WORK, edits: distinct([path]) };
  return classifyOther(tool, input, tool === "run_shell_command");
}

function readLine({ type, id, model, tokens, toolCalls }: Fields): Line | null {
  if (type !== "gemini") return null;
  const used = asFields(tokens);
  const calls = asList(toolCalls);
  const asUse = (call: Fields): ToolUse => toUse(geminiCli, call.name, call.args, call.id);
  return {
    id: asText(id),
    model: asText(model),
    tokens: {
      input: addCounts(used.input, used.tool),
      cached: addCounts(used.cached),
      output: addCounts(used.output, used.thoughts),
    },
    uses: calls.map(asUse),
    refused: calls.filter(({ resultDisplay }) => WITHHELD.test(String(resultDisplay))).map(asUse),
  };
}
