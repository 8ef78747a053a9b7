// Installs the package outside the checkout in both documented ways, and has each installation do its main job.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { cookieOf } from "./session.mjs";
import { ROOT, tool } from "./tasks.mjs";

const REPORT = `<testsuite name="sample">
  <testcase name="adds up a sample cart"><failure message="3 is not 4"/></testcase>
</testsuite>`;

const CONSUMER = `import { Client } from "evidence-workbench";

const client = new Client({ url: "URL", token: "TOKEN" });
const { items } = await client.list("proofs", { project: "shop" });
// @ts-expect-error If the declarations did not resolve, any name would pass.
items[0].misspelt;
console.log(items[0].state);
`;

const CART_TEST = `require("node:test")("adds up a sample cart", () => {
  require("node:assert").equal(require("./cart.js").total, 4);
});
`;

const WEB_OR_DATABASE = /\/(\.next|node_modules\/(next|react|react-dom|postgres|@electric-sql))\//;
const COMMIT = "-c user.name=Test -c user.email=test@example.com commit --quiet --no-gpg-sign -m Test".split(
  " ",
);
const TOKEN = "sample-admin-token-for-the-install-test";
const INSTALL = ["install", "--prefer-offline", "--no-audit", "--no-fund"];
const SCRATCH = mkdtempSync(join(tmpdir(), "ewb-install-"));
after(() => rmSync(SCRATCH, { recursive: true, force: true }));

// Neither the tester's own workbench nor the checkout's programs, which npm puts on the PATH, may play a part.
const ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(EWB_|AUTH_|GIT_|DATABASE_URL$|NODE_TEST_CONTEXT$|npm_config_local_prefix$)/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(":")
    .filter((folder) => !folder.includes("node_modules"))
    .join(":"),
};

test("the tarball installs globally, and works", async (context) => {
  const prefix = folder("global");
  const tarball = run(ROOT, "npm", "pack", "--silent", "--pack-destination", SCRATCH).trim();
  run(SCRATCH, "npm", ...INSTALL, "--global", "--prefix", prefix, join(SCRATCH, tarball));
  await doTheMainJob(context, join(prefix, "bin", "ewb"), join(prefix, "lib"));
});

test("a git URL installs into a project, and works", async (context) => {
  // A commit of the work tree as it is, so that changes not yet committed are tested too.
  const repository = folder("repository.git");
  const git = (...args) => run(ROOT, "git", "--git-dir", repository, "--work-tree", ROOT, ...args);
  run(repository, "git", "init", "--quiet", "--bare");
  git("add", "--all");
  git(...COMMIT);

  const project = folder("project");
  writeFileSync(join(project, "package.json"), "{}");
  run(project, "npm", ...INSTALL, `git+file://${repository}`);
  await doTheMainJob(context, join(project, "node_modules", ".bin", "ewb"), project);
});

/** `cwd` is a folder from which the installed package can be imported. */
async function doTheMainJob(context, ewb, cwd) {
  const env = { ...ENV, EWB_DATA_DIR: join(cwd, "data"), EWB_ADMIN_TOKEN: TOKEN };
  checkAChange(ewb, env);
  const server = spawn(ewb, ["serve", "--port", "0", "--json"], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(server, "close");
  context.after(() => server.kill() && closed);
  const { value: started } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  assert(started, "The installed workbench did not start.");
  const { url, signInLink } = JSON.parse(started);

  writeFileSync(join(cwd, "junit.xml"), REPORT);
  execFileSync(ewb, ["import", "junit.xml", "--project", "shop", "--goal", "unit-tests"], { cwd, env });
  const { items } = await (await get(`${url}/api/v1/proofs`, { authorization: `Bearer ${TOKEN}` })).json();
  assert.deepEqual(
    items.map(({ key, state }) => [key, state]),
    [["unit-tests", "failed"]],
  );

  const cookie = await cookieOf(signInLink);
  const page = await (await get(`${url}/proofs/${items[0].id}`, { cookie })).text();
  assert.match(page, /adds up a sample cart/);
  for (const kind of ["css", "js"]) await get(url + page.match(`/_next/static/[^"]+\\.${kind}`)[0]);

  writeFileSync(join(cwd, "consumer.mjs"), CONSUMER.replace("URL", url).replace("TOKEN", TOKEN));
  assert.equal(run(cwd, process.execPath, "consumer.mjs"), "failed\n");
  run(
    cwd,
    tool("tsc"),
    "--noEmit",
    "--checkJs",
    "--strict",
    "--module",
    "nodenext",
    "--skipLibCheck",
    "consumer.mjs",
  );

  server.kill("SIGINT");
  assert.deepEqual(await closed, [0, null]);
}

/** The first thing that a user does. V8's coverage tells which scripts were loaded for it. */
function checkAChange(ewb, env) {
  const [cwd, loaded] = ["cart-", "loaded-"].map((name) => mkdtempSync(join(SCRATCH, name)));
  writeFileSync(join(cwd, "package.json"), '{ "scripts": { "test": "node --test" } }');
  writeFileSync(join(cwd, "cart.js"), "exports.total = 3;");
  writeFileSync(join(cwd, "cart.test.js"), CART_TEST);
  for (const args of [["init", "--quiet"], ["add", "--all"], COMMIT]) run(cwd, "git", ...args);
  writeFileSync(join(cwd, "cart.js"), "exports.total = 4;");

  const options = { cwd, env: { ...env, NODE_V8_COVERAGE: loaded }, encoding: "utf8" };
  assert.equal(JSON.parse(execFileSync(ewb, ["check", "--json"], options)).verdict, "proven");
  const scripts = readdirSync(loaded).flatMap((name) =>
    JSON.parse(readFileSync(join(loaded, name), "utf8")).result.map(({ url }) => url),
  );
  assert(scripts.some((url) => url.endsWith("dist/ewb.js")));
  assert.deepEqual(
    scripts.filter((url) => WEB_OR_DATABASE.test(url)),
    [],
  );
  assert(!existsSync(env.EWB_DATA_DIR));
}

async function get(url, headers) {
  const response = await fetch(url, { headers, redirect: "manual" });
  assert.equal(response.status, 200, url);
  return response;
}

function run(cwd, program, ...args) {
  return execFileSync(program, args, { cwd, env: ENV, encoding: "utf8" });
}

function folder(name) {
  mkdirSync(join(SCRATCH, name));
  return join(SCRATCH, name);
}
