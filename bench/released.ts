import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import envPaths from "env-paths";
import { packagePath } from "@/db/package";

const RELEASED = "4072199";
// Outside the checkout, whose packages it must not find, and outside the scratch folder, so that it is built once.
const FOLDER = join(envPaths("evidence-workbench", { suffix: "" }).cache, `release-${RELEASED}`);

/** A file of release 0.1.0 as it is built, from the repository's history. */
export function releasedPath(file: string): string {
  const path = join(FOLDER, "dist", file);
  if (existsSync(join(FOLDER, ".next", "BUILD_ID")) && existsSync(path)) return path;
  mkdirSync(FOLDER, { recursive: true });
  const sources = execFileSync("git", ["archive", RELEASED], { cwd: packagePath(), maxBuffer: 2 ** 30 });
  execFileSync("tar", ["-x"], { cwd: FOLDER, input: sources });
  execFileSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], {
    cwd: FOLDER,
    stdio: ["ignore", 2, 2],
  });
  return path;
}
