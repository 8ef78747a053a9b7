import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { packagePath } from "@/db/package";

export { cookieOf } from "@/scripts/session.mjs";

type Built = { filename: string; exportedName: string; workers: object };
type ServerAction = { id: string; path: string };

const INLINE_ACTION = /function (\w+)\([^{]*\{\s*"use server"/g;

/** A file that the build of the web app has left in `.next`. */
export function manifest(path: string) {
  return JSON.parse(readFileSync(packagePath(".next", path), "utf8"));
}

/** Every server action that the build found, by its file and function, such as `people.tsx add`. */
export function serverActions(): Map<string, ServerAction> {
  const built = Object.entries<Built>(manifest("server/server-reference-manifest.json").node);
  return new Map(
    built.map(([id, { filename, exportedName, workers }]) => {
      // The build only numbers those that are not exported.
      const inline = [...readFileSync(packagePath(filename), "utf8").matchAll(INLINE_ACTION)];
      const name = inline[Number(/_(\d+)$/.exec(exportedName)?.[1])]?.[1] ?? exportedName;
      const page = Object.keys(workers).find((worker) => !worker.includes("/_"))!;
      return [`${basename(filename)} ${name}`, { id, path: `/${page.split("/")[1]}` }];
    }),
  );
}

/** Calls a form's action as the page's script does, whether or not a page would offer it. */
export async function submit(url: string, { id, path }: ServerAction, fields: object, headers = {}) {
  const { encodeReply } = createRequire(import.meta.url)(
    "next/dist/compiled/react-server-dom-turbopack/client.node",
  );
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  const response = await fetch(url + path, {
    method: "POST",
    headers: { "next-action": id, origin: url, ...headers },
    body: await encodeReply([null, form]),
    redirect: "manual",
  });
  return { status: response.status, headers: response.headers, text: await response.text() };
}
