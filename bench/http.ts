import { Agent, request } from "node:http";
import { ZONE_COOKIE } from "@/components/scene";
import { cookieOf } from "@/test/session";
import type { Workbench } from "@/test/workbench";

// Node's own client, which adds less to both sides of a ratio than fetch does.
const agent = new Agent({ keepAlive: true });

export function call(url: string, headers: Record<string, string> = {}, body?: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const sent = request(url, { agent, headers, method: body ? "POST" : "GET" }, (response) => {
      const chunks: Buffer[] = [];
      response.on("data", (chunk) => chunks.push(chunk));
      response.on("end", () => {
        const text = Buffer.concat(chunks).toString();
        if (response.statusCode === 200) resolve(text);
        else reject(new Error(`${url} answered ${response.statusCode}: ${text.slice(0, 500)}`));
      });
    });
    sent.on("error", reject).end(body);
  });
}

export type Post = (path: string, json: string) => Promise<string>;

/** Calls the API with a new token of this role. */
export async function postAs(
  { url, client }: Workbench,
  token: Omit<Parameters<Workbench["client"]["createToken"]>[0], "name">,
): Promise<Post> {
  const { token: secret } = await client.createToken({ name: "Bench", ...token });
  const headers = { authorization: `Bearer ${secret}`, "content-type": "application/json" };
  return (path, json) => call(`${url}/api/v1${path}`, headers, json);
}

/** Signs the owner in, and gives a way to load a page's HTML. */
export async function signIn({
  url,
  signInLink,
}: Workbench): Promise<(path: string, zone?: string) => Promise<string>> {
  const cookie = await cookieOf(signInLink);
  return async (path, zone = "UTC") => {
    const html = await call(url + path, { cookie: `${cookie}; ${ZONE_COOKIE}=${zone}` });
    if (!html.includes("Sign out")) throw new Error(`${path} did not give a page of the workbench.`);
    return html;
  };
}
