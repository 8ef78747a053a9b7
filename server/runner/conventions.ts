// What the files and folders of a repository are for, by the conventions of each ecosystem.

import { basename } from "node:path";
import picomatch from "picomatch";

const MANIFESTS = [
  "{package,package-lock,npm-shrinkwrap,deno}.json",
  "{pnpm-lock,pnpm-workspace}.yaml",
  "{yarn,bun,deno,uv,poetry,pdm,Pipfile,Cargo,Gemfile,composer}.lock",
  "{bun.lockb,.npmrc,.yarnrc,.yarnrc.yml,*.patch}",
  "{pyproject.toml,setup.py,setup.cfg,tox.ini,Pipfile,*requirements*.txt,constraints*.txt}",
  "{go.mod,go.sum,go.work,go.work.sum}",
  "{Cargo.toml,pom.xml,*.gradle,*.gradle.kts,gradle.properties,*.versions.toml}",
  "{Gemfile,composer.json}",
];
const isManifestName = picomatch(MANIFESTS, { dot: true });

export const DEPENDENCY_FOLDERS = ["node_modules", ".venv", "venv", "vendor"];

/** A file that says which packages to install. */
export function isManifest(path: string): boolean {
  return isManifestName(basename(path)) || /(?:^|\/)requirements\/[^/]+\.txt$/.test(path);
}

export function isBuildOutput(path: string): boolean {
  return /^(?:dist|build|lib|out|target|.*\.(?:so|dylib|node))$/.test(basename(path));
}

/** Whether a setup command makes something from the code, going by its words. */
export function buildsCode(setup: string[]): boolean {
  const text = setup.join(" ");
  const installsCopy = /pip\S* install\b.*(?<!-e|--editable) ["']?\.(?:[\s["']|$)/;
  return /(?:^|\s)(?:build|compile|generate|make|tsc)(?:[\s:;]|$)/.test(text) || installsCopy.test(text);
}
