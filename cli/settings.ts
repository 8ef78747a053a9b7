import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { Client } from "@/client/client";
import type { ClientOptions } from "@/client/transport";
import { badUsage, Failure } from "./failure";

/** What `ewb serve` leaves in the data folder for the commands on its machine. */
export type Credential = { url: string; token: string };

export const DEFAULT_PORT = 3000;

export function dataDir(): string {
  return resolve(process.env.EWB_DATA_DIR || envPaths("evidence-workbench", { suffix: "" }).data);
}

export function readCredential(): Credential | undefined {
  if (!existsSync(credentialPath())) return undefined;
  try {
    return JSON.parse(readFileSync(credentialPath(), "utf8"));
  } catch {
    // Another user's, or damaged. The next start writes it anew.
    return undefined;
  }
}

export function writeCredential(credential: Credential): void {
  mkdirSync(dataDir(), { recursive: true, mode: 0o700 });
  const draft = `${credentialPath()}.${process.pid}`;
  writeFileSync(draft, `${JSON.stringify(credential)}\n`, { mode: 0o600, flush: true });
  renameSync(draft, credentialPath());
}

/** A client for the workbench that EWB_URL and EWB_TOKEN name, or else for the one on this machine. */
export function connect(options: Pick<ClientOptions, "timeoutMs" | "exchange"> = {}): Client {
  const local = readCredential();
  const url = process.env.EWB_URL?.trim() || local?.url || `http://127.0.0.1:${DEFAULT_PORT}`;
  if (!/^https?:\/\/[^@?#]+$/i.test(url) || !URL.canParse(url)) {
    throw badUsage("EWB_URL must be the workbench's address, such as https://workbench.example.com.");
  }
  // The local credential is an admin's, and never goes to another address.
  const token =
    process.env.EWB_TOKEN?.trim() || (local && sameServer(url, local.url) ? local.token : undefined);
  if (!token) {
    throw new Failure(
      process.env.EWB_URL
        ? `Set EWB_TOKEN to a token for ${url}. An admin makes one with \`ewb token create\`.`
        : `No workbench has run with the data folder ${dataDir()}. Start one with \`ewb serve\`, or set EWB_URL and EWB_TOKEN.`,
    );
  }
  if (!/^[!-~]+$/.test(token))
    throw badUsage("EWB_TOKEN has a space or another character that no token has.");
  return new Client({ url: url.replace(/\/api\/v1\/?$/, ""), token, ...options });
}

/** Behind a proxy, people open another address than the one that commands on the server's machine use. */
export function forBrowser(link: string): string {
  const address = process.env.AUTH_URL?.trim();
  if (!address) return link;
  if (!/^https?:\/\/[^/@?#]+\/?$/i.test(address) || !URL.canParse(address))
    throw badUsage(
      "AUTH_URL must be the address that people open, with no path, such as https://workbench.example.com.",
    );
  const { pathname, search } = new URL(link);
  return new URL(pathname + search, address).href;
}

export function isOnThisMachine(url: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

export function credentialPath(): string {
  return join(dataDir(), "credential.json");
}

function sameServer(a: string, b: string): boolean {
  const origin = (url: string): string => new URL(url).origin.replace("//localhost:", "//127.0.0.1:");
  return origin(a) === origin(b);
}
