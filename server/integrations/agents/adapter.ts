// What the workbench needs to know of one agent's tool. The hook loads this before every tool call, so no schema reads it.

import type { StopReason, Tokens } from "@/server/contract/records/attempt";

export type Fields = Record<string, unknown>;

/** The points of a conversation that the hook knows, whatever a tool calls them. */
export type Moment =
  "start" | "prompt" | "call" | "result" | "stop" | "subagent_stop" | "interrupt" | "failure" | "end";

/** What a tool call does. Without a level, its script decides, and without a script it is work. */
export type Effect = { level?: number; script?: string; edits?: string[]; target?: string };
export type ToolUse = Effect & { tool: string; id?: string };

export type Decision = "allow" | "ask" | "deny";

/** One line of a transcript or of a stream of events. Lines with one id tell of one reply. */
export type Line = {
  id?: string;
  model?: string;
  tokens?: Tokens;
  uses?: ToolUse[];
  /** The calls that the tool itself would not make. */
  refused?: ToolUse[];
  /** Of the whole conversation so far. */
  costUsd?: number;
};

export type Adapter = {
  /** The word after `ewb hook`. */
  key: string;
  title: string;
  agent: string;
  /** By the tool's own name for an event. */
  moments: Record<string, Moment>;
  classify(tool: string, input: Fields): Effect;
  /** The decisions that the tool carries out as they are meant. */
  honours: Decision[];
  answer(event: string, decision: Decision, reason: string): Fields;
  /** From the repository's root. */
  settings: { own: string; shared: string };
  /** An entry of the settings. One that `guards` must refuse the call if the hook cannot start. */
  handler(command: string, seconds: number, moment: Moment, guards: boolean): Fields;
  /** What the person has to do after installing. */
  advice?: string;
  /** What it writes in the message of its commits. */
  signature?: RegExp;
  /** The flag with which a headless run says how it ended. */
  jsonFlag: string;
  /** A folder, and a glob in it. */
  locateTranscript(conversation: string, env: NodeJS.ProcessEnv, home: string): [string, string];
  readLine(line: Fields): Line | null;
  readFailure?(event: Fields): StopReason;
};

export type HookEvent = {
  name: string;
  moment: Moment | undefined;
  conversation: string;
  cwd?: string;
  transcript?: string;
  /** The conversation's own, and never a subagent's. */
  model?: string;
  prompt?: string;
  use?: ToolUse;
  isPlanning: boolean;
  isSubagent: boolean;
  /** Subagents go on working in the background. */
  hasSubagents: boolean;
  failure?: StopReason;
};

/** Null for what is no event. All three tools name the fields alike. */
export function readEvent(adapter: Adapter, input: string): HookEvent | null {
  const event = parseFields(input);
  const name = asText(event.hook_event_name);
  if (!name) return null;
  const moment = Object.hasOwn(adapter.moments, name) ? adapter.moments[name] : undefined;
  const isSubagent = event.agent_id !== undefined;
  const isCall = moment === "call" || moment === "result";
  return {
    name,
    // Claude Code's own chores, such as suggesting a prompt, are subagents without a type.
    moment: moment === "subagent_stop" && event.agent_type === "" ? undefined : moment,
    conversation: String(event.session_id ?? "unknown"),
    cwd: asText(event.cwd),
    transcript: asText(event.transcript_path),
    model: isSubagent ? undefined : asText(event.model),
    prompt: asText(event.prompt),
    use: isCall ? toUse(adapter, event.tool_name, event.tool_input, event.tool_use_id) : undefined,
    isPlanning: event.permission_mode === "plan",
    isSubagent,
    hasSubagents: asList(event.background_tasks).some(
      ({ id, type }) =>
        (type === "subagent" || type === "workflow") && (!isSubagent || id !== event.agent_id),
    ),
    failure: moment === "failure" ? adapter.readFailure?.(event) : undefined,
  };
}

export function toUse({ classify }: Adapter, tool: unknown, input: unknown, id: unknown): ToolUse {
  const name = asText(tool) ?? "unknown";
  return { tool: name, id: asText(id), ...classify(name, asFields(input)) };
}

/** How Claude Code and Codex are told of a decision. */
export function answerPermission(hookEventName: string, decision: Decision, reason: string): Fields {
  return {
    hookSpecificOutput: { hookEventName, permissionDecision: decision, permissionDecisionReason: reason },
  };
}

/** A full context comes back as an API error too, but it is the agent that filled it. */
export function explainApiError(message = ""): StopReason {
  if (/prompt is too long|context (?:window|length)|token count.* exceeds/i.test(message))
    return "context_limit";
  if (/tool call could not be parsed|malformed function call/i.test(message)) return "invalid_output";
  return "provider_transport_failure";
}

/** Empty for anything but a JSON object. */
export function parseFields(text: string): Fields {
  try {
    return asFields(JSON.parse(text.trim()));
  } catch {
    return {};
  }
}

export function asFields(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

export function asList(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(asFields) : [];
}

export function asText(value: unknown): string | undefined {
  return typeof value === "string" && value ? value : undefined;
}

/** The sum of those that are counts. */
export function addCounts(...values: unknown[]): number {
  return values.reduce<number>(
    (sum, value) => sum + (Number.isInteger(value) ? Math.max(0, Number(value)) : 0),
    0,
  );
}
