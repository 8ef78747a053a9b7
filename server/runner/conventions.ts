// What the files and folders of a repository are for, by the conventions of each ecosystem.

import { basename } from "node:path";
import picomatch from "picomatch";

const MANIFESTS = [
  "{package,package-lock,npm-shrinkwrap,deno}.json",
  "{pnpm-lock,pnpm-workspace}.yaml",
  "{yarn,bun,deno,uv,poetry,pdm,Pipfile,Cargo,Gemfile,composer}.lock",
  "{bun.lockb,.npmrc,.yarnrc,.yarnrc.yml,*.patch,*.prisma}",
  "{pyproject.toml,setup.py,setup.cfg,tox.ini,Pipfile,*requirements*.txt,constraints*.txt}",
  "{go.mod,go.sum,go.work,go.work.sum}",
  "{Cargo.toml,pom.xml,*.gradle,*.gradle.kts,gradle.properties,*.versions.toml}",
  "{Gemfile,composer.json}",
];
const MANIFEST_NAME = picomatch.makeRe(`{${MANIFESTS.join()}}`, { dot: true });

const BUILD_OUTPUT = /^(?:dist|build|lib|out|target|.*\.(?:so|dylib|node))$/;

export const DEPENDENCY_FOLDERS = ["node_modules", ".venv", "venv", "vendor"];

/** A file that says which packages to install. */
export function isManifest(path: string): boolean {
  return MANIFEST_NAME.test(basename(path)) || /(?:^|\/)requirements\/[^/]+\.txt$/.test(path);
}

/** Whether a setup makes something of the code, going by its words and by the paths that it made. */
export function buildsCode(setup: string[], made: string[]): boolean {
  const text = setup.join(" ");
  const installsCopy = /pip\S* install\b.*(?<!-e|--editable) ["']?\.(?:[\s["']|$)/;
  if (/(?:^|\s)(?:build|compile|generate|make|tsc)(?:[\s:;]|$)/.test(text) || installsCopy.test(text))
    return true;
  // Whatever else an install of JavaScript packages leaves was made by a script such as `prepare`.
  const runsScripts = /^(?:npm|pnpm|yarn|bun) /.test(text);
  const isInstalled = (path: string): boolean =>
    isManifest(path) || /(?:^|\/)(?:node_modules|\.[^/]+)(?:\/|$)/.test(path);
  return made.some((path) => BUILD_OUTPUT.test(basename(path)) || (runsScripts && !isInstalled(path)));
}
