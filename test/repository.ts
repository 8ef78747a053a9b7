import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { folderWith } from "./command";

/** Null deletes a file. */
export type Files = Record<string, string | object | null>;

/** A real git repository on `main`, removed when the tests end. */
export function createRepository(name = "shop") {
  const path = join(realpathSync(folderWith()), name);
  mkdirSync(path);

  const git = (...args: string[]) => execFileSync("git", args, { cwd: path, encoding: "utf8" }).trim();
  git("init", "--quiet", "--initial-branch=main");
  git("config", "user.name", "Sample");
  git("config", "user.email", "sample@example.com");
  git("config", "commit.gpgSign", "false");

  const write = (files: Files) => {
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(dirname(join(path, file)), { recursive: true });
      if (content === null) rmSync(join(path, file));
      else writeFileSync(join(path, file), typeof content === "string" ? content : JSON.stringify(content));
    }
  };
  const commit = (message: string, files: Files = {}, micros = Date.now() * 1000) => {
    write(files);
    git("add", "--all");
    const env = { ...process.env, GIT_COMMITTER_DATE: `${Math.floor(micros / 1e6)} +0000` };
    execFileSync("git", ["commit", "--quiet", "--allow-empty", "--message", message], { cwd: path, env });
    return git("rev-parse", "HEAD");
  };
  return { path, git, write, commit };
}

/** Over `file://`, so that options such as `--depth` apply. */
export function cloneOf(path: string, ...options: string[]): string {
  const clone = join(realpathSync(folderWith()), "clone");
  execFileSync("git", ["clone", "--quiet", ...options, `file://${path}`, clone], { stdio: "ignore" });
  return clone;
}
