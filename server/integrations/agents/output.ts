import * as z from "zod";
import type { AttemptResult, StopReason } from "@/server/contract/records/attempt";
import { sortBy } from "@/server/lib/collections";

/** What an agent's own JSON says of its run. Without a result, its exit code decides. */
export type AgentReport = {
  result?: AttemptResult;
  stopReason?: StopReason;
  model?: string;
  toolVersion?: string;
  costUsd?: number;
};

const Words = z.string().optional().catch(undefined);

// A script that wraps an agent may well print its numbers as text.
const Decimal = z
  .string()
  .trim()
  .regex(/^\d*\.?\d+$/)
  .transform(Number);
const Dollars = z.union([z.number(), Decimal]).pipe(z.number().min(0).max(1e6));

const Event = z.object({
  type: z.string(),
  subtype: Words,
  model: Words,
  claude_code_version: Words,
  is_error: z.boolean().optional().catch(undefined),
  stop_reason: Words,
  result: Words,
  total_cost_usd: Dollars.optional().catch(undefined),
  modelUsage: z
    .record(z.string(), z.object({ costUSD: Dollars.default(0), outputTokens: z.number().default(0) }))
    .optional()
    .catch(undefined),
  error: z.object({ message: Words }).optional().catch(undefined),
  message: Words,
});
type Event = z.output<typeof Event>;

const CLAUDE_ERRORS = new Map<string | undefined, StopReason>([
  ["error_max_turns", "retry_exhausted"],
  ["error_max_budget_usd", "policy_blocked"],
  ["error_max_structured_output_retries", "invalid_output"],
]);

const CLAUDE_STOPS = new Map<string | undefined, AgentReport>([
  ["refusal", { result: "refused", stopReason: "model_refusal" }],
  ["max_tokens", { result: "partial", stopReason: "output_limit" }],
  ["model_context_window_exceeded", { result: "partial", stopReason: "context_limit" }],
]);

/** Reads the output of `claude -p` or `codex exec`: one JSON value, or one on each line among other text. */
export function readAgentOutput(output: string): AgentReport {
  const whole = eventsIn(output);
  const events = whole.length > 0 ? whole : output.split(/[\r\n]+/).flatMap(eventsIn);
  return events.some(({ type }) => /^(?:thread|turn)\./.test(type))
    ? codexReport(events)
    : claudeReport(events);
}

function eventsIn(text: string): Event[] {
  const json = text.trim();
  if (!/^[[{]/.test(json)) return [];
  try {
    return [JSON.parse(json)].flat().flatMap((value) => Event.safeParse(value).data ?? []);
  } catch {
    return [];
  }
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

function claudeEnding({ subtype, is_error, stop_reason, result }: Event): AgentReport {
  if (subtype?.startsWith("error"))
    return { result: "failed", stopReason: CLAUDE_ERRORS.get(subtype) ?? "unknown" };
  return CLAUDE_STOPS.get(stop_reason) ?? (is_error ? apiError(result) : {});
}

function codexReport(events: Event[]): AgentReport {
  // An `error` that a completed turn follows was a retry.
  const end = events.findLast(({ type }) => ["turn.completed", "turn.failed", "error"].includes(type));
  return !end || end.type === "turn.completed" ? {} : apiError(end.error?.message ?? end.message);
}

/** A full context comes back as an API error too, but it is the agent that filled it. */
function apiError(message = ""): AgentReport {
  const full = /prompt is too long|context (?:window|length)/i.test(message);
  return { result: "failed", stopReason: full ? "context_limit" : "provider_transport_failure" };
}
