// What a goal needs from the repository's own work tree, and no tree holds.

import { execFile } from "node:child_process";
import { existsSync, lstatSync } from "node:fs";
import { copyFile, mkdir, readFile, readlink, realpath, rm, symlink, writeFile } from "node:fs/promises";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { glob, globSync } from "tinyglobby";
import { digest, sha256 } from "@/server/contract/ids";
import type { GoalFile } from "@/server/contract/jobs";
import { gitList, splitList } from "@/server/integrations/git/git";
import { distinct } from "@/server/lib/collections";
import { DEPENDENCY_FOLDERS, isManifest } from "@/server/runner/conventions";
import type { Scratch, TreeFiles } from "./clone";
import { isInside, movePath, movePathsIn } from "./environment";

/** Each path has a fingerprint, which changes when it does. */
export type Borrowed = { installed: Record<string, string>; carried: Record<string, string> };

const run = promisify(execFile);
const PACKAGES = [
  "*",
  "@*/*",
  "lib/*/site-packages/*.{dist-info,pth}",
  ".package-lock.json",
  ".modules.yaml",
  ".yarn-integrity",
];
// Launchers and editable installs name the folder that they were installed in.
const NAMING_THEIR_PLACE = ["{bin,.bin}/*", "lib/*/site-packages/{*.pth,*.egg-link,*editable*.py}"];
const LAUNCHER_BYTES_MAX = 64 * 1024;

export async function findBorrowed(root: string, goal: GoalFile, files: TreeFiles): Promise<Borrowed> {
  // A setup would otherwise install into the very environment that the user has activated.
  const isActive = (path: string): boolean =>
    existsSync(join(root, path, "pyvenv.cfg")) &&
    (process.env.PATH ?? "").split(delimiter).includes(join(root, path, "bin"));
  const installed = findInstalled(root, files).filter((path) => !goal.setup || isActive(path));
  const matches = await glob(goal.carry ?? [], {
    cwd: root,
    dot: true,
    ignore: ["**/.git", "**/node_modules"],
  });
  const tracked = new Set(matches.length > 0 ? await gitList(root, "ls-files", "-z") : []);
  const carried: Borrowed["carried"] = {};
  for (const path of matches.filter((each) => !files.has(each) && !tracked.has(each)))
    carried[path] = sha256(await readFile(join(root, path)));
  return {
    installed: Object.fromEntries(installed.map((path) => [path, fingerprint(join(root, path))])),
    carried,
  };
}

/** The folders of installed dependencies in a work tree, beside the manifests of a tree. */
function findInstalled(root: string, files: TreeFiles): string[] {
  const paths = [...files.keys()];
  const projects = distinct([".", ...paths.filter(isManifest).map(dirname)]);
  const named = projects.flatMap((project) => DEPENDENCY_FOLDERS.map((name) => join(project, name)));
  return distinct([...named, ...findVirtualEnvironments(root)]).filter(
    (folder) =>
      existsSync(join(root, folder)) &&
      !files.has(folder) &&
      !paths.some((path) => path.startsWith(`${folder}/`)),
  );
}

export function findVirtualEnvironments(root: string): string[] {
  return globSync("*/pyvenv.cfg", { cwd: root, dot: true, deep: 1 }).map(dirname).sort();
}

export async function copyInstalled(scratch: Scratch, { installed }: Borrowed): Promise<void> {
  const { state, workTree, options } = scratch;
  for (const path of Object.keys(state.copied).filter((each) => !existsSync(join(options.root, each)))) {
    await rm(join(workTree, path), { recursive: true, force: true });
    delete state.copied[path];
  }
  for (const [path, print] of Object.entries(installed)) {
    const place = join(workTree, path);
    if (state.copied[path] === print && existsSync(place)) continue;
    delete state.copied[path];
    for (const setup of Object.values(state.setups)) setup.inputs = null;
    await scratch.saveState();
    await copyFolder(scratch, await realpath(join(options.root, path)), place);
    state.copied[path] = print;
  }
}

export async function copyCarried(scratch: Scratch, { carried }: Borrowed): Promise<void> {
  const { state, workTree, options } = scratch;
  state.carried = Object.keys(carried);
  await scratch.saveState();
  for (const path of state.carried) {
    await mkdir(dirname(join(workTree, path)), { recursive: true });
    await copyFile(join(options.root, path), join(workTree, path));
  }
}

function fingerprint(folder: string): string {
  const paths = globSync(PACKAGES, {
    cwd: folder,
    onlyFiles: false,
    expandDirectories: false,
    followSymbolicLinks: false,
  });
  return digest([folder, paths.sort().map((path) => [path, lstatSync(join(folder, path)).mtimeMs])]);
}

/** Whatever leads back to the user's files is turned to the clone's, or every run would test the same code. */
async function copyFolder(scratch: Scratch, source: string, place: string): Promise<void> {
  await rm(place, { recursive: true, force: true });
  await mkdir(place, { recursive: true });
  // The system's own tools are several times faster at this than Node's.
  await run("cp", ["-RPp", `${source}/.`, place]);
  const { stdout } = await run("find", [".", "-type", "l", "-print0"], { cwd: place, maxBuffer: Infinity });
  for (const link of splitList(stdout)) {
    const written = await readlink(join(place, link));
    const target = resolve(source, dirname(link), written);
    const wanted = isInside(target, source) ? place + target.slice(source.length) : movePath(scratch, target);
    if (resolve(place, dirname(link), written) === wanted) continue;
    await rm(join(place, link));
    await symlink(wanted, join(place, link));
  }
  for (const path of await glob(NAMING_THEIR_PLACE, {
    cwd: place,
    absolute: true,
    followSymbolicLinks: false,
  })) {
    const text = lstatSync(path).size < LAUNCHER_BYTES_MAX ? await readFile(path, "utf8") : "\0";
    const moved = movePathsIn(scratch, text);
    if (moved !== text && !text.includes("\0")) await writeFile(path, moved);
  }
}
