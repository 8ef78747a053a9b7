import http from "node:http";
import type { Answer, Outgoing } from "@/client/transport";

/** In place of `fetch`, whose first call takes longer than all the rest of the hook. */
export function exchange(url: URL, { body, ...options }: Outgoing, timeoutMs: number): Promise<Answer> {
  const { request } = url.protocol === "https:" ? process.getBuiltinModule("node:https") : http;
  return new Promise((resolve, reject) => {
    const sent = request(url, options, (response) => {
      const chunks: Buffer[] = [];
      response
        .on("data", (chunk) => chunks.push(chunk))
        .on("end", () =>
          resolve({ status: response.statusCode ?? 0, text: Buffer.concat(chunks).toString() }),
        )
        .on("error", reject);
    });
    sent.on("error", reject).end(body);
    setTimeout(() => sent.destroy(new Error(`waited ${timeoutMs} ms`)), timeoutMs).unref();
  });
}
