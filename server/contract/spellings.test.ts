import { expect, test } from "vitest";
import { nameAgent, nameModel, sameAgent } from "./spellings";

test.each([
  [
    "claude-opus-5-6",
    ["Opus 5.6", "Claude Opus 5.6 (1M context)", "claude-opus-5-6[1m]", "anthropic/claude-opus-5.6"],
  ],
  [
    "claude-sonnet-4-5-20250929",
    [
      "claude-sonnet-4-5-20250929",
      "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
      "claude-sonnet-4-5@20250929",
    ],
  ],
  ["claude-opus-4", ["Opus 4", "claude-opus-4-0"]],
  ["claude-fable-5", ["Fable 5"]],
  ["gpt-5-codex", ["GPT-5 Codex", "openai/gpt-5-codex"]],
  ["gemini-2.5-pro", ["Gemini 2.5 Pro", "models/gemini-2.5-pro"]],
])("%s is one model", (name, spellings) => {
  expect([name, ...spellings].map(nameModel)).toEqual([name, ...spellings].map(() => name));
});

test("a model that is unknown, has no version, or differs only by its date keeps its name", () => {
  const names = ["Our Model", "opus", "claude-3-5-sonnet-20240620", "claude-3-5-sonnet-20241022"];
  expect(names.map(nameModel)).toEqual(names);
});

test("a known agent has one name, and another keeps its own", () => {
  expect(["claude", "Claude Code", "gemini-cli", "Capper"].map(nameAgent)).toEqual([
    "claude-code",
    "claude-code",
    "gemini",
    "Capper",
  ]);
  expect([sameAgent("Capper", "capper"), sameAgent("claude", "codex"), sameAgent(null, null)]).toEqual([
    true,
    false,
    false,
  ]);
});
