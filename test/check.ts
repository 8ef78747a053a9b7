import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { packagePath } from "@/db/package";
import type { CheckResult } from "@/server/check/result";
import { ewb, folderWith, type RunOptions } from "./command";
import { createRepository, type Files } from "./repository";

export const RUNNERS = packagePath("test", "runners", "node_modules");

export const NODE_TESTS = {
  key: "tests",
  command: ["node", "--test", "--test-reporter=junit", "--test-reporter-destination=report.xml"],
  junit: "report.xml",
};

/** The tester's own home, where the toolchains are, without the variables of their CI. */
const TOOLS = {
  HOME: process.env.HOME,
  PATH: [join(RUNNERS, ".bin"), process.env.PATH].join(delimiter),
  GIT_CONFIG_GLOBAL: "/dev/null",
};

/** For `test.runIf`. CI may not go without any of them. */
export function hasTool(program: string, ...args: string[]): boolean {
  const found = spawnSync(program, args, { env: { ...process.env, ...TOOLS } }).status === 0;
  if (!found && process.env.CI) throw new Error(`CI needs \`${[program, ...args].join(" ")}\` to work.`);
  return found;
}

export function goal(fields: object = {}): Files {
  const whole = { ...NODE_TESTS, ...fields };
  return { [`.evidence/goals/${whole.key}.json`]: whole };
}

/** A node:test file for `price.mjs`, with a test for each name and what it asserts. */
export function nodeTests(cases: Record<string, string>, imported = "* as price"): string {
  const head = `import assert from "node:assert/strict";\nimport test, { describe } from "node:test";\nimport ${imported} from "./price.mjs";\n`;
  const tests = Object.entries(cases).map(
    ([name, body]) => `test(${JSON.stringify(name)}, (t) => {\n  ${body};\n});\n`,
  );
  return [head, ...tests].join("\n");
}

export const PRICE = "export const round = (x) => Math.round(x);\nexport const tax = (x) => x / 5;\n";
export const ROUNDS = { "rounds half up": "assert.equal(price.round(2.5), 3)" };
export const TAXES = { "adds tax": "assert.equal(price.tax(10), 2)" };
export const FLOORED = { "price.mjs": PRICE.replace("Math.round", "Math.floor") };
export const COMMENTED = { "price.mjs": `${PRICE}// A note.\n` };
export const SHOP = { ...goal(), "price.mjs": PRICE, "price.test.mjs": nodeTests({ ...ROUNDS, ...TAXES }) };

/** Checks of one folder, with a cache of their own. */
export function checker(cwd: string) {
  const cache = folderWith();
  const options = (env?: RunOptions["env"]) => ({ cwd, env: { ...TOOLS, EWB_CACHE_DIR: cache, ...env } });
  const run = (args: string[] = [], env?: RunOptions["env"]) => ewb(["check", ...args], options(env));
  const check = async (args: string[] = [], env?: RunOptions["env"]) => {
    const { status, stdout, stderr } = await run(["--json", ...args], env);
    if (!stdout) throw new Error(stderr);
    const result: CheckResult = JSON.parse(stdout);
    const cases = result.goals.flatMap((each) => each.cases);
    return {
      ...result,
      status,
      cases,
      facts: Object.fromEntries(cases.map(({ name, fact }) => [name, fact])),
      codes: result.reasons.map(({ code }) => code),
      executed: result.goals[0]?.executed,
    };
  };
  return { cache, options, run, check };
}

/** A repository whose first commit has these files. */
export function createChecked(files: Files = SHOP) {
  const repository = createRepository();
  const base = repository.commit("Start", files);
  return { ...repository, ...checker(repository.path), base };
}

/** The verdict on uncommitted changes to a new repository. */
export function checkEdit(before: Files, after: Files, env?: RunOptions["env"]) {
  const shop = createChecked(before);
  shop.write(after);
  return shop.check([], env);
}

/** A file outside any repository, to which runs add lines. */
export function createLog() {
  const path = join(folderWith(), "log");
  return { path, lines: () => (existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : []) };
}
