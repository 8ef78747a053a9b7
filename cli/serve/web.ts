import { createServer, type RequestListener } from "node:http";
import { forRequest } from "@/db/cancel";
import { packagePath } from "@/db/package";
import { forResponse } from "@/server/maintenance/page-status";
import { type Listening, listen, stopListening } from "./listen";
import { observe } from "./observe";

export type WebOptions = { host: string; port?: number; dev?: boolean };
export type Web = Listening & { open(): Promise<void>; stop(): Promise<void> };

// Longer than a load balancer keeps a connection, or it would reuse one that is just closing.
const KEEP_ALIVE_MS = 65_000;

/** Takes the port at once, and answers 503 until `open`. */
export async function reserveWeb({ host, port, dev = false }: WebOptions): Promise<Web> {
  let handle: RequestListener = (_, response) =>
    response.writeHead(503, { "retry-after": "2", "content-type": "application/problem+json" }).end(
      JSON.stringify({
        status: 503,
        code: "starting",
        detail: "The workbench is starting. Try again in a moment.",
      }),
    );
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) =>
    forRequest(observe(request, response), () => forResponse(response, () => handle(request, response))),
  );
  const listening = await listen(server, host, port);

  return {
    ...listening,
    open: async () => {
      // Next and React read these as they load.
      Object.assign(process.env, {
        NODE_ENV: dev ? "development" : "production",
        NEXT_TELEMETRY_DISABLED: "1",
      });
      // Where Next fetches the page that an action redirects to. Behind a TLS proxy it would try https on our port.
      process.env.__NEXT_PRIVATE_ORIGIN = listening.url;
      const { default: next } = await import("next");
      const app = next({ dir: packagePath(), dev, hostname: host, port: listening.port, httpServer: server });
      await app.prepare();
      handle = app.getRequestHandler();
    },
    stop: () => stopListening(server),
  };
}
