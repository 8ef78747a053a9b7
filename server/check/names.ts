// Where the names of cases are written out. This is a search of text, and knows no language.

import { readObjectId, type Scratch, type TreeFiles } from "@/server/runner/scratch/clone";
import type { Change } from "./finding";

const SOURCE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|scala|groovy|rb|php|cs|swift|exs|dart|sh|c|cc|cpp)$/;
const QUOTED_OR_DEFINED =
  /(["'`])((?:\\.|(?!\1)[^\\\n]){1,300})\1|\b(?:def|func|fn|fun|void|function) (\w+)/g;

export async function indexNames(
  scratch: Scratch,
  ends: Record<"base" | "head", { files: TreeFiles }>,
  isRead: (path: string) => boolean,
): Promise<Change["filesNaming"]> {
  const sources = (files: TreeFiles): [path: string, id: string][] =>
    [...files.keys()]
      .filter((path) => isRead(path) && SOURCE.test(path))
      .map((path) => [path, readObjectId(files.get(path))]);
  const [base, head] = [sources(ends.base.files), sources(ends.head.files)];
  const names = await readNames(scratch, [...new Set([...base, ...head].map(([, id]) => id))]);
  const index = (files: typeof base): Map<string, string[]> => {
    const paths = new Map<string, string[]>();
    for (const [path, id] of files) {
      for (const name of names.get(id) ?? []) {
        const known = paths.get(name);
        if (known) known.push(path);
        else paths.set(name, [path]);
      }
    }
    return paths;
  };
  const indexes = { base: index(base), head: index(head) };
  return (side, name) => indexes[side].get(ownTitle(name)) ?? [];
}

/** Without the suites that Vitest puts before it, or the brackets that Gradle puts after it. */
function ownTitle(name: string): string {
  return (name.split(" > ").at(-1) ?? name).replace(/^(\w+)\(\)$/, "$1");
}

async function readNames(scratch: Scratch, ids: string[]): Promise<Map<string, Set<string>>> {
  if (ids.length === 0) return new Map();
  const batch = await scratch.git(["cat-file", "--batch"], { input: ids.map((id) => `${id}\n`).join("") });
  const names = new Map<string, Set<string>>();
  for (let at = 0; at < batch.length; ) {
    const start = batch.indexOf("\n", at) + 1;
    const [id = "", , size] = batch.toString("latin1", at, start - 1).split(" ");
    const text = batch.toString("utf8", start, start + Number(size ?? 0));
    const found = [...text.matchAll(QUOTED_OR_DEFINED)];
    names.set(
      id,
      new Set(found.map(([, , quoted, defined]) => defined ?? quoted?.replace(/\\(["'`])/g, "$1") ?? "")),
    );
    at = size ? start + Number(size) + 1 : start;
  }
  return names;
}
