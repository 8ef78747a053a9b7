import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import {
  COMMENTED,
  checkEdit,
  checker,
  createChecked,
  createLog,
  FLOORED,
  goal,
  hasTool,
  NODE_TESTS,
  nodeTests,
  PRICE,
  ROUNDS,
  SHOP,
  TAXES,
} from "@/test/check";
import { folderWith, spawnEwb } from "@/test/command";
import { isRunning } from "@/test/processes";
import { cloneOf, createRepository } from "@/test/repository";

const NODE = NODE_TESTS.command.join(" ");
const BROKE = { verdict: "broken", facts: { "rounds half up": "broke" } };
const shell = (script, fields = {}) => goal({ command: ["sh", "-c", script], ...fields });
const IGNORING = { ".gitignore": "node_modules\ndist\ndeps\n.env\n" };
const importing = (from) => ({
  "price.test.mjs": nodeTests({ ...ROUNDS, ...TAXES }).replace("./price.mjs", from),
});

/** Every file of a repository, its git folder too, with its content and time. */
function everythingIn(path) {
  const files = globSync("**", { cwd: path, dot: true, absolute: true }).sort();
  return files.map((file) => [
    file,
    readFileSync(file, "latin1"),
    file.includes("/objects/") || statSync(file).mtimeMs,
  ]);
}

describe("the user's repository", () => {
  test("keeps its files, index, stash, refs and objects", async () => {
    const shop = createChecked({
      ...SHOP,
      ...shell(`touch litter; git tag litter; echo >> price.mjs; ${NODE}`),
    });
    shop.write(COMMENTED);
    shop.git("stash", "--quiet");
    shop.write({ "staged.txt": "a" });
    shop.git("add", "staged.txt");
    shop.write({ ...FLOORED, "untracked.txt": "b" });
    const before = everythingIn(shop.path);
    expect(await shop.check()).toMatchObject({ ...BROKE, head: null, base: shop.base });
    expect(everythingIn(shop.path)).toEqual(before);
  });

  test("also after Ctrl-C, which leaves no process and no cached run", async () => {
    const log = createLog();
    const shop = createChecked({
      ...SHOP,
      ...shell(`[ -f ${log.path} ] || { echo $$ > ${log.path}; sleep 600; }; ${NODE}`),
    });
    shop.write(FLOORED);
    const before = everythingIn(shop.path);
    const { child, finished } = spawnEwb(["check"], shop.options());
    await expect.poll(() => log.lines()[0]).toMatch(/\d/);
    child.kill("SIGINT");
    expect(await finished).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining("Interrupted"),
    });
    expect([isRunning(log.lines()[0]), everythingIn(shop.path)]).toEqual([false, before]);
    expect(await shop.check()).toMatchObject({ ...BROKE, executed: 3 });
  });

  test("is read as it stands, whatever git was told to overlook", async () => {
    const shop = createChecked();
    shop.git("update-index", "--assume-unchanged", "price.mjs");
    shop.write(FLOORED);
    expect(await shop.check()).toMatchObject(BROKE);
  });

  test("may hold another repository, and dependencies that it does not ignore", async () => {
    const shop = createChecked();
    shop.git("init", "--quiet", "inner");
    shop.write({ "inner/a.test.mjs": "throw 1", "node_modules/a/index.js": "" });
    expect((await shop.check()).verdict).toBe("empty");
  });

  test("may be a sparse checkout, of which the whole is tested", async () => {
    const shop = createChecked({ ...SHOP, "far/away.test.mjs": "throw 1" });
    shop.git("sparse-checkout", "set", ".evidence");
    shop.write(COMMENTED);
    expect((await shop.check()).facts).toEqual({ "far/away.test.mjs": "inherited" });
  });
});

describe("the cache", () => {
  test("makes a base cost once and an unchanged head nothing", async () => {
    const shop = createChecked();
    const executed = async (files, ...args) => {
      shop.write(files);
      return (await shop.check(args)).executed;
    };
    expect(await executed(COMMENTED)).toBe(2);
    expect(await executed({})).toBe(0);
    expect(await executed({ "a.txt": "" })).toBe(1);
    expect(await executed({ "a.test.mjs": "" })).toBe(2);
    expect(await executed({}, "--no-cache")).toBe(4);
    expect(await executed(FLOORED)).toBe(3);
    expect(await executed({})).toBe(0);
  });

  test("does not answer for a machine that was mended, nor credit the change with the mending", async () => {
    const installed = join(folderWith(), "installed.mjs");
    const shop = createChecked({
      ...SHOP,
      "more.test.mjs": `import "${installed}";${nodeTests({ more: "" })}`,
    });
    shop.write(COMMENTED);
    expect((await shop.check()).facts).toEqual({ "more.test.mjs": "inherited" });
    writeFileSync(installed, "");
    shop.write({ "a.txt": "" });
    expect(await shop.check()).toMatchObject({ verdict: "unbroken", cases: [] });
  });

  test("keeps no run that was killed", async () => {
    const mended = createLog();
    const shop = createChecked({
      ...SHOP,
      ...shell(`grep -q note price.mjs && [ ! -f ${mended.path} ] && exit 137; ${NODE}`),
    });
    shop.write(COMMENTED);
    expect((await shop.check()).codes).toEqual(["head_unusable"]);
    writeFileSync(mended.path, "");
    expect((await shop.check()).verdict).toBe("unbroken");
  });

  test("lets two checks at once take turns", async () => {
    const gate = createLog();
    const shop = createChecked({
      ...SHOP,
      ...shell(`echo in >> ${gate.path}; until grep -q go ${gate.path}; do sleep 0.05; done; ${NODE}`),
    });
    shop.write(FLOORED);
    const first = shop.check();
    await expect.poll(gate.lines).toEqual(["in"]);
    const second = spawnEwb(["check", "--json"], shop.options());
    await expect.poll(() => second.output.stderr).toContain("Another check of this repository is running");
    writeFileSync(gate.path, "go\n");
    expect(await first).toMatchObject(BROKE);
    expect(JSON.parse((await second.finished).stdout)).toMatchObject({
      verdict: "broken",
      goals: [{ executed: 0 }],
    });
  });
});

describe("dependencies", () => {
  test("are set up again only when a manifest differs", async () => {
    const log = createLog();
    const setup = ["sh", "-c", `echo ran >> ${log.path}; mkdir -p deps; touch deps/a unignored`];
    const shop = createChecked({
      ...SHOP,
      ...IGNORING,
      "package.json": {},
      "gone.txt": "",
      ...shell(`ls deps/a unignored && ${NODE}`, { setup }),
    });
    shop.write({ ...COMMENTED, "gone.txt": null });
    expect([(await shop.check()).verdict, log.lines().length]).toEqual(["unbroken", 1]);
    shop.write({ "package.json": { version: "2.0.0" } });
    expect([(await shop.check()).verdict, log.lines().length]).toEqual(["unbroken", 2]);
  });

  test.each([
    ["relative", () => "../lib"],
    ["absolute", (path) => join(path, "lib")],
  ])(
    "are copied for a goal without setup, and a workspace link (%s) leads to the clone",
    async (_, target) => {
      const shop = createChecked({
        ...goal(),
        ...IGNORING,
        ...importing("lib/price.mjs"),
        "lib/price.mjs": PRICE,
      });
      mkdirSync(join(shop.path, "node_modules"));
      symlinkSync(target(shop.path), join(shop.path, "node_modules/lib"));
      shop.write({ "lib/price.mjs": FLOORED["price.mjs"] });
      expect(await shop.check()).toMatchObject(BROKE);
    },
  );

  test("that are installed later are seen", async () => {
    const shop = createChecked({ ...IGNORING, ...importing("lib/price.mjs") });
    shop.write({ "a.txt": "", "node_modules/other/index.js": "" });
    expect(await shop.check()).toMatchObject({
      verdict: "unknown",
      reasons: [{ output: expect.stringContaining("Cannot find package 'lib'") }, { code: "goal_inferred" }],
    });
    shop.write({ "node_modules/lib/price.mjs": PRICE });
    expect((await shop.check()).verdict).toBe("unbroken");
  });

  test("of one goal do not stand in for another's", async () => {
    const setup = ["sh", "-c", "mkdir -p node_modules/lib; cp requirements.txt node_modules/lib/price.mjs"];
    const lint = goal({ key: "lint", command: ["true"], junit: null });
    const shop = createChecked({
      ...goal({ setup }),
      ...lint,
      ...IGNORING,
      ...importing("lib/price.mjs"),
      "requirements.txt": PRICE,
    });
    shop.write({ "requirements.txt": FLOORED["price.mjs"], "node_modules/lib/price.mjs": PRICE });
    expect(await shop.check()).toMatchObject(BROKE);
    shop.write({ "a.txt": "", "node_modules/other/index.js": "" });
    expect(await shop.check()).toMatchObject(BROKE);
  });

  test("that a goal carries are there, and count for the cache", async () => {
    const shop = createChecked({
      ...SHOP,
      ...IGNORING,
      ...shell(`grep -q yes .env && ${NODE}`, { carry: [".env", "price.mjs"] }),
    });
    shop.write({ ...FLOORED, ".env": "yes" });
    expect(await shop.check()).toMatchObject(BROKE);
    shop.write({ ".env": null });
    expect((await shop.check()).verdict).toBe("unknown");
  });
});

describe("what an earlier run left", () => {
  const BUILT = { ...IGNORING, "price.mjs": PRICE, ...importing("./dist/price.mjs") };

  test("is built again by a tool that goes by whole seconds", async () => {
    const isNewer = '[ "$(date -r price.mjs +%s)" -gt "$(date -r dist/price.mjs +%s || echo 0)" ]';
    const before = { ...BUILT, ...shell(`mkdir -p dist; ${isNewer} && cp price.mjs dist; ${NODE}`) };
    expect(await checkEdit(before, FLOORED)).toMatchObject(BROKE);
  });

  test("is built again where the setup builds", async () => {
    const before = { ...BUILT, ...goal({ setup: ["sh", "-c", "mkdir -p dist; cp price.mjs dist"] }) };
    expect(await checkEdit(before, FLOORED)).toMatchObject(BROKE);
  });

  test("is built again where an install's own script builds", async () => {
    const manifest = { scripts: { prepare: "mkdir -p deps && cp price.mjs deps" } };
    const before = {
      ...BUILT,
      ...importing("./deps/price.mjs"),
      "package.json": manifest,
      ...goal({ setup: ["npm", "install", "--no-save"] }),
    };
    expect(await checkEdit(before, FLOORED)).toMatchObject(BROKE);
  });

  test("does not go on running once its source is deleted", async () => {
    const before = {
      ...SHOP,
      ...IGNORING,
      "more.test.mjs": nodeTests({ more: "" }),
      ...shell(`mkdir -p dist; cp *.mjs dist; ${NODE} dist/*.test.mjs`),
    };
    expect((await checkEdit(before, { "more.test.mjs": null })).facts).toEqual({ more: "removed" });
  });

  const PASSING = '<testsuite><testcase name="rounds half up"/><testcase name="adds tax"/></testsuite>';
  test.each([
    ["by the run before", { ".gitignore": "report.xml" }, {}],
    ["in a commit", {}, { "report.xml": PASSING }],
  ])("is no report: %s", async (_, before, after) => {
    const result = await checkEdit(
      { ...SHOP, ...before, ...shell(`grep -q floor price.mjs || ${NODE}`) },
      { ...FLOORED, ...after },
    );
    expect(result).toMatchObject({ verdict: "broken", codes: ["head_unusable"] });
  });
});

describe("any kind of clone", () => {
  const twoCommits = (files = {}) => {
    const origin = createChecked({ ...SHOP, ...files });
    origin.git("config", "uploadpack.allowFilter", "true");
    origin.commit("Floor", FLOORED);
    return origin;
  };

  test.each(["--filter=blob:none", "--filter=tree:0", "--depth=2"])("%s", async (option) => {
    expect(await checker(cloneOf(twoCommits().path, option)).check()).toMatchObject(BROKE);
  });

  test("a partial one whose origin is away has no verdict", async () => {
    const origin = twoCommits();
    const clone = cloneOf(origin.path, "--filter=blob:none");
    rmSync(origin.path, { recursive: true });
    expect(await checker(clone).run()).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining("error: git"),
    });
  });

  test("a shallow one without the base gets the command that fetches it", async () => {
    const clone = cloneOf(twoCommits().path, "--depth=1");
    const { status, stderr } = await checker(clone).run();
    expect(status).toBe(2);
    execFileSync("sh", ["-c", /`(git fetch.*)`/.exec(stderr)[1]], { cwd: clone, stdio: "ignore" });
    expect(await checker(clone).check()).toMatchObject(BROKE);
  });

  test("one of a single branch gets the command that fetches the default one", async () => {
    const origin = createChecked();
    origin.git("switch", "--quiet", "--create", "work");
    origin.commit("Floor", FLOORED);
    origin.commit("Note", { "a.txt": "a" });
    origin.git("switch", "--quiet", "main");
    const clone = cloneOf(origin.path, "--depth=2", "--branch=work");
    const { status, stderr } = await checker(clone).run();
    expect(status).toBe(2);
    execFileSync("sh", ["-c", /`(git fetch.*)`/.exec(stderr)[1]], { cwd: clone, stdio: "ignore" });
    expect(await checker(clone).check()).toMatchObject(BROKE);
  });

  test("a second work tree", async () => {
    const shop = createChecked();
    const other = join(folderWith(), "other");
    shop.git("worktree", "add", "--quiet", other);
    writeFileSync(join(other, "price.mjs"), FLOORED["price.mjs"]);
    expect(await checker(other).check()).toMatchObject(BROKE);
  });

  test("one with a submodule, which each side has at its own commit", async () => {
    const library = createRepository("library");
    library.commit("Start", { "price.mjs": PRICE });
    const shop = createChecked({ ...goal(), ...importing("./library/price.mjs") });
    shop.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.path, "library");
    shop.commit("Add the library");
    shop.commit("Nothing much", { "a.txt": "" });
    expect((await checker(cloneOf(shop.path)).check()).verdict).toBe("unbroken");

    shop.write({ "library/price.mjs": FLOORED["price.mjs"] });
    expect(await shop.run()).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("submodule library has uncommitted changes"),
    });
    shop.git(
      "-C",
      "library",
      "-c",
      "user.name=Sample",
      "-c",
      "user.email=sample@example.com",
      "commit",
      "--quiet",
      "--all",
      "--message=Floor",
    );
    expect(await shop.check()).toMatchObject(BROKE);
  });

  test.runIf(hasTool("git", "lfs", "version"))("one with files in LFS", async () => {
    const shop = createChecked({ ".gitattributes": "price.mjs filter=lfs -text" });
    shop.git("lfs", "install", "--local");
    shop.commit("Shop", SHOP);
    expect(shop.git("show", "HEAD:price.mjs")).toContain("git-lfs");
    shop.write(FLOORED);
    expect(await shop.check()).toMatchObject(BROKE);
    expect(readdirSync(shop.path).sort()).toEqual([
      ".evidence",
      ".git",
      ".gitattributes",
      "price.mjs",
      "price.test.mjs",
    ]);
  });
});
