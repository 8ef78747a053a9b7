import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";

/** Hooks run side by side, so a file appears whole or not at all. */
export async function writeState(path: string, value: unknown): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}.draft`;
  await writeFile(draft, JSON.stringify(value));
  await rename(draft, path);
}

export async function readState<Value>(path: string): Promise<Value | null> {
  const text = await readFile(path, "utf8").catch(() => null);
  return text ? JSON.parse(text) : null;
}

export async function stateFiles(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => name.endsWith(".json")).sort();
}

/** A name that is safe in a path. The hook does without `idOf`, which would load every schema. */
export function hashed(...parts: string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 16);
}
