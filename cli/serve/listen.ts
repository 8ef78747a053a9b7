import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { Failure } from "@/cli/failure";
import { warn } from "@/cli/output";
import { DEFAULT_PORT } from "@/cli/settings";
import { isRefusedPort } from "@/server/lib/ports";

const SPARE_PORTS = 20;
const GRACE_MS = 5_000;
// How to reach, from this machine, a server that listens on every address.
const LOOPBACK_OF: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

export type Listening = { port: number; url: string; isLoopback: boolean };

/** A port that was asked for must be free. Without one, the first free port from the default up is taken. */
export async function listen(server: Server, host: string, wanted: number | undefined): Promise<Listening> {
  const ports = wanted ? [wanted] : Array.from({ length: SPARE_PORTS }, (_, n) => wanted ?? DEFAULT_PORT + n);
  for (const candidate of ports) {
    if (!(await tryListen(server, host, candidate))) continue;
    const { address, port } = server.address() as AddressInfo;
    // The system's choice for port 0 may be any.
    if (await isRefusedPort(port)) {
      await stopListening(server);
      continue;
    }
    if (candidate !== ports[0]) warn(`Port ${ports[0]} is in use, so the workbench takes ${candidate}.`);
    const reachable = LOOPBACK_OF[address] ?? address;
    const url = `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
    return { port, url, isLoopback: address === "::1" || address.startsWith("127.") };
  }
  throw new Failure(`Port ${ports[0]} is in use. Stop what uses it, or choose another with --port.`);
}

/** Lets the requests that are under way finish, for a while. */
export async function stopListening(server: Server): Promise<void> {
  const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
  await new Promise((resolve) => server.close(resolve));
  clearTimeout(deadline);
}

async function tryListen(server: Server, host: string, port: number): Promise<boolean> {
  try {
    await once(server.listen(port, host), "listening");
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EADDRINUSE") return false;
    throw new Failure(`Cannot listen on ${host}, port ${port} (${code}). Check --host and --port.`);
  }
}
