import { createReadStream, createWriteStream, existsSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import { badUsage, Failure } from "./failure";

/** `-` is standard input. */
export function openInput(path: string): Readable {
  if (path === "-") return process.stdin;
  if (!existsSync(path)) throw badUsage(`There is no file ${path}.`);
  if (statSync(path).isDirectory()) throw badUsage(`${path} is a folder; name a file.`);
  return createReadStream(path);
}

/** Starts to read only when the first line is asked for, so that none is lost before that. */
export async function* readLines(input: Readable): AsyncGenerator<string> {
  yield* createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
}

/** Before the work, so that a slip in the path wastes none. */
export function checkOutput(path: string | undefined): void {
  if (!path || path === "-") return;
  if (!existsSync(dirname(path))) throw badUsage(`There is no folder ${dirname(path)}.`);
  if (existsSync(path) && !statSync(path).isFile())
    throw badUsage(`${path} is not a file; name one, or give - for standard output.`);
}

/** A file appears only once it is whole, and only its owner can read it. Without a path, or with `-`, to standard output. */
export async function save(response: Response, path = "-"): Promise<void> {
  const body = Readable.fromWeb(response.body as ReadableStream);
  const draft = `${path}.${process.pid}.part`;
  try {
    if (path === "-") return await pipeline(body, process.stdout, { end: false });
    await pipeline(body, createWriteStream(draft, { mode: 0o600, flush: true }));
    renameSync(draft, path);
  } catch (error) {
    if (path !== "-") rmSync(draft, { force: true });
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === "EPIPE") return;
    if (syscall) throw error;
    throw new Failure(
      `The download broke off, so ${path === "-" ? "the output is incomplete" : "nothing was saved"}. Access was lost, or the workbench stopped or failed: its log says which.`,
    );
  }
}
