// As much of the runner of GitHub Actions as `action.yml` needs. The actions that it uses have stand-ins.

import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "yaml";
import { packagePath } from "@/db/package";
import { type Finished, folderWith } from "@/test/command";
import { installedPath } from "./install";

type Values = Record<string, string>;
type Step = { id?: string; if?: string; run?: string; uses?: string; env?: Values; with?: Values };

const ACTION = parse(readFileSync(packagePath("action.yml"), "utf8"));
const { Evaluator, Lexer, Parser, data } = await import(
  await installedPath("@actions/expressions/dist/index.js")
);

/** What a job has in its environment, with the files that these variables name. */
export function jobVariables(name: string, event: object, commit: string, api = "http://127.0.0.1:1") {
  const folder = folderWith({ "event.json": JSON.stringify(event), "summary.md": "" });
  return {
    GITHUB_ACTIONS: "true",
    GITHUB_API_URL: api,
    GITHUB_EVENT_NAME: name,
    GITHUB_EVENT_PATH: join(folder, "event.json"),
    GITHUB_REPOSITORY: "acme/shop",
    GITHUB_SHA: commit,
    GITHUB_STEP_SUMMARY: join(folder, "summary.md"),
    RUNNER_TEMP: folder,
  };
}

/** `artifacts` is a folder that jobs share. The job starts in an empty folder, and checks out with `checkOut`. */
export async function runAction(job: {
  env: ReturnType<typeof jobVariables>;
  inputs: Values;
  artifacts: string;
  checkOut: (folder: string) => void;
}) {
  const cwd = folderWith();
  const event = JSON.parse(readFileSync(job.env.GITHUB_EVENT_PATH, "utf8"));
  const context = {
    github: { token: "sample-job-token", event_name: job.env.GITHUB_EVENT_NAME, event },
    runner: { temp: job.env.RUNNER_TEMP },
    inputs: {} as Values,
    steps: {} as Record<string, { outputs: Values }>,
  };
  const fill = (text: string) => text.replace(/\$\{\{(.+?)\}\}/g, (_, code) => evaluate(code, context));
  const fillAll = (values: Values = {}) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, fill(String(value))]));
  for (const [name, input] of Object.entries<Values>(ACTION.inputs))
    context.inputs[name] = job.inputs[name] ?? fill(input.default!);

  const standIns: Record<string, (given: Values) => void> = {
    "actions/checkout": () => job.checkOut(cwd),
    "actions/upload-artifact": ({ path }) => copyFileSync(path!, join(job.artifacts, basename(path!))),
    "actions/download-artifact": ({ path }) => {
      mkdirSync(path!);
      copyFileSync(join(job.artifacts, "check.json"), join(path!, "check.json"));
    },
  };
  let [status, log] = [0 as Finished["status"], ""];
  for (const step of ACTION.runs.steps as Step[]) {
    const condition = step.if?.replace(/^\$\{\{|\}\}$/g, "") ?? "true";
    if (status !== 0 && !condition.includes("cancelled()")) continue;
    if (evaluate(condition.replace("cancelled()", "false"), context) !== "true") continue;
    if (step.uses) {
      standIns[step.uses.split("@")[0]!]!(fillAll(step.with));
      continue;
    }
    const GITHUB_OUTPUT = join(folderWith({ output: "" }), "output");
    const ran = await runBash(step.run!, cwd, { ...job.env, GITHUB_OUTPUT, ...fillAll(step.env) });
    [status, log] = [ran.status, log + ran.stdout + ran.stderr];
    const lines = readFileSync(GITHUB_OUTPUT, "utf8").matchAll(/^(.+?)=(.*)$/gm);
    if (step.id)
      context.steps[step.id] = { outputs: Object.fromEntries([...lines].map((line) => line.slice(1))) };
  }
  return { status, log, verdict: fill(ACTION.outputs.verdict.value) };
}

function evaluate(code: string, context: object): string {
  const expression = new Parser(new Lexer(code).lex().tokens, Object.keys(context), []).parse();
  return new Evaluator(expression, JSON.parse(JSON.stringify(context), data.reviver))
    .evaluate()
    .coerceString();
}

/** npm keeps the tester's own settings and cache. */
function runBash(script: string, cwd: string, variables: Values): Promise<Finished> {
  const own = Object.entries(process.env).filter(([name]) =>
    /^(PATH|HOME|npm_config_(registry|userconfig|cache)|NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i.test(name),
  );
  const env = { ...Object.fromEntries(own), EWB_CACHE_DIR: folderWith(), ...variables } as NodeJS.ProcessEnv;
  return new Promise((resolve) => {
    const child = execFile("bash", ["-eo", "pipefail", "-c", script], { cwd, env }, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
  });
}
