import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { type Fields, parseFields } from "@/server/integrations/agents/adapter";
import { orNull } from "./state";

const TRANSCRIPT_BYTES_MAX = 64 * 1024 * 1024;

/** The last lines of an agent's own transcript. None if it cannot be read: it only adds to what is known. */
export function readTranscript(path: string | null | undefined, bytesMax = TRANSCRIPT_BYTES_MAX): Fields[] {
  const tail = path && orNull(() => readTail(path, bytesMax));
  return tail ? tail.split("\n").filter(Boolean).map(parseFields) : [];
}

function readTail(path: string, bytesMax: number): string {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const tail = Buffer.alloc(Math.min(size, bytesMax));
    readSync(file, tail, 0, tail.length, size - tail.length);
    return tail.toString();
  } finally {
    closeSync(file);
  }
}
