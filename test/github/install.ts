import { closeSync, openSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { tryLock } from "fs-native-extensions";
import { packagePath } from "@/db/package";
import { installDependencies } from "@/scripts/tasks.mjs";

/** The path of a file of this folder's packages. The first test that needs one installs them, while the others wait. */
export async function installedPath(path: string): Promise<string> {
  const lock = openSync(packagePath("test/github/package.json"), "r+");
  try {
    while (!tryLock(lock)) await sleep(100);
    await installDependencies("test/github");
  } finally {
    closeSync(lock);
  }
  return packagePath("test/github/node_modules", path);
}
