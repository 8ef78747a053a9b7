// One set-up comes in under many spellings: from a trailer, a hook, a command's name or a person's flag.

import type { Dimensions } from "./records/attempt";

/** By the name that the workbench uses, the others that it goes by. */
const AGENT_ALIASES: Record<string, string[]> = {
  "claude-code": ["claude", "claudecode", "claude-cli"],
  codex: ["codex-cli", "openai-codex"],
  gemini: ["gemini-cli", "google-gemini"],
  copilot: ["github-copilot", "copilot-cli", "copilot-swe-agent"],
  cursor: ["cursor-agent", "cursoragent"],
  aider: ["aider-chat"],
  opencode: ["open-code"],
  qwen: ["qwen-code"],
};

const AGENT_NAMES = new Map(
  Object.entries(AGENT_ALIASES).flatMap(([name, aliases]) =>
    [name, ...aliases].map((alias) => [alias, name]),
  ),
);

// A provider's prefix, and the size of the context, which is a setting and no other model.
const MODEL_TRIMMINGS =
  /^(?:(?:\w+\.)?anthropic[./]|openai\/|google\/|models\/)|\[\d+[km]\]$|-?\(\d+[km]-context\)$/g;
// A date stays, since programs find a cohort by the dated id that they sent.
const CLAUDE =
  /^(?:claude-)?(opus|sonnet|haiku|fable|mythos)-([4-9]|\d\d)(?:[.-](\d\d?))?(?:[-@](\d{8}))?(?:-v\d:\d)?$/;
const KNOWN_FAMILY = /^(?:claude|gpt|gemini)-/;

/** An agent that the workbench does not know keeps its spelling. */
export function nameAgent(spelled: string): string {
  return AGENT_NAMES.get(hyphenate(spelled)) ?? spelled;
}

export function nameModel(spelled: string): string {
  const plain = hyphenate(spelled).replace(MODEL_TRIMMINGS, "");
  const [, family, major, minor, date] = CLAUDE.exec(plain) ?? [];
  if (family) return ["claude", family, major, minor !== "0" && minor, date].filter(Boolean).join("-");
  return KNOWN_FAMILY.test(plain) ? plain : spelled;
}

export function withUsualNames(dimensions: Dimensions): Dimensions {
  const { agent, model } = dimensions;
  return { ...dimensions, agent: nameAgent(agent), model: model && nameModel(model) };
}

/** What all spellings of one agent have in common. Revokes, caps, tokens and budgets go by it. */
export function agentKey(spelled: string): string {
  return nameAgent(spelled).toLowerCase();
}

export function sameAgent(a: string | null | undefined, b: string | null | undefined): boolean {
  return Boolean(a && b && agentKey(a) === agentKey(b));
}

function hyphenate(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, "-");
}
