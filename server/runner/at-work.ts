// `ewb run` reports and checks its agent's commits itself, so the runner leaves a branch alone while one is at work.

import { closeSync, existsSync, mkdirSync, openSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { tryLock } from "fs-native-extensions";

/** Holds until this process ends. */
export function noteAtWork(stateFolder: string): void {
  const path = join(stateFolder, "at-work", String(process.pid));
  mkdirSync(dirname(path), { recursive: true });
  tryLock(openSync(path, "a"));
  process.once("exit", () => rmSync(path, { force: true }));
}

export function isAgentAtWork(stateFolder: string): boolean {
  const folder = join(stateFolder, "at-work");
  return (existsSync(folder) ? readdirSync(folder) : []).some((name) => {
    const file = openSync(join(folder, name), "a");
    const isHeld = !tryLock(file);
    closeSync(file);
    if (!isHeld) rmSync(join(folder, name), { force: true });
    return isHeld;
  });
}
