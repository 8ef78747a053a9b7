import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { orNull } from "./state";

/**
 * How often a work tree's HEAD has moved. It is read from the file, since the hook notes it after each command and
 * git takes too long to start. Null where there is no such file.
 */
export function countMoves(root: string): number | null {
  const linked = orNull(() => /^gitdir: (.+)/.exec(readFileSync(join(root, ".git"), "utf8"))?.[1]);
  const log = resolve(root, linked ?? ".git", "logs", "HEAD");
  return orNull(() => readFileSync(log, "latin1").split("\n").length - 1);
}
