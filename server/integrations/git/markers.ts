import * as z from "zod";
import { listOf, Name } from "@/server/contract/fields";

const Pattern = Name.transform((source, context) => {
  try {
    return new RegExp(source, "im");
  } catch {
    context.addIssue("must be a regular expression");
    return z.NEVER;
  }
});

/** A project's own agents, each with the patterns that find it in an author or a message. */
export const OwnAgents = z.record(Name, listOf(Pattern));
export type OwnAgents = z.output<typeof OwnAgents>;

/** A commit or a pull request. An author reads `Name <address>`, or is a login. */
export type Authored = { author: string; message: string };
export type Marked = { agent: string; model: string | null };

const MARKERS: { agent: string; person: RegExp; message?: RegExp }[] = [
  {
    agent: "claude-code",
    person: /<noreply@anthropic\.com>|^claude\[bot\]/i,
    message: /^[^\w\n>]{0,8}Generated with \[?Claude Code\b/im,
  },
  { agent: "copilot", person: /^(?:copilot|copilot-swe-agent\[bot\]) ?(?:<|$)/i },
  {
    agent: "codex",
    person: /^chatgpt-codex-connector\[bot\]/i,
    message: /(?<![\s\S])\[codex\]|^[^\w\n>]{0,8}Generated with .{0,40}\bCodex\b/im,
  },
  { agent: "cursor", person: /<cursoragent@cursor\.com>/i },
  { agent: "opencode", person: /<noreply@opencode\.ai>/i },
];

const DEPENDENCY_BOT = /^(?:dependabot|renovate|greenkeeper|snyk-bot|depfu)\b/i;
const CO_AUTHOR = /^[ \t]*co-authored-by:(.*)$/gim;

/** The author decides, then the co-authors in their order, then the message, then the project's patterns. */
export function markedAgent({ author, message }: Authored, own: OwnAgents = {}): Marked | null {
  // Their messages quote other projects' release notes, markers and all.
  if (DEPENDENCY_BOT.test(author)) return null;
  const people = [author, ...[...message.matchAll(CO_AUTHOR)].map(([, person = ""]) => person.trim())];
  const agent =
    people.flatMap((person) => MARKERS.filter((marker) => marker.person.test(person)))[0]?.agent ??
    MARKERS.find((marker) => marker.message?.test(message))?.agent ??
    Object.keys(own).find((name) => own[name]?.some((pattern) => pattern.test(`${author}\n${message}`)));
  if (!agent) return null;
  return { agent, model: agent === "claude-code" ? (people.map(claudeModel).find(Boolean) ?? null) : null };
}

function claudeModel(person: string): string | null {
  const [, name = ""] = /^claude (.{1,100})<noreply@anthropic\.com>/i.exec(person) ?? [];
  const model = name.replace(/\(\w+ context\)/i, "").trim();
  return model && model.toLowerCase() !== "code" ? model : null;
}
