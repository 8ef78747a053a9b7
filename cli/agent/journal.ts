// A conversation's tool calls. Hooks run side by side, so each only appends a line.

import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Conduct, Tokens, ToolCall } from "@/server/contract/records/attempt";
import { type Decision, parseFields, type ToolUse } from "@/server/integrations/agents/adapter";
import { mask } from "@/server/lib/mask";
import { orNull } from "./state";

/** One call, from the hook before it, the hook after it, or both. */
export type Call = {
  id: string;
  atMs: number;
  tool: string;
  target?: string;
  root: string;
  /** The files that an editing tool named, by their absolute paths. */
  edits?: string[];
  /** It may change anything, as a command may. */
  runs?: boolean;
  decision?: Decision;
  /** Once it has run: when that was, and how often HEAD had moved by then. */
  result?: { atMs: number; moves: number | null };
};

const NAME_LENGTH = 120;
// Enough for any secret that begins within the part that is kept.
const MASKED_LENGTH = 2_000;
const CALLS_KEPT = 500;

export function noteCall(path: string, call: Call): void {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, `${JSON.stringify(call)}\n`);
}

/** In order. A tool that gives its calls no id has the same one for a call that it repeats. */
export function readCalls(path: string): Call[] {
  const lines = orNull(() => readFileSync(path, "utf8"))?.split("\n") ?? [];
  const calls: Call[] = [];
  const running = new Map<string, Call>();
  for (const call of lines.map((line) => parseFields(line) as Call).filter(({ id }) => id)) {
    const begun = call.result && running.get(call.id);
    if (begun) begun.result = call.result;
    else calls.push(call);
    if (call.result) running.delete(call.id);
    else running.set(call.id, call);
  }
  return calls;
}

/** Short and masked, with paths from the root. Of a script only the first line, since the rest may be a file's text. */
export function describeUse(
  { tool, edits, script, target }: ToolUse,
  root: string,
): Pick<Call, "tool" | "target"> {
  const whole = edits?.join(", ") || script || target?.replace(/(?<=^https?:[^?#]*)[?#].*/s, "") || "";
  const [first = "", ...rest] = whole.trim().slice(0, MASKED_LENGTH).split(/\r?\n/);
  const shown = mask(first.replaceAll(`${root}/`, ""));
  return { tool: shorten(tool), target: shorten(rest.length > 0 ? `${shown} …` : shown) || undefined };
}

function judgeCall({ decision, result }: Call, seesResults: boolean): ToolCall["state"] {
  if (result) return "allowed";
  if (decision === "deny" || (decision === "ask" && seesResults)) return "refused";
  return seesResults || decision === "ask" ? "unconfirmed" : "allowed";
}

/** Of very many calls, the first and the last say most. */
export function toConduct(calls: ToolCall[], sentBack: number, tokens: Tokens | undefined): Conduct {
  const callsLeftOut = Math.max(0, calls.length - CALLS_KEPT);
  return { calls: calls.toSpliced(CALLS_KEPT / 2, callsLeftOut), callsLeftOut, sentBack, tokens };
}

/** For `seesResults`: an older installation of the hook is told of no result. */
export function listToolCalls(calls: Call[], seesResults: boolean): ToolCall[] {
  return calls.map((call) => ({ tool: call.tool, target: call.target, state: judgeCall(call, seesResults) }));
}

function shorten(text: string): string {
  const characters = [...text.replace(/[\0\p{Surrogate}]/gu, "\uFFFD")];
  return characters.length > NAME_LENGTH
    ? `${characters.slice(0, NAME_LENGTH).join("")}…`
    : characters.join("");
}
