import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** What the model does when it is next asked. A function runs at that moment, and gives the step. */
export type Step = Reply | { status: number } | (() => Step | Promise<Step>);
/** A `malformed` reply says that it calls a tool, and holds no call. */
export type Reply = { say: string; malformed?: boolean } | { tool: string; input: object | string };

export const TOKENS = { input: 1_000, output: 100 };

const event = (type: string, data: object) =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;

function anthropic(reply: Reply, id: string, { model }: { model: string }) {
  const [block, delta, stop_reason] =
    "say" in reply
      ? [
          { type: "text", text: "" },
          { type: "text_delta", text: reply.say },
          reply.malformed ? "tool_use" : "end_turn",
        ]
      : [
          { type: "tool_use", id: `toolu_${id}`, name: reply.tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(reply.input) },
          "tool_use",
        ];
  const usage = { input_tokens: TOKENS.input, output_tokens: 1 };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage };
  return [
    event("message_start", { message }),
    event("content_block_start", { index: 0, content_block: block }),
    event("content_block_delta", { index: 0, delta }),
    event("content_block_stop", { index: 0 }),
    event("message_delta", { delta: { stop_reason }, usage: { output_tokens: TOKENS.output } }),
    event("message_stop", {}),
  ].join("");
}

function openai(reply: Reply, id: string) {
  const item =
    "say" in reply
      ? { type: "message", role: "assistant", content: [{ type: "output_text", text: reply.say }] }
      : typeof reply.input === "string"
        ? { type: "custom_tool_call", call_id: id, name: reply.tool, input: reply.input }
        : { type: "function_call", call_id: id, name: reply.tool, arguments: JSON.stringify(reply.input) };
  const usage = {
    input_tokens: TOKENS.input,
    output_tokens: TOKENS.output,
    total_tokens: TOKENS.input + TOKENS.output,
  };
  return (
    event("response.output_item.done", { item }) + event("response.completed", { response: { id, usage } })
  );
}

function google(reply: Reply) {
  const part =
    "say" in reply ? { text: reply.say } : { functionCall: { name: reply.tool, args: reply.input } };
  const finishReason = "malformed" in reply ? "MALFORMED_FUNCTION_CALL" : "STOP";
  const candidates = [{ content: { role: "model", parts: [part] }, finishReason }];
  const usageMetadata = {
    promptTokenCount: TOKENS.input,
    candidatesTokenCount: TOKENS.output,
    totalTokenCount: TOKENS.input + TOKENS.output,
  };
  return `data: ${JSON.stringify({ candidates, usageMetadata })}\n\n`;
}

const WIRES = { "/v1/messages": anthropic, "/v1/responses": openai, ":streamGenerateContent": google };

function refuse(response: ServerResponse, status: number) {
  const error = { type: "api_error", code: status, message: "The script says no" };
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error }));
}

/** A provider on loopback that speaks all three wires. As a proxy it lets nothing through. */
export async function startModel() {
  const steps: Step[] = [];
  const asked: string[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const path = request.url?.split("?")[0] ?? "";
    const wire = Object.entries(WIRES).find(([end]) => path.startsWith("/") && path.endsWith(end))?.[1];
    if (!wire) return refuse(response, 404);
    asked.push(body);
    // A refusal holds however often the agent tries again.
    let step = (steps[0] && "status" in steps[0] ? steps[0] : steps.shift()) ?? { status: 400 };
    while (typeof step === "function") step = await step();
    if ("status" in step) return refuse(response, step.status);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(wire(step, String(asked.length), JSON.parse(body)));
  });
  server.on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Those that are still to come. */
    steps,
    /** The body of each request so far. */
    asked,
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
