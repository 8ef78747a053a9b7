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

export const AGENTS_FILE = ".evidence/agents.json";

/** A project's own agents, each with the patterns that find it in an author or a message. */
export const OwnAgents = z.record(Name, listOf(Pattern));
export type OwnAgents = z.output<typeof OwnAgents>;

/** A commit or a pull request. An author reads `Name <address>`, or is a login. */
export type Authored = { author: string; message: string };
export type Marked = { agent: string; model: string | null };

type Markers = {
  agent: string;
  /** In an author or a co-author. This and `message` outrank a project's own patterns, and the others yield to them. */
  person?: RegExp;
  message?: RegExp;
  /** An address or a bot's login, in an author or any trailer that gives credit. */
  account?: RegExp;
  /** Its name, as a credit without a person's address starts. A name that people have too must say more. */
  product?: RegExp;
};

const AGENTS: Markers[] = [
  {
    agent: "claude-code",
    person: /<noreply@anthropic\.com>|^claude\[bot\]/i,
    message: /^[^\w\n>]{0,8}Generated with \[?Claude Code\b/im,
    account: /<noreply@anthropic\.com>/i,
    product: /^claude(?:[ -](?:code|opus|sonnet|haiku)|(?=:))/i,
  },
  {
    agent: "copilot",
    person: /^(?:copilot|copilot-swe-agent\[bot\]) ?(?:<|$)/i,
    account: /<(?:copilot@github\.com|\d+\+copilot@users\.noreply\.github\.com)>/i,
    product: /^(?:github )?copilot/i,
  },
  {
    agent: "codex",
    person: /^chatgpt-codex-connector\[bot\]/i,
    message: /(?<![\s\S])\[codex\]|^[^\w\n>]{0,8}Generated with .{0,40}\bCodex\b/im,
    account: /<codex@openai\.com>|\bcodex\b.{0,40}<noreply@openai\.com>/i,
    product: /^(?:openai )?codex/i,
  },
  {
    agent: "cursor",
    person: /<cursoragent@cursor\.com>/i,
    account: /<cursoragent@cursor\.com>|^cursor\[bot\]/i,
    product: /^cursor/i,
  },
  {
    agent: "opencode",
    person: /<noreply@opencode\.ai>/i,
    account: /^opencode-agent\[bot\]/i,
    product: /^opencode/i,
  },
  { agent: "aider", account: /<(?:aider|noreply)@aider\.(?:chat|dev)>|\(aider\) </i, product: /^aider/i },
  { agent: "amazon-q", account: /\bamazon-q-developer\[bot\]/i, product: /^amazon q(?: developer)?/i },
  { agent: "amp", account: /<amp@ampcode\.com>/i, product: /^amp/i },
  { agent: "cline", account: /<(?:cline|noreply)@cline\.bot>/i, product: /^cline/i },
  { agent: "crush", account: /<crush@charm\.land>/i, product: /^crush/i },
  { agent: "devin", account: /\bdevin-ai-integration\[bot\]|<devin@cognition\.ai>/i, product: /^devin ai/i },
  { agent: "droid", account: /\bfactory-droid\[bot\]/i, product: /^(?:factory )?droid/i },
  {
    agent: "gemini",
    account: /^gemini-(?:cli|code-assist)\[bot\]|^gemini-cli <|<gemini(?:-cli|-code-assist)?@google\.com>/i,
    product: /^(?:google )?gemini(?: code assist)?/i,
  },
  { agent: "goose", product: /^goose/i },
  { agent: "jules", account: /\bgoogle-labs-jules\[bot\]/i, product: /^google jules/i },
  {
    agent: "junie",
    account: /<junie@jetbrains\.com>|^jetbrains-junie\[bot\]/i,
    product: /^jetbrains junie/i,
  },
  { agent: "kiro", account: /\+kiro-agent@users\.noreply\.github\.com>/i, product: /^kiro/i },
  { agent: "openhands", account: /<openhands@all-hands\.dev>/i, product: /^openhands/i },
  { agent: "qwen", account: /<qwen-coder@alibabacloud\.com>/i, product: /^qwen[ -]coder?/i },
  { agent: "replit", account: /<agent@replit\.com>/i, product: /^replit/i },
  { agent: "roo", account: /<roomote@roocode\.com>/i, product: /^roo code/i },
  { agent: "warp", account: /<agent@warp\.dev>/i, product: /^warp/i },
  { agent: "windsurf", product: /^windsurf(?: cascade)?/i },
];

const DEPENDENCY_BOT = /^(?:dependabot|renovate|greenkeeper|snyk-bot|depfu)\b/i;
const CO_AUTHOR = /^[ \t]*co-authored-by:(.*)$/gim;
const CREDIT = /^[ \t]*(?:co-authored-by|assisted-by|generated-by|made-with):(.*)$/gim;
// GitHub credits the reviewer whose suggestion a person accepts. These accounts only review.
const REVIEWER =
  /<175728472\+copilot@|\bcopilot-pull-request-reviewer\b|^copilot autofix\b|^gemini-code-assist\[bot\]/i;
const PERSONAL_ADDRESS = /<(?!no-?reply@)/i;
// A version, a model or an address may follow a product's name. A surname may not.
const AFTER_PRODUCT = /^(?:[ -](?:cli|agent))?(?:$|:|[ -]v?\d| ?[(<])/i;
// As in `aider (MODEL)`, and in the Linux kernel's `Assisted-by: AGENT:MODEL`.
const CREDITED_MODEL = /^aider \(([^()]{1,100})\)|^[\w -]{1,40}:([^\s<]{1,100})/i;

/** The author decides, then the co-authors in their order, the message, the project's patterns, and other credits. */
export function markedAgent({ author, message }: Authored, own: OwnAgents = {}): Marked | null {
  // Their messages quote other projects' release notes, markers and all.
  if (DEPENDENCY_BOT.test(author)) return null;
  const people = [author, ...readTrailers(message, CO_AUTHOR)];
  const agent =
    people.flatMap((person) => AGENTS.filter((marker) => marker.person?.test(person)))[0]?.agent ??
    AGENTS.find((marker) => marker.message?.test(message))?.agent ??
    Object.keys(own).find((name) => own[name]?.some((pattern) => pattern.test(`${author}\n${message}`)));
  if (!agent) return creditedAgent({ author, message });
  return { agent, model: agent === "claude-code" ? (people.map(claudeModel).find(Boolean) ?? null) : null };
}

function creditedAgent({ author, message }: Authored): Marked | null {
  // An author may be a person's bare login, so a product's name says nothing there.
  const authoring = AGENTS.find(({ account }) => account?.test(author));
  if (authoring) return { agent: authoring.agent, model: null };
  for (const credit of readTrailers(message, CREDIT)) {
    const found =
      AGENTS.find(({ account }) => account?.test(credit)) ??
      AGENTS.find((each) => namesProduct(credit, each));
    if (!found) continue;
    const [, inBrackets, afterColon] = CREDITED_MODEL.exec(credit) ?? [];
    return { agent: found.agent, model: inBrackets ?? afterColon ?? claudeModel(credit) };
  }
  return null;
}

function namesProduct(credit: string, { product }: Markers): boolean {
  const name = product?.exec(credit)?.[0];
  return (
    name !== undefined && AFTER_PRODUCT.test(credit.slice(name.length)) && !PERSONAL_ADDRESS.test(credit)
  );
}

function readTrailers(message: string, trailer: RegExp): string[] {
  return [...message.matchAll(trailer)]
    .map(([, value = ""]) => value.trim())
    .filter((credit) => !REVIEWER.test(credit));
}

function claudeModel(person: string): string | null {
  const [, name = ""] = /^claude (.{1,100})<noreply@anthropic\.com>/i.exec(person) ?? [];
  const model = name.replace(/\(\w+ context\)/i, "").trim();
  return model && model.toLowerCase() !== "code" ? model : null;
}

/** The names of its author and its co-authors, without agents and bots. */
export function listPeople({ author, message }: Authored): string[] {
  return [author, ...readTrailers(message, CO_AUTHOR)]
    .filter((person) => !/\[bot\]/i.test(person) && !markedAgent({ author: person, message: "" }))
    .map((person) => person.replace(/\s*<.*/, ""))
    .filter(Boolean);
}
