import { request as http } from "node:http";
import { request as https } from "node:https";
import { Webhook } from "standardwebhooks";
import { type Micros, SECOND } from "@/server/lib/time";

export type Posted = {
  state: "delivered" | "failed" | "uncertain" | "gone";
  detail: string;
  /** How long a receiver that refused it asked to be left alone. */
  askedWait?: Micros;
};

export type Message = { id: string; url: string; secret: string; body: string; sentAt: Date };

/**
 * Sends one message, signed as Standard Webhooks. Unlike `fetch`, this can tell a request that
 * never left from one that left and got no answer. It follows no redirect and reads no reply's body.
 */
export function post({ id, url, secret, body, sentAt }: Message, timeoutMs: number): Promise<Posted> {
  const headers = {
    "content-type": "application/json",
    "user-agent": "evidence-workbench",
    "webhook-id": id,
    "webhook-timestamp": Math.floor(sentAt.getTime() / 1000),
    "webhook-signature": new Webhook(secret).sign(id, sentAt, body),
  };
  const send = new URL(url).protocol === "https:" ? https : http;
  return new Promise((resolve) => {
    const request = send(url, {
      method: "POST",
      headers,
      agent: false,
      signal: AbortSignal.timeout(timeoutMs),
    });
    let left = false;
    request.on("socket", (socket) =>
      socket.once(send === https ? "secureConnect" : "connect", () => {
        left = true;
      }),
    );
    request.on("response", (response) => {
      const status = response.statusCode ?? 0;
      response.destroy();
      const state = status >= 200 && status < 300 ? "delivered" : status === 410 ? "gone" : "failed";
      const askedWait = state === "failed" ? readRetryAfter(response.headers["retry-after"]) : undefined;
      resolve({ state, detail: `The receiver answered ${status}.`, askedWait });
    });
    request.on("error", ({ name, code }: NodeJS.ErrnoException) => {
      const why = name === "AbortError" ? "timed out" : code;
      if (left) resolve({ state: "uncertain", detail: `It was sent, and no answer came (${why}).` });
      else resolve({ state: "failed", detail: `The receiver could not be reached (${why}).` });
    });
    request.end(body);
  });
}

/** Either seconds or an HTTP date, whose oldest form names no zone and means GMT. */
function readRetryAfter(header = ""): Micros | undefined {
  const wait = /^\d+$/.test(header)
    ? Number(header) * SECOND
    : (Date.parse(header.replace(/ \d{4}$/, "$& GMT")) - Date.now()) * 1000;
  return wait > 0 ? wait : undefined;
}
