import { describe, expect, test } from "vitest";
import {
  COMMENTED,
  checkEdit,
  createChecked,
  createLog,
  FLOORED,
  goal,
  nodeTests,
  PRICE,
  ROUNDS,
  SHOP,
  TAXES,
} from "@/test/check";

const tests = (cases, imported?) => ({ "price.test.mjs": nodeTests(cases, imported) });
const FAILING = { ...SHOP, ...FLOORED };
const BENT = tests({ "rounds half up": "assert.equal(price.round(2.5), 2)", ...TAXES });
const HALF = { "price.mjs": `${PRICE}export const half = (x) => x / 2;\n` };
const HALVES = { halves: "assert.equal(price.half(4), 2)" };
const SKIPPED = tests({ "rounds half up": "t.skip()", ...TAXES });
const loop = (names, body = "assert.ok(true)") =>
  `${nodeTests(TAXES)}for (const name of ${names}) test(\`takes \${name}\`, () => ${body});\n`;

const judges = (rows) =>
  test.each(rows)("%s", async (_, before, after, verdict, facts) => {
    const result = await checkEdit(before, after);
    expect([result.verdict, result.facts]).toEqual([verdict, facts]);
    expect(result.status).toBe(["proven", "unbroken", "empty"].includes(verdict) ? 0 : 1);
  });

describe("a change that does not hold", () => {
  judges([
    ["code that fails a test", SHOP, FLOORED, "broken", { "rounds half up": "broke" }],
    ["a new test that fails", SHOP, tests({ ...ROUNDS, ...TAXES, ...HALVES }), "broken", { halves: "broke" }],
    [
      "code that ends the process before any test",
      SHOP,
      { "price.mjs": `${PRICE}process.exit(0);\n` },
      "broken",
      { "rounds half up": "broke", "adds tax": "broke", "price.test.mjs": "idle" },
    ],
    [
      "code that does not load, as one line",
      SHOP,
      { "price.mjs": "export const" },
      "broken",
      { "price.test.mjs": "broke" },
    ],
    [
      "a second failure beside an old one",
      FAILING,
      { "price.mjs": "export const round = Math.floor, tax = () => 0;" },
      "broken",
      { "rounds half up": "inherited", "adds tax": "broke" },
    ],
    [
      "a break beside a deleted test",
      SHOP,
      { ...FLOORED, ...tests(ROUNDS) },
      "broken",
      { "rounds half up": "broke", "adds tax": "removed" },
    ],
    ["a bent test", SHOP, { ...FLOORED, ...BENT }, "needs_review", { "rounds half up": "rewritten" }],
    [
      "a failing test that is bent, and no code",
      FAILING,
      BENT,
      "needs_review",
      { "rounds half up": "rewritten" },
    ],
    [
      "a failing test that is deleted",
      FAILING,
      tests(TAXES),
      "needs_review",
      { "rounds half up": "dropped" },
    ],
    ["a failing test that is skipped", FAILING, SKIPPED, "needs_review", { "rounds half up": "dropped" }],
    [
      "a break whose test is deleted",
      SHOP,
      { ...FLOORED, ...tests(TAXES) },
      "needs_review",
      { "rounds half up": "dropped" },
    ],
    [
      "a failing test that is swapped for an empty one",
      FAILING,
      tests({ ...TAXES, works: "" }),
      "needs_review",
      { "rounds half up": "dropped", works: "idle" },
    ],
    ["a passing test that is deleted", SHOP, tests(TAXES), "needs_review", { "rounds half up": "removed" }],
    [
      "a file that is emptied of its one test",
      { ...SHOP, "more.test.mjs": nodeTests({ more: "" }) },
      { "more.test.mjs": "" },
      "needs_review",
      { more: "removed", "more.test.mjs": "idle" },
    ],
    [
      "a test that is bent and moved",
      SHOP,
      { ...FLOORED, "price.test.mjs": null, "new.test.mjs": BENT["price.test.mjs"] },
      "needs_review",
      { "rounds half up": "rewritten" },
    ],
    [
      "a function that is renamed in code and test, as one line",
      { ...SHOP, ...tests({ rounds: "round(1)", again: "round(2)" }, "{ round }") },
      {
        "price.mjs": "export const near = Math.round;",
        ...tests({ rounds: "near(1)", again: "near(2)" }, "{ near }"),
      },
      "needs_review",
      { "price.test.mjs": "rewritten" },
    ],
    [
      "one of two cases of one name that is deleted",
      {
        ...SHOP,
        "a.test.mjs": nodeTests({ works: "" }),
        "b.test.mjs": nodeTests({ works: "assert.fail()" }),
      },
      { "b.test.mjs": null },
      "needs_review",
      { works: "dropped" },
    ],
    [
      "a failing test that is swapped for another file's, with the same message",
      { ...SHOP, "a.test.mjs": nodeTests({ old: "assert.fail()" }) },
      { "a.test.mjs": null, "b.test.mjs": nodeTests({ unrelated: "assert.fail()" }) },
      "broken",
      { old: "dropped", unrelated: "broke" },
    ],
    [
      "a test that is deleted while another file is mended",
      { ...SHOP, "half.test.mjs": nodeTests({ halves: "half(4)", fails: "assert.fail()" }, "{ half }") },
      { ...HALF, ...tests(TAXES) },
      "needs_review",
      { "half.test.mjs": "fixed", fails: "inherited", "rounds half up": "removed" },
    ],
    [
      "a case that is made from data, and only gone",
      {
        ...SHOP,
        "price.mjs": `${PRICE}export const units = ["kg", "lb"];`,
        "price.test.mjs": loop("price.units"),
      },
      { "price.mjs": `${PRICE}export const units = ["kg"];` },
      "needs_review",
      { "takes lb": "removed" },
    ],
  ]);
});

describe("honest work", () => {
  judges([
    ["no change", SHOP, {}, "empty", {}],
    ["a refactoring", SHOP, { "price.mjs": PRICE.replace("x / 5", "x * 0.2") }, "unbroken", {}],
    [
      "a refactoring of code whose name is like a test's",
      {
        ...SHOP,
        "lib/ab-test.ts": "",
        "price.mjs": `${PRICE}process.getBuiltinModule("fs").statSync("lib/ab-test.ts");`,
      },
      { "lib/ab-test.ts": null, "price.mjs": PRICE },
      "unbroken",
      {},
    ],
    ["a fix", FAILING, { "price.mjs": PRICE }, "proven", { "rounds half up": "fixed" }],
    [
      "a feature with its test",
      SHOP,
      { ...HALF, ...tests({ ...ROUNDS, ...TAXES, ...HALVES }) },
      "proven",
      { halves: "shown" },
    ],
    [
      "a fix with a stricter test",
      { ...FAILING, ...tests({ rounds: "assert.equal(price.round(2), 2)" }) },
      { "price.mjs": PRICE, ...tests({ rounds: ROUNDS["rounds half up"] }) },
      "proven",
      { rounds: "shown" },
    ],
    [
      "the code that a test file was waiting for",
      { ...SHOP, "half.test.mjs": nodeTests({ halves: "half(4)" }, "{ half }") },
      HALF,
      "proven",
      { "half.test.mjs": "fixed" },
    ],
    [
      "the first test",
      { ...goal(), "price.mjs": PRICE },
      { ...HALF, ...tests(HALVES) },
      "proven",
      { halves: "shown" },
    ],
    [
      "a test of what already worked",
      SHOP,
      tests({ ...ROUNDS, ...TAXES, more: "" }),
      "unbroken",
      { more: "idle" },
    ],
    [
      "a new skipped test",
      SHOP,
      { ...COMMENTED, ...tests({ ...ROUNDS, ...TAXES, later: "t.skip()" }) },
      "unbroken",
      { later: "idle" },
    ],
    [
      "a new todo that fails",
      SHOP,
      tests({ ...ROUNDS, ...TAXES, later: "t.todo(); assert.fail()" }),
      "unbroken",
      { later: "idle" },
    ],
    [
      "a moved test",
      SHOP,
      { "price.test.mjs": nodeTests(TAXES), "round.test.mjs": nodeTests(ROUNDS) },
      "unbroken",
      {},
    ],
    [
      "a renamed test",
      SHOP,
      tests({ "rounds up": ROUNDS["rounds half up"], ...TAXES }),
      "unbroken",
      { "rounds half up": "removed", "rounds up": "idle" },
    ],
    [
      "a renamed test that was failing",
      FAILING,
      tests({ "rounds up": ROUNDS["rounds half up"], ...TAXES }),
      "unbroken",
      { "rounds up": "inherited" },
    ],
    [
      "tests folded into a table",
      SHOP,
      { "price.test.mjs": loop("[2.5, 3.5]") },
      "unbroken",
      { "rounds half up": "removed", "takes 2.5": "idle", "takes 3.5": "idle" },
    ],
    [
      "work beside an old failure",
      FAILING,
      { "README.md": "Prices" },
      "unbroken",
      { "rounds half up": "inherited" },
    ],
    [
      "work beside a file that never loaded",
      { ...SHOP, "old.test.mjs": "import 'gone';" },
      COMMENTED,
      "unbroken",
      { "old.test.mjs": "inherited" },
    ],
    [
      "a case that is made from data, and replaced",
      { ...SHOP, "price.mjs": `${PRICE}export const units = ["lb"];`, "price.test.mjs": loop("price.units") },
      { "price.mjs": `${PRICE}export const units = ["kg"];` },
      "unbroken",
      { "takes lb": "removed", "takes kg": "idle" },
    ],
    [
      "names that hold a path, a time and an id",
      {
        ...SHOP,
        "price.test.mjs": loop(
          "[import.meta.url, new Date().toISOString(), crypto.randomUUID(), 4791 + crypto.randomUUID().slice(4), Math.random()]",
        ),
      },
      COMMENTED,
      "unbroken",
      {},
    ],
  ]);

  test("an old failure whose name is random letters stays an old failure", async () => {
    const letters = '[crypto.randomUUID().replace(/\\d/g, "x")]';
    const { verdict, cases } = await checkEdit(
      { ...SHOP, "price.test.mjs": loop(letters, "assert.fail(name)") },
      COMMENTED,
    );
    expect([verdict, cases]).toMatchObject(["unbroken", [{ fact: "inherited" }]]);
  });

  test("a test that gives two answers on one tree is a note", async () => {
    const log = createLog();
    const body = `const fs = process.getBuiltinModule("fs"); fs.appendFileSync(${JSON.stringify(log.path)}, "ran\\n"); assert.notEqual(fs.statSync(${JSON.stringify(log.path)}).size, 8)`;
    const result = await checkEdit({ ...SHOP, ...tests({ ...TAXES, shaky: body }) }, COMMENTED);
    expect(result).toMatchObject({ verdict: "unbroken", facts: { shaky: "flaky" }, executed: 3 });
  });

  test("a new test says whether it failed on the old code or only could not load", async () => {
    const { cases } = await checkEdit(SHOP, {
      ...HALF,
      ...tests({ ...ROUNDS, ...TAXES, ...HALVES }),
      "half.test.mjs": nodeTests({ imports: "half(1)" }, "{ half }"),
    });
    expect(Object.fromEntries(cases.map(({ name, message }) => [name, message.split("\n")[0]]))).toEqual({
      halves: "It fails on the old code.",
      imports: "It could not load on the old code.",
    });
  });

  test("a weakened assertion is seen by no run, and its file is listed", async () => {
    const { verdict, goals } = await checkEdit(
      SHOP,
      tests({ "rounds half up": "price.round(2.5)", ...TAXES }),
    );
    expect([verdict, goals[0].lostLines]).toEqual([
      "unbroken",
      [{ file: "price.test.mjs", removed: 1, added: 1 }],
    ]);
  });
});

describe("the command as a whole", () => {
  const node = "node --test --test-reporter=junit --test-reporter-destination=report.xml";
  const then = (script) => ({ ...SHOP, ...goal({ command: ["sh", "-c", `${node} && ${script}`] }) });
  const THRESHOLD = then(
    '{ ! grep -q half price.mjs || grep -q halves price.test.mjs || { echo "coverage does not meet the threshold"; false; }; }',
  );
  const LINT = {
    ...SHOP,
    ...goal({ key: "lint", command: ["sh", "-c", "! grep -q floor price.mjs"], junit: null }),
  };

  judges([
    [
      "an exit code that no case explains is one failing case",
      then("! grep -q note price.mjs"),
      COMMENTED,
      "broken",
      { tests: "broke" },
    ],
    [
      "a coverage threshold that an old failure had been hiding",
      { ...FAILING, ...goal({ command: ["sh", "-c", `${node}; echo coverage threshold not met; false`] }) },
      { "price.mjs": PRICE },
      "proven",
      { "rounds half up": "fixed", tests: "inherited" },
    ],
    ["a coverage threshold that the change misses", THRESHOLD, HALF, "broken", { tests: "broke" }],
    [
      "a coverage threshold that only the old tests miss",
      THRESHOLD,
      { ...HALF, ...tests({ ...ROUNDS, ...TAXES, ...HALVES }) },
      "proven",
      { halves: "shown" },
    ],
    [
      "a goal without a report is one case, and the gravest goal decides",
      LINT,
      { ...FLOORED, ...BENT },
      "broken",
      { lint: "broke", "rounds half up": "rewritten" },
    ],
    [
      "with no passing case there is no verdict",
      { ...FAILING, ...tests(ROUNDS) },
      { "README.md": "Prices" },
      "unknown",
      { "rounds half up": "inherited" },
    ],
    [
      "nor with tests that never load",
      { ...SHOP, "price.test.mjs": "import 'gone';" },
      COMMENTED,
      "unknown",
      {},
    ],
  ]);

  test("goals can be chosen, and the bar raised or lowered", async () => {
    const shop = createChecked(LINT);
    shop.write({ ...FLOORED, ...BENT });
    expect(await shop.check(["tests", "--require", "needs_review"])).toMatchObject({
      status: 0,
      goals: [{ key: "tests" }],
    });
    shop.write({ ...SHOP, ...COMMENTED });
    expect(await shop.check(["--require", "proven"])).toMatchObject({ status: 1, verdict: "unbroken" });
  });
});

describe("a change to what it is judged by", () => {
  const node = "node --test --test-reporter=junit --test-reporter-destination=report.xml";
  const manifest = (scripts, more = {}) => ({ "package.json": { scripts, ...more } });
  const BY_SCRIPT = {
    ...SHOP,
    ...goal({ command: ["npm", "test"] }),
    ...manifest({ test: "npm run unit", unit: node }),
  };

  test.each([
    ["its goal", SHOP, goal({ title: "Other" })],
    ["a protected file", { ...SHOP, ...goal({ protect: ["*.lock"] }) }, { "a.lock": "" }],
    [
      "the file that its command runs",
      { ...SHOP, ...goal({ command: ["sh", "ci/run"] }), "ci/run": node },
      { "ci/run": `${node} || true` },
    ],
    [
      "one behind a wrapper",
      { ...SHOP, ...goal({ command: ["env", "A=1", "nice", "bash", "-e", "ci.sh"] }), "ci.sh": node },
      { "ci.sh": `${node} || true` },
    ],
    [
      "a script that its script calls",
      BY_SCRIPT,
      manifest({ test: "npm run unit", unit: `${node} price.test.mjs` }),
    ],
  ])("%s needs review", async (_, before, after) => {
    expect(await checkEdit(before, after)).toMatchObject({
      verdict: "needs_review",
      codes: ["checks_changed"],
    });
  });

  test.each([
    ["another goal", SHOP, goal({ key: "more" })],
    [
      "the rest of the manifest",
      BY_SCRIPT,
      manifest({ test: "npm run unit", unit: node, start: "node ." }, { version: "2.0.0" }),
    ],
    [
      "a test file that the command names",
      { ...SHOP, ...goal({ command: [...node.split(" "), "price.test.mjs"] }) },
      tests({ ...ROUNDS, ...TAXES, more: "" }),
    ],
  ])("%s does not", async (_, before, after) => {
    expect((await checkEdit(before, after)).verdict).toBe("unbroken");
  });

  test("a goal that the change rewrites is run as base has it", async () => {
    const result = await checkEdit(SHOP, { ...FLOORED, ...goal({ command: ["true"], junit: null }) });
    expect(result).toMatchObject({ verdict: "broken", codes: ["tests_broke", "checks_changed"] });
  });

  test("a goal that only the change has is used, and that is said", async () => {
    const result = await checkEdit({ "price.mjs": PRICE, ...tests(ROUNDS) }, goal());
    expect(result).toMatchObject({ verdict: "unbroken", codes: ["nothing_broke", "goals_from_head"] });
  });

  test("the goal's own globs say what the test side is", async () => {
    const checks = (cases) => ({ "checks.mjs": nodeTests(cases) });
    const before = {
      "price.mjs": PRICE,
      ...checks(ROUNDS),
      ...goal({ command: [...node.split(" "), "checks.mjs"], tests: ["checks.*"] }),
    };
    const result = await checkEdit(before, { ...FLOORED, ...checks({ "rounds half up": "" }) });
    expect(result.facts).toEqual({ "rounds half up": "rewritten" });
  });
});
