import { execFile } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import type { Scratch, TreeFiles } from "./clone";

const SEARCH_PATHS = /^(?:\w*PATH|VIRTUAL_ENV|PERL5LIB|RUBYLIB)$/;

// Python imports this module as it starts, after it has read the editable installs of its environment.
const SITE_CUSTOMIZE = `import importlib.machinery, importlib.util, json, os, sys

def _redirect(here):
    with open(os.path.join(here, "places.json"), encoding="utf-8") as file:
        clone, *origins = json.load(file)

    def inside(path, folder):
        return (path + os.sep).startswith(folder + os.sep)

    def move(path):
        real = os.path.realpath(path)
        for origin in origins:
            if inside(real, origin) and not inside(real, clone) and "site-packages" not in real:
                return clone + real[len(origin):]
        return path

    class Finder:
        def __init__(self, finder):
            self.finder = finder

        def find_spec(self, name, path=None, target=None):
            spec = self.finder.find_spec(name, path, target)
            if not spec or not spec.has_location or move(spec.origin) == spec.origin:
                return spec
            if os.path.exists(move(spec.origin)):
                return importlib.util.spec_from_file_location(name, move(spec.origin))

    sys.path[:] = [path if inside(path, sys.base_prefix) else move(path) for path in sys.path]
    sys.meta_path[:] = [Finder(each) if "editable" in each.__module__ else each for each in sys.meta_path]
    hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != here])
    if hidden:
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))

_redirect(os.path.dirname(__file__))
`;

export function isInside(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

/** A path in one of the repository's work trees, as the same path in the clone. */
export function movePath({ origins, workTree }: Scratch, path: string): string {
  const origin = origins.find((each) => isInside(path, each));
  return origin && !isInside(path, workTree) ? workTree + path.slice(origin.length) : path;
}

export function movePathsIn({ options: { root }, workTree }: Scratch, text: string): string {
  const [first = "", ...rest] = text.split(root);
  return first + rest.map((after) => (/^[\w.-]/.test(after) ? root : workTree) + after).join("");
}

/** The variables that keep a run to the clone's code, take it to its end, and keep caches from answering for it. */
export async function prepareEnvironment(
  scratch: Scratch,
  files: TreeFiles,
): Promise<Record<string, string | undefined>> {
  const python = join(scratch.options.folder, "python");
  await mkdir(python, { recursive: true });
  await writeFile(join(python, "sitecustomize.py"), SITE_CUSTOMIZE);
  await writeFile(join(python, "places.json"), JSON.stringify([scratch.workTree, ...scratch.origins]));

  const env: Record<string, string | undefined> = {};
  for (const [name, value = ""] of Object.entries(process.env)) {
    if (!SEARCH_PATHS.test(name)) continue;
    const entries = value.split(delimiter);
    const moved = entries.map((entry) => movePath(scratch, entry));
    // A program that only the user's tree has, such as an ignored tool, is still found after the others.
    env[name] = [...new Set([...moved, ...(name === "PATH" ? entries : [])])].join(delimiter);
  }
  return {
    ...env,
    PWD: scratch.workTree,
    PYTHONPATH: [python, env.PYTHONPATH].filter(Boolean).join(delimiter),
    GOFLAGS: `${await readGoFlags(files)} -count=1`.trim(),
    PYTEST_ADDOPTS: `${process.env.PYTEST_ADDOPTS ?? ""} --continue-on-collection-errors --maxfail=0`.trim(),
    // Cargo would take another clone's build of the same package for this one's.
    CARGO_TARGET_DIR: undefined,
  };
}

/** The variable takes the place of what `go env -w` has saved, so it must repeat that. */
async function readGoFlags(files: TreeFiles): Promise<string> {
  const usesGo = [...files.keys()].some((path) => path.endsWith("go.mod"));
  const said = usesGo
    ? await promisify(execFile)("go", ["env", "GOFLAGS"], { cwd: "/" }).catch(() => null)
    : null;
  return said?.stdout.trim() ?? process.env.GOFLAGS ?? "";
}
