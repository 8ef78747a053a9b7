import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Hooks run side by side, so a file appears whole or not at all. */
export function writeState(path: string, value: unknown): void {
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}.draft`;
  writeFileSync(draft, JSON.stringify(value));
  renameSync(draft, path);
}

export function readState<Value>(path: string): Value | null {
  const text = orNull(() => readFileSync(path, "utf8"));
  return text ? JSON.parse(text) : null;
}

export function stateFiles(folder: string, ending = ".json"): string[] {
  const names = orNull(() => readdirSync(folder)) ?? [];
  return names.filter((name) => name.endsWith(ending)).sort();
}

export function orNull<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch {
    return null;
  }
}

/** A name that is safe in a path: 64 bits of FNV-1a, because loading `node:crypto` would slow every tool call. */
export function hashed(...parts: string[]): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(JSON.stringify(parts)))
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16).padStart(16, "0");
}
