// Conditional requests. GitHub answers 304 for what has not changed, and that does not count against its rate limit.

import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { sha256 } from "@/server/contract/ids";

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

type Kept = { etag: string; link: string | null; body: string };

const UNUSED_MS_MAX = 31 * 24 * 60 * 60 * 1000;

/** GitHub is asked every time, so a token that may no longer read gets nothing from here. */
export function withCache(send: Fetch, folder: string): Fetch {
  return async (url, init) => {
    if (init.method !== "GET") return send(url, init);
    const path = join(folder, sha256(url));
    const kept = await readKept<Kept>(path);
    const headers = new Headers(init.headers);
    if (kept) headers.set("if-none-match", kept.etag);
    const response = await send(url, { ...init, headers });
    if (kept && response.status === 304) {
      await utimes(path, new Date(), new Date());
      const link = response.headers.get("link") ?? kept.link;
      const again = new Response(kept.body, {
        headers: { "content-type": "application/json", ...(link && { link }) },
      });
      // Octokit's paging reads a reply's address, which a constructed one lacks.
      return Object.defineProperty(again, "url", { value: url });
    }
    const [etag, link] = [response.headers.get("etag"), response.headers.get("link")];
    if (response.status === 200 && etag && response.headers.get("content-type")?.includes("json")) {
      const body = await response.clone().text();
      if (!isFullLastPage(url, link, body)) await keep(path, { etag, link, body });
    }
    return response;
  };
}

/** When a row is added after it, such a page stays the same, and only its link to the next is new. */
function isFullLastPage(url: string, link: string | null, body: string): boolean {
  const rows = Number(new URL(url).searchParams.get("per_page"));
  return !link?.includes('rel="next"') && body.startsWith("[") && JSON.parse(body).length === rows;
}

export async function dropUnused(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const usedMs = (await stat(join(folder, name)).catch(() => null))?.mtimeMs ?? 0;
    if (Date.now() - usedMs > UNUSED_MS_MAX) await rm(join(folder, name), { force: true });
  }
}

/** What is missing or damaged is only asked for again. */
export function readKept<Value>(path: string): Promise<Value | null> {
  return readFile(path, "utf8")
    .then(JSON.parse)
    .catch(() => null);
}

export async function keep(path: string, value: unknown): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(`${path}.${process.pid}`, JSON.stringify(value));
  await rename(`${path}.${process.pid}`, path);
}
