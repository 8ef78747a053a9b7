import { createReadStream, realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { glob } from "tinyglobby";
import { badUsage } from "@/cli/failure";
import { warn } from "@/cli/output";
import { FILE_BYTES_MAX } from "@/server/contract/limits";
import { xmlText } from "@/server/integrations/formats/junit/report";
import { type SourceFile, unreadable } from "@/server/integrations/formats/reading";
import { groupBy } from "@/server/lib/collections";
import type { ImportFormat } from "./format";

type Formats = [name: string, format: ImportFormat][];
type Claim = { format: string; path: string };

const STDIN = "-";
const HEAD_BYTES = 64 * 1024;
const CANDIDATES = "**/*.{xml,json,ndjson,jsonl,sarif}";

// A pipe can be read only once, and both choosing its format and reading it need its bytes.
const piped = new Map<string, Promise<Buffer>>();

export async function loadFile(path: string): Promise<SourceFile> {
  if (isPipe(path)) {
    if (!piped.has(path)) piped.set(path, readWithinLimit(path));
    return { path: path === STDIN ? "stdin" : path, bytes: await (piped.get(path) as Promise<Buffer>) };
  }
  if (requireStats(path).size > FILE_BYTES_MAX) throw tooLarge(path);
  return { path, bytes: await readWithinLimit(path) };
}

/** One at a time, since a folder can hold more files than a process may open. */
export async function loadFiles(paths: string[]): Promise<SourceFile[]> {
  const files = [];
  for (const path of paths) files.push(await loadFile(path));
  return files;
}

/** When the last of these files was written, in milliseconds. */
export function lastWritten(paths: string[]): number {
  const times = paths.map((path) => (isPipe(path) ? Date.now() : requireStats(path).mtimeMs));
  return Math.floor(
    Math.min(
      Date.now(),
      times.reduce((a, b) => Math.max(a, b)),
    ),
  );
}

/** Sorts the paths, and the files inside folders, by format. A file that is named twice is read once. */
export async function pathsByFormat(paths: string[], formats: Formats): Promise<Map<string, string[]>> {
  const claims = new Map<string, Claim>();
  for (const path of paths) {
    const isFolder = !isPipe(path) && requireStats(path).isDirectory();
    for (const claim of isFolder ? await claimFolder(path, formats) : [await claimNamedFile(path, formats)]) {
      claims.set(isPipe(claim.path) ? claim.path : realpathSync(claim.path), claim);
    }
  }
  const groups = groupBy(claims.values(), (claim) => claim.format);
  return new Map([...groups].map(([format, group]) => [format, group.map((claim) => claim.path)]));
}

async function claimFolder(folder: string, formats: Formats): Promise<Claim[]> {
  for (const [name, format] of formats) {
    const chosen = formats.length === 1 && !format.claimsFile;
    if (chosen || (await format.claimsFolder?.(folder))) return [{ format: name, path: folder }];
  }
  const options = { cwd: folder, ignore: ["**/node_modules/**"], caseSensitiveMatch: false };
  const claims: Claim[] = [];
  for (const path of (await glob(CANDIDATES, options)).sort().map((name) => join(folder, name))) {
    const format = claimant(await readHead(path), path, formats);
    if (format) claims.push({ format, path });
    else warn(`Passed over ${path}, which is not ${joinNames(formats)}.`);
  }
  if (claims.length === 0)
    throw badUsage(
      `${folder}: the folder holds nothing to import as ${joinNames(formats)}. For missions, give the folder of one project, such as the one that holds .geas/.`,
    );
  return claims;
}

/** A file that no format claims goes to the nearest reader, whose refusal says what is wrong with it. */
async function claimNamedFile(path: string, formats: Formats): Promise<Claim> {
  if (formats.length === 1 && formats[0]) return { format: formats[0][0], path };
  const head = await readHead(path);
  if (!head.trim()) throw unreadable(path, "the file is empty.");
  const claimed = claimant(head, path, formats);
  if (claimed) return { format: claimed, path };
  const format = /^\s*</.test(head) ? "junit" : "evidence";
  warn(
    `${path} does not look like ${joinNames(formats)}. It is read as ${format}, unless --format names another.`,
  );
  return { format, path };
}

function claimant(head: string, path: string, formats: Formats): string | undefined {
  return formats.find(([, format]) => format.claimsFile?.(head, path))?.[0];
}

async function readHead(path: string): Promise<string> {
  const bytes = isPipe(path)
    ? (await loadFile(path)).bytes
    : await buffer(createReadStream(path, { end: HEAD_BYTES }));
  return xmlText(bytes.subarray(0, HEAD_BYTES));
}

async function readWithinLimit(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of path === STDIN ? process.stdin : createReadStream(path)) {
    size += chunk.length;
    if (size > FILE_BYTES_MAX) throw tooLarge(path);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function isPipe(path: string): boolean {
  if (path === STDIN) return true;
  const stats = requireStats(path);
  return !stats.isFile() && !stats.isDirectory();
}

function requireStats(path: string): Stats {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw unreadable(path, "there is no such file or folder.");
  return stats;
}

function tooLarge(path: string): Error {
  return unreadable(path, `the file is over the limit of ${FILE_BYTES_MAX / 1024 / 1024} MiB. Split it.`);
}

function joinNames(formats: Formats): string {
  const names = formats.filter(([, format]) => format.claimsFile).map(([name]) => name);
  return new Intl.ListFormat("en", { type: "disjunction" }).format(names);
}
