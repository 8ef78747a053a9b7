import { expect, test } from "vitest";
import { EvidenceRecord } from "@/server/contract/records/record";
import { DAY, micros, SECOND } from "@/server/lib/time";
import { readHistory } from "./history";
import { markedAgent, OwnAgents } from "./markers";

const PERSON = "Sample <sample@example.com>";
const CLAUDE = "\n\nCo-Authored-By: Claude <noreply@anthropic.com>";
const NOW = micros("2026-01-05T10:00:00Z");
const trailer = (...people) => `Fix\n\n${people.map((person) => `co-authored-by: ${person}`).join("\r\n")}`;

test.each([
  [PERSON, trailer("Claude Opus 4.5 (1M context) <NoReply@Anthropic.com>"), "claude-code", "Opus 4.5"],
  [
    PERSON,
    trailer(PERSON, "Claude <noreply@anthropic.com>", "Claude Sonnet 4 <noreply@anthropic.com>"),
    "claude-code",
    "Sonnet 4",
  ],
  ["Claude Code <noreply@anthropic.com>", "Fix", "claude-code", null],
  ["claude[bot] <1+claude[bot]@users.noreply.github.com>", "Fix", "claude-code", null],
  [PERSON, "Fix\n\n🤖 Generated with [Claude Code](https://claude.com/claude-code)", "claude-code", null],
  [PERSON, "Fix\n\ngenerated with claude code", "claude-code", null],
  [PERSON, trailer("Copilot <1+Copilot@users.noreply.github.com>"), "copilot", null],
  [
    "copilot-swe-agent[bot] <1@users.noreply.github.com>",
    trailer("Claude <noreply@anthropic.com>"),
    "copilot",
    null,
  ],
  ["chatgpt-codex-connector[bot]", "Fix", "codex", null],
  [PERSON, "[Codex] Fix", "codex", null],
  [PERSON, "Fix\n\nGenerated with [OpenAI Codex](https://openai.com/codex)", "codex", null],
  ["Cursor Agent <cursoragent@cursor.com>", "Fix", "cursor", null],
  [PERSON, trailer("opencode <noreply@opencode.ai>"), "opencode", null],
  ["Sample (aider) <sample@example.com>", "Fix", "aider", null],
  [PERSON, trailer("Codex <noreply@openai.com>"), "codex", null],
  [PERSON, trailer("aider (gpt-5) <noreply@aider.dev>"), "aider", "gpt-5"],
  [PERSON, "Fix\n\nAssisted-by: Claude Code", "claude-code", null],
  [PERSON, "Fix\n\nAssisted-by: Claude:claude-opus-4.6 sparse", "claude-code", "claude-opus-4.6"],
  [PERSON, "Fix\n\nAssisted-by: Sample Model via Crush <crush@charm.land>", "crush", null],
  [PERSON, "Fix\n\nMade-with: Cursor", "cursor", null],
  [PERSON, trailer("GitHub Copilot <copilot@github.com>"), "copilot", null],
  [PERSON, trailer("Gemini 2.5 Pro <noreply@google.com>"), "gemini", null],
  [PERSON, trailer("Amp <amp@ampcode.com>"), "amp", null],
  [PERSON, trailer("openhands <openhands@all-hands.dev>"), "openhands", null],
  [PERSON, trailer("Devin AI <1+devin-ai-integration[bot]@users.noreply.github.com>"), "devin", null],
  ["google-labs-jules[bot]", "Fix", "jules", null],
  [PERSON, trailer("Codex <noreply@openai.com>", "Claude <noreply@anthropic.com>"), "claude-code", null],
  [PERSON, trailer("Warp <agent@warp.dev>"), "terminal", null],
])("%s with %j is %s", (author, message, agent, model) => {
  expect(markedAgent({ author, message }, OwnAgents.parse({ terminal: ["@warp\\.dev"] }))).toEqual({
    agent,
    model,
  });
});

test.each([
  [PERSON, "Document how Copilot and Claude Code are set up"],
  [PERSON, 'Drop the "Generated with Claude Code" footer'],
  [PERSON, "Fix\n\n[codex] is a prefix that we read"],
  ["Claude Sample <claude@example.com>", "Fix"],
  [PERSON, trailer("Claude <claude@example.com>", "Claude Sample <1+claude@users.noreply.github.com>")],
  [PERSON, trailer("Devin <devin@example.com>", "Kiro <kiro@example.com>", "Sample <sample@openai.com>")],
  [
    PERSON,
    "Fix\n\nAssisted-by: Claude\nAssisted-by: Claude Sample\nAssisted-by: Amparo\nAssisted-by: Cline Sample",
  ],
  ["goose", "Fix"],
  [PERSON, trailer("Copilot <175728472+Copilot@users.noreply.github.com>")],
  [PERSON, trailer("Copilot <copilot-pull-request-reviewer@github.com>")],
  [PERSON, trailer("Copilot Autofix powered by AI <1+Copilot@users.noreply.github.com>")],
  [PERSON, trailer("gemini-code-assist[bot] <1+gemini-code-assist[bot]@users.noreply.github.com>")],
  ["dependabot[bot] <1@users.noreply.github.com>", `Bump${CLAUDE}`],
])("%s with %j is no agent", (author, message) => {
  expect(markedAgent({ author, message })).toBeNull();
});

const hash = (index) => `${index}`.repeat(40);

function read(messages, { owners = {}, time = (index) => NOW - DAY + index * SECOND } = {}) {
  const commits = messages.map((message, index) => ({
    hash: hash(index),
    author: PERSON,
    message,
    time: time(index),
  }));
  const context = {
    project: "shop",
    resource: "api",
    agents: {},
    owners: new Map(Object.entries(owners)),
    now: NOW,
  };
  const { records, notes } = readHistory(commits, context);
  return { records: records.map((record) => EvidenceRecord.parse(record)), notes };
}

const verdicts = (...args) =>
  read(...args).records.flatMap(({ verdict, attempt }) =>
    verdict ? `${attempt.slice(0, 5)} ${verdict}` : [],
  );

test("a marked commit is one completed attempt, accepted by its merge", () => {
  expect(read(["Start", `Add a cart (#7)${CLAUDE}${CLAUDE}`]).records).toMatchObject([
    { type: "attempt", result: "completed", commit: hash(1), mergedOnly: true, title: "Add a cart (#7)" },
    { type: "judgement", verdict: "accepted", attempt: `git:${hash(1)}` },
  ]);
});

test.each([
  `Undo\n\nThis reverts commit ${hash(0)}.`,
  `Undo\n\nthis reverts commit ${hash(0).slice(0, 8)}`,
  `Revert "Add a cart (#7)" (#8)\n\nThis reverts commit ${hash(9)}.`,
  "Merge pull request #8 from acme/revert-7-cart",
])("%j rolls the attempt back", (revert) => {
  expect(verdicts([`Add a cart (#7)${CLAUDE}`, revert])).toEqual(["git:0 accepted", "git:0 rolled_back"]);
});

test("a squash that quotes a revert from its own branch rolls nothing back", () => {
  const squash = `Add tax (#8)\n\n* Revert "Try (#7)"\n\nThis reverts commit ${hash(9)}.`;
  expect(verdicts([`Add a cart (#7)${CLAUDE}`, squash])).toEqual(["git:0 accepted"]);
});

test("a revert of a revert relands, in order even within one second", () => {
  const line = [`Add (#7)${CLAUDE}`, 'Revert "Add (#7)" (#8)', 'Revert "Revert "Add (#7)" (#8)" (#9)'];
  const judged = read(line, { time: () => NOW }).records.slice(1);
  expect(judged.map(({ verdict, occurredAt }) => [verdict, micros(occurredAt) - NOW])).toEqual([
    ["accepted", 0],
    ["rolled_back", 1],
    ["relanded", 2],
  ]);
});

test("a commit that is already an attempt's makes no second one, and its revert goes there", () => {
  const line = [`Add${CLAUDE}`, `This reverts commit ${hash(0)}`];
  expect(read(line, { owners: { [hash(0)]: { attempt: "run-1", agent: "coder" } } }).records).toMatchObject([
    { agent: "coder", attempt: "run-1", verdict: "rolled_back" },
  ]);
});

test("a commit from the future is skipped, with a note", () => {
  expect(read([`Add${CLAUDE}`], { time: () => NOW + 2 * DAY })).toEqual({
    records: [],
    notes: [expect.stringContaining("future")],
  });
});
