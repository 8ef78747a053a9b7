import { expect, test } from "vitest";
import { readAgentOutput } from "./output";

const read = (...output) => readAgentOutput(...output).report;
const lines = (...events) => events.map((event) => JSON.stringify(event)).join("\r\n");
const result = (fields = {}) => ({ type: "result", subtype: "success", is_error: false, ...fields });

test("the model that cost most is the model, in one JSON value however it is laid out", () => {
  const end = result({
    total_cost_usd: 0.41,
    modelUsage: { small: { costUSD: 0.01 }, large: { costUSD: 0.4 } },
  });
  for (const output of [
    lines(end),
    JSON.stringify(end, null, 2),
    JSON.stringify([end]),
    `Warning\n${lines(end)}\n`,
    `Working…\r${lines(end)}\r`,
  ]) {
    expect(read(output)).toEqual({ model: "large", costUsd: 0.41 });
  }
});

test("a stream gives its model and version, and its last result", () => {
  const start = { type: "system", subtype: "init", model: "large", claude_code_version: "2.1.3" };
  const stream = lines(start, result({ total_cost_usd: 1 }), result({ total_cost_usd: 2 }), {
    type: "system",
  });
  expect(read(stream)).toEqual({ model: "large", toolVersion: "2.1.3", costUsd: 2 });
});

test.each([
  [
    [result({ is_error: true, api_error_status: 529, result: "Overloaded" })],
    "failed",
    "provider_transport_failure",
  ],
  [[result({ is_error: true, result: "Prompt is too long" })], "failed", "context_limit"],
  [[result({ subtype: "error_max_turns", is_error: true })], "failed", "retry_exhausted"],
  [[result({ subtype: "error_during_execution" })], "failed", "unknown"],
  [[result({ is_error: true, terminal_reason: "malformed_tool_use_exhausted" })], "failed", "invalid_output"],
  [[{ stats: { models: {} }, error: { type: "INVALID_STREAM" } }], "failed", "invalid_output"],
  [[{ session_id: "a", error: { code: 53 } }], "failed", "retry_exhausted"],
  [[{ session_id: "a", error: { code: 1, message: "No such file" } }], "failed", "unknown"],
  [
    [{ type: "init" }, { type: "result", status: "error", error: { message: "[API Error: 429]" } }],
    "failed",
    "provider_transport_failure",
  ],
  [[result({ stop_reason: "refusal", is_error: true })], "refused", "model_refusal"],
  [[result({ stop_reason: "max_tokens" })], "partial", "output_limit"],
  [
    [{ type: "turn.started" }, { type: "turn.failed", error: { message: "503" } }],
    "failed",
    "provider_transport_failure",
  ],
  [
    [{ type: "turn.started" }, { type: "error", message: "Reconnecting" }, { type: "turn.completed" }],
    undefined,
    undefined,
  ],
])("%j is %s, %s", (events, outcome, stopReason) => {
  expect(read(lines(...events))).toEqual({ result: outcome, stopReason });
});

test.each(["", "Done.", '{"type": "result", "subtype', "[1, null]"])("%j says nothing", (output) => {
  expect(read(output)).toEqual({});
});

test.each([
  ["0.41", 0.41],
  [" 2 ", 2],
  ["", undefined],
  ["0,41", undefined],
  ["-1", undefined],
])("a cost written as %j is %j", (written, costUsd) => {
  expect(read(lines(result({ total_cost_usd: written }))).costUsd).toBe(costUsd);
});

test("Gemini CLI's model is the one that used most tokens", () => {
  const models = { router: { tokens: { total: 9 } }, large: { tokens: { total: 900 } } };
  expect(read(JSON.stringify({ response: "Done", stats: { models } }, null, 2))).toEqual({ model: "large" });
});

test.each([
  ["API Error: 529 Overloaded\r\n", ""],
  ["API Error: Request rejected (429)\n", ""],
  ["OAuth token has expired · Please run /login\n", ""],
  ["", "hook: Stop\nERROR: exceeded retry limit, last status: 429 Too Many Requests\n"],
  ["", "An unexpected critical error occurred: No key (Status: 401)\n"],
  ["", 'Retrying\n{\n  "session_id": "a",\n  "error": {\n    "code": 41\n  }\n}\n'],
])("%j and %j tell of the provider's failure, but only when the run has failed", (stdout, stderr) => {
  expect(read(stdout, stderr, true).stopReason).toBe("provider_transport_failure");
  expect(read(stdout, stderr, false)).toEqual({});
});

test("a reply that only speaks of an API error excuses nothing", () => {
  expect(read("API Error: 529 is now retried.\nBut I could not finish.", "", true)).toEqual({});
});
