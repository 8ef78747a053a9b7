import { expect, test } from "vitest";
import { readAgentOutput } from "./output";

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
    expect(readAgentOutput(output)).toEqual({ model: "large", costUsd: 0.41 });
  }
});

test("a stream gives its model and version, and its last result", () => {
  const start = { type: "system", subtype: "init", model: "large", claude_code_version: "2.1.3" };
  const stream = lines(start, result({ total_cost_usd: 1 }), result({ total_cost_usd: 2 }), {
    type: "system",
  });
  expect(readAgentOutput(stream)).toEqual({ model: "large", toolVersion: "2.1.3", costUsd: 2 });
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
  expect(readAgentOutput(lines(...events))).toEqual({ result: outcome, stopReason });
});

test.each(["", "Done.", '{"type": "result", "subtype', "[1, null]"])("%j says nothing", (output) => {
  expect(readAgentOutput(output)).toEqual({});
});

test.each([
  ["0.41", 0.41],
  [" 2 ", 2],
  ["", undefined],
  ["0,41", undefined],
  ["-1", undefined],
])("a cost written as %j is %j", (written, costUsd) => {
  expect(readAgentOutput(lines(result({ total_cost_usd: written }))).costUsd).toBe(costUsd);
});
