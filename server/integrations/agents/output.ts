import * as z from "zod";
import type { AttemptResult, StopReason } from "@/server/contract/records/attempt";
import { sortBy } from "@/server/lib/collections";
import { type Adapter, asFields, explainApiError, type Fields, type ToolUse, toUse } from "./adapter";
import { claudeCode } from "./claude-code";
import { codex } from "./codex";
import { geminiCli } from "./gemini-cli";

/** What an agent's own output says of its run. Without a result, its exit code decides. */
export type AgentReport = {
  result?: AttemptResult;
  stopReason?: StopReason;
  model?: string;
  toolVersion?: string;
  /** Of the whole conversation, if the run resumed one. */
  costUsd?: number;
};

/** With what leads to the rest: whose JSON it was, its conversation, and the calls that the tool itself refused. */
export type AgentOutput = {
  report: AgentReport;
  adapter?: Adapter;
  conversation?: string;
  lines: Fields[];
  refused: ToolUse[];
};

const Words = z.string().optional().catch(undefined);

// A script that wraps an agent may well print its numbers as text.
const Decimal = z
  .string()
  .trim()
  .regex(/^\d*\.?\d+$/)
  .transform(Number);
const Dollars = z.union([z.number(), Decimal]).pipe(z.number().min(0).max(1e6));
const Spent = z.object({
  total_tokens: z.number().default(0),
  tokens: z.object({ total: z.number() }).optional(),
});

const Event = z.object({
  type: Words,
  subtype: Words,
  model: Words,
  session_id: Words,
  thread_id: Words,
  claude_code_version: Words,
  is_error: z.boolean().optional().catch(undefined),
  stop_reason: Words,
  terminal_reason: Words,
  result: Words,
  status: Words,
  total_cost_usd: Dollars.optional().catch(undefined),
  modelUsage: z
    .record(z.string(), z.object({ costUSD: Dollars.default(0), outputTokens: z.number().default(0) }))
    .optional()
    .catch(undefined),
  permission_denials: z.array(z.record(z.string(), z.unknown())).catch([]),
  stats: z
    .object({ models: z.record(z.string(), Spent) })
    .optional()
    .catch(undefined),
  error: z
    .object({ type: Words, message: Words, code: z.number().optional().catch(undefined) })
    .optional()
    .catch(undefined),
  message: Words,
});
type Event = z.output<typeof Event>;

/** By a result's `subtype` or its `terminal_reason`. */
const CLAUDE_ERRORS = new Map<string | undefined, StopReason>([
  ["error_max_turns", "retry_exhausted"],
  ["error_max_budget_usd", "policy_blocked"],
  ["error_max_structured_output_retries", "invalid_output"],
  ["malformed_tool_use_exhausted", "invalid_output"],
  ["prompt_too_long", "context_limit"],
  ["blocking_limit", "context_limit"],
  ["rapid_refill_breaker", "context_limit"],
]);

const CLAUDE_STOPS = new Map<string | undefined, AgentReport>([
  ["refusal", { result: "refused", stopReason: "model_refusal" }],
  ["max_tokens", { result: "partial", stopReason: "output_limit" }],
  ["model_context_window_exceeded", { result: "partial", stopReason: "context_limit" }],
]);

const GEMINI_NOT_SIGNED_IN = 41;
const GEMINI_TURN_LIMIT = 53;

/** The last line that each of the three prints without its JSON flag, when the provider fails or refuses the sign-in. */
const PROVIDER_FAILURES = [
  /^(?:Failed to authenticate|API Error\b|Not logged in\b|Prompt is too long)|Please run \/login$/,
  /^ERROR: (?:unexpected status \d{3}|exceeded retry limit|stream disconnected|.*(?:usage limit|sign in again))/,
  /^An unexpected critical error occurred:.*\(Status: \d{3}\)$/,
];
/** Where no transcript is found, this is all that Codex and Gemini CLI tell of an edit that they refused. */
const REFUSED_EDIT = /\bpatch rejected\b|^Error executing tool (?:write_file|replace): Tool .* not found/m;

/**
 * Reads what `claude -p`, `codex exec` or `gemini -p` printed: one JSON value, or one on each line among other text.
 * Plain words are read only from a run that `hasFailed`, since otherwise they are the model's.
 */
export function readAgentOutput(stdout: string, stderr = "", hasFailed = false): AgentOutput {
  const whole = valuesIn(stdout);
  const printed = whole.length > 0 ? whole : stdout.split(/[\r\n]+/).flatMap(valuesIn);
  // Gemini CLI ends stderr with its error.
  const lines =
    printed.length > 0 || !hasFailed ? printed : valuesIn(stderr.slice(stderr.lastIndexOf("\n{") + 1));
  const events = lines.map((line) => Event.parse(line));
  const refused = REFUSED_EDIT.test(stderr) ? [{ tool: "edit", edits: [] }] : [];
  const conversation = events.map(({ session_id, thread_id }) => thread_id ?? session_id).find(Boolean);
  const found = { lines, conversation, refused };

  if (events.some(({ type = "" }) => /^(?:thread|turn)\./.test(type)))
    return { ...found, adapter: codex, report: codexReport(events) };
  if (
    events.some(
      ({ type, stats, session_id, error }) => stats || type === "init" || (!type && session_id && error),
    )
  )
    return { ...found, adapter: geminiCli, report: geminiReport(events) };
  if (events.some(({ type }) => type === "result" || type === "system")) {
    const denials = events.flatMap(({ permission_denials }) => permission_denials);
    return {
      ...found,
      adapter: claudeCode,
      report: claudeReport(events),
      refused: denials.map((each) => toUse(claudeCode, each.tool_name, each.tool_input, each.tool_use_id)),
    };
  }
  const [, model, thread] =
    /^OpenAI Codex .*\n(?:.*\n){0,4}model: (.+)\n(?:.*\n){0,12}session id: (.+)$/m.exec(stderr) ?? [];
  return {
    ...found,
    conversation: thread,
    report: { model, ...(hasFailed && readLastWords([stdout, stderr])) },
  };
}

function valuesIn(text: string): Fields[] {
  const json = text.trim();
  if (!/^[[{]/.test(json)) return [];
  try {
    return [JSON.parse(json)].flat().map((value) => ({ ...asFields(value) }));
  } catch {
    return [];
  }
}

function readLastWords(outputs: string[]): AgentReport {
  const said = outputs
    .map((output) => output.trimEnd().split(/\r?\n/).at(-1) ?? "")
    .find((line) => PROVIDER_FAILURES.some((pattern) => pattern.test(line)));
  return said ? failedBy(explainApiError(said)) : {};
}

function claudeReport(events: Event[]): AgentReport {
  const start = events.find(({ type, subtype }) => type === "system" && subtype === "init");
  const end = events.findLast(({ type }) => type === "result");
  // Small models do chores beside the one that does the work.
  const [costliest] = sortBy(Object.entries(end?.modelUsage ?? {}), ([, use]) => [
    -use.costUSD,
    -use.outputTokens,
  ]);
  return {
    model: start?.model ?? costliest?.[0],
    toolVersion: start?.claude_code_version,
    costUsd: end?.total_cost_usd,
    ...(end && claudeEnding(end)),
  };
}

function claudeEnding({ subtype, terminal_reason, is_error, stop_reason, result }: Event): AgentReport {
  const known = CLAUDE_ERRORS.get(subtype) ?? CLAUDE_ERRORS.get(terminal_reason);
  if (known || subtype?.startsWith("error")) return failedBy(known ?? "unknown");
  return CLAUDE_STOPS.get(stop_reason) ?? (is_error ? failedBy(explainApiError(result)) : {});
}

function codexReport(events: Event[]): AgentReport {
  // An `error` that a completed turn follows was a retry.
  const end = events.findLast(({ type = "" }) => ["turn.completed", "turn.failed", "error"].includes(type));
  return !end || end.type === "turn.completed"
    ? {}
    : failedBy(explainApiError(end.error?.message ?? end.message));
}

function geminiReport(events: Event[]): AgentReport {
  const end = events.findLast(({ type = "result" }) => type === "result");
  const [busiest] = sortBy(Object.entries(end?.stats?.models ?? {}), ([, spent]) => [
    -(spent.tokens?.total ?? spent.total_tokens),
  ]);
  // Left to choose, it starts with a model that is called `auto`.
  const model = busiest?.[0] ?? events.find(({ type }) => type === "init")?.model?.replace(/^auto\b.*/, "");
  const hasFailed = end?.error || end?.status === "error";
  return { model: model || undefined, ...(hasFailed && failedBy(explainGeminiError(end.error))) };
}

function explainGeminiError({ type, code = 0, message = "" }: Event["error"] = {}): StopReason {
  if (type === "INVALID_STREAM") return "invalid_output";
  if (code === GEMINI_TURN_LIMIT || type === "FatalTurnLimitedError") return "retry_exhausted";
  const isProvider = code >= 400 || code === GEMINI_NOT_SIGNED_IN || /API Error|fetch failed/.test(message);
  return isProvider ? explainApiError(message) : "unknown";
}

function failedBy(stopReason: StopReason): AgentReport {
  return { result: "failed", stopReason };
}
