// Each task does nothing when its result is up to date. Only Node's own modules may be imported at the top,
// since this runs before the first install. Everything is printed to stderr: stdout belongs to the command.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

export const ROOT = join(import.meta.dirname, "..");

const SHARED_SOURCES = [
  "server",
  "db",
  "package.json",
  "package-lock.json",
  "tsconfig.json",
  "scripts/tasks.mjs",
];
const COMMAND_SOURCES = ["cli", "client", ...SHARED_SOURCES];
const WEB_SOURCES = ["app", "components", "proxy.ts", "auth.ts", "next.config.mjs", ...SHARED_SOURCES];

const ENTRY_POINTS = {
  ewb: "cli/main.ts",
  "folder-thread": "cli/serve/folder-thread.ts",
  checker: "cli/hook/checker.ts",
};
// Node loads a package file by file, which would double the time that a command takes to start.
const INLINED = [
  ...["zod", "commander", "cli-progress", "env-paths", "croner", "tinyduration", "safe-stable-stringify"],
  ...["tinyglobby", "picomatch", "unbash", "smol-toml", "saxes", "encoding-sniffer", "jsonc-parser"],
];
const BUNDLE = { absWorkingDir: ROOT, bundle: true, platform: "node", target: "node20" };
// npm and Next print nothing for most of their work, which looks like a hang.
const REMINDER_SECONDS = 5;

export async function run(program, args, options = {}) {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1" };
  const child = spawn(program, args, { cwd: ROOT, env, stdio: ["ignore", 2, 2], ...options });
  const [status, error] = await once(child, "close").then(
    ([code]) => [code],
    (cause) => [null, cause],
  );
  if (status === 0) return;
  console.error(`Failed: ${[program, ...args].join(" ")}${error ? ` (${error.message})` : ""}`);
  process.exit(1);
}

async function runSlow(doing, program, args, options) {
  console.error(`${doing}, which may take a minute or two…`);
  let seconds = 0;
  const reminder = setInterval(() => {
    seconds += REMINDER_SECONDS;
    console.error(`${doing}: still at it, after ${seconds} s.`);
  }, REMINDER_SECONDS * 1000);
  await run(program, args, options);
  clearInterval(reminder);
}

export function tool(name) {
  return join(ROOT, "node_modules", ".bin", name);
}

/** Says whether it had to. */
export async function installDependencies(folder = ".") {
  const { packages } = readJson(`${folder}/package-lock.json`);
  const present = Object.entries(packages).every(
    ([path, { version, optional }]) =>
      optional || !path || readJson(`${folder}/${path}/package.json`)?.version === version,
  );
  if (present) return false;
  await runSlow(
    "Installing the dependencies",
    "npm",
    ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"],
    {
      cwd: join(ROOT, folder),
    },
  );
  return true;
}

/** They are a package of their own, so that nobody waits for them who does not run the tests. */
export async function installTestRunners() {
  // Bun's script moves its program, which came as a package, into place.
  if (await installDependencies("test/runners"))
    await run(process.execPath, ["install.js"], { cwd: join(ROOT, "test/runners/node_modules/bun") });
}

export function buildCommand() {
  return whenChanged("dist/.sources", COMMAND_SOURCES, async () => {
    const { build } = await import("esbuild");
    const common = { ...BUNDLE, outdir: "dist", format: "esm", metafile: true, write: false };
    const client = await build({
      ...common,
      entryPoints: { client: "client/index.ts" },
      packages: "external",
    });
    const command = await build({
      ...common,
      entryPoints: ENTRY_POINTS,
      splitting: true,
      minifyWhitespace: true,
      external: Object.keys(readJson("package.json").dependencies).filter((name) => !INLINED.includes(name)),
      mainFields: ["module", "main"],
      banner: {
        js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);',
      },
    });
    // The hook starts before every tool call, and one script loads fastest.
    const hook = await build({
      ...common,
      entryPoints: { "hook-main": "cli/hook/main.ts" },
      format: "cjs",
      minifyWhitespace: true,
      banner: { js: "(function (require) {" },
      footer: { js: "})" },
    });
    mkdirSync(join(ROOT, "dist"), { recursive: true });
    for (const file of filesIn("dist").filter((path) => path.endsWith(".js"))) rmSync(join(ROOT, file));
    for (const { path, text } of [client, command, hook].flatMap(({ outputFiles }) => outputFiles))
      writeFileSync(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    writeFileSync(join(ROOT, "dist/hook-main.bin"), compile(hook.outputFiles[0].text));
    copyFileSync(join(ROOT, "cli/hook/start.cjs"), join(ROOT, "dist/hook.cjs"));
    writeFileSync(join(ROOT, "dist/licences.txt"), listLicences([command, hook]));
  });
}

/** V8 compiles a function when it is first called, and takes bytecode only under the flags that it was saved with. */
function compile(source) {
  setFlagsFromString("--no-lazy");
  const script = new Script(source);
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

/** Of the packages whose code the bundles hold. One that ships no text is named with the licence that it states. */
function listLicences(bundles) {
  const folders = bundles
    .flatMap(({ metafile }) => Object.keys(metafile.inputs))
    .flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const texts = [...new Set(folders)].map((folder) => {
    const { name, license, author } = readJson(`${folder}/package.json`);
    const file = readdirSync(join(ROOT, folder)).find((each) => /^licen[cs]e/i.test(each));
    return `${name}\n\n${file ? readFileSync(join(ROOT, folder, file), "utf8") : `${license}, by ${author}\n`}`;
  });
  return texts.join("\n\n");
}

export function buildWeb() {
  return whenChanged(".next/.sources", WEB_SOURCES, async () => {
    await runSlow("Building the workbench", tool("next"), ["build"]);
    // These are links, which npm leaves out of a package: the route would fail only once installed.
    if (existsSync(join(ROOT, ".next/node_modules"))) {
      throw new Error("The web app imports a package that Next cannot bundle. See .next/node_modules.");
    }
  });
}

/** The client's declarations, with `@/…` and bare relative imports turned into paths that resolve anywhere. */
export function buildTypes() {
  return whenChanged("dist/types/.sources", COMMAND_SOURCES, async () => {
    rmSync(join(ROOT, "dist/types"), { recursive: true, force: true });
    await run(tool("tsc"), ["--project", "client"]);
    for (const file of filesIn("dist/types")) {
      const resolve = (path) => {
        const target = path.startsWith("@/") ? join("dist/types", path.slice(2)) : join(dirname(file), path);
        const module = existsSync(join(ROOT, `${target}.d.ts`)) ? target : join(target, "index");
        return `./${relative(dirname(file), module)}.js`;
      };
      const text = readFileSync(join(ROOT, file), "utf8");
      writeFileSync(join(ROOT, file), text.replace(/(?<=(?:from |import\()")(?:@|\.\.?)\/[^"]+/g, resolve));
    }
  });
}

async function whenChanged(stampFile, sources, build) {
  const hash = createHash("sha256");
  for (const file of sources.flatMap(filesIn).filter((path) => !/\.test\.tsx?$/.test(path))) {
    hash.update(`${file}\0`).update(readFileSync(join(ROOT, file)));
  }
  const [stamp, wanted] = [join(ROOT, stampFile), hash.digest("hex")];
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  rmSync(stamp, { force: true });
  await build();
  writeFileSync(stamp, wanted);
}

function filesIn(path) {
  if (!existsSync(join(ROOT, path))) return [];
  if (/\.\w+$/.test(path)) return [path];
  return readdirSync(join(ROOT, path), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(ROOT, join(entry.parentPath, entry.name)))
    .sort();
}

function readJson(path) {
  return existsSync(join(ROOT, path)) ? JSON.parse(readFileSync(join(ROOT, path), "utf8")) : undefined;
}
