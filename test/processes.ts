import { spawnSync } from "node:child_process";

/** A process that has ended and not been reaped is not running. */
export function isRunning(pid: string) {
  const { error, stdout } = spawnSync("ps", ["-o", "stat=", "-p", pid.trim()], { encoding: "utf8" });
  if (error) throw error;
  return /^\s*[^Z\s]/.test(stdout);
}
