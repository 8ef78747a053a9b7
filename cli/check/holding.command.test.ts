import { expect, test } from "vitest";
import {
  createChecked,
  goal,
  hasTool,
  NODE_TESTS,
  nodeTests,
  PRICE,
  ROUNDS,
  SHOP,
  TAXES,
} from "@/test/check";

const MEASURED = {
  command: [
    ...NODE_TESTS.command,
    "--experimental-test-coverage",
    "--test-reporter=lcov",
    "--test-reporter-destination=lcov.info",
  ],
  coverage: "lcov.info",
};

/** A change to each of so many functions, on every second line, with a new test for those that `held` names. */
function changeFunctions(count: number, held: number[], fields = {}) {
  const code = (value) =>
    [...Array(count).keys()].map((n) => `export const f${n} = () => ${value};\n\n`).join("");
  const shop = createChecked({
    ...goal(fields),
    "price.mjs": code(0),
    "price.test.mjs": nodeTests({ loads: "" }),
  });
  const tests = Object.fromEntries(held.map((n) => [`f${n} gives 1`, `assert.equal(price.f${n}(), 1)`]));
  shop.write({ "price.mjs": code(1), "price.test.mjs": nodeTests({ loads: "", ...tests }) });
  return shop;
}

test("probing finds the one unheld hunk among ten, and every report puts it first", async () => {
  const shop = changeFunctions(10, [0, 1, 2, 3, 4, 5, 7, 8, 9]);
  const { verdict, hunks } = await shop.check(["--probe"]);
  expect(verdict).toBe("proven");
  expect(hunks.map(({ state }) => state)).toEqual(["unheld", ...Array(9).fill("held")]);
  expect(hunks.slice(0, 2)).toMatchObject([
    { file: "price.mjs", from: 13, to: 13, cases: [] },
    { file: "price.mjs", from: 1, to: 1, cases: ["f0 gives 1"] },
  ]);
  const [terminal, markdown] = [await shop.run(["--probe"]), await shop.run(["--probe", "--markdown"])];
  expect(terminal.stdout).toMatch(
    /Tests hold 9 of 10 edits; read this one\.\n\nNo test would miss it:\n\n {2}price.mjs:13\n.*\+export const f6 = \(\) => 1;.*price.mjs:1 {2}f0 gives 1/s,
  );
  expect(markdown.stdout).toMatch(
    /### No test would miss it\n\n`price.mjs:13`.*- `price.mjs:1` by `f0 gives 1`/s,
  );
  expect((await shop.check(["--probe"])).executed).toBe(0);
});

test("with 3 held hunks among 40, the whole check makes at most 30 runs", async () => {
  const { hunks, executed } = await changeFunctions(40, [5, 22, 39]).check(["--probe"]);
  expect(hunks.filter(({ state }) => state !== "unheld")).toMatchObject(
    [11, 45, 79].map((from) => ({ from, state: "held" })),
  );
  expect(executed).toBeLessThanOrEqual(30);
});

test("when time runs out, what is left is not_probed, and the verdict stands", async () => {
  const shop = changeFunctions(3, [0], { command: ["sh", "-c", `sleep 2; ${NODE_TESTS.command.join(" ")}`] });
  expect(await shop.check(["--probe", "1"])).toMatchObject({
    status: 0,
    verdict: "proven",
    hunks: Array(3).fill({ state: "not_probed" }),
  });
});

test("a new file, a renamed one, lines that were only taken out and a last line without its end are all undone", async () => {
  const filler = "// A line that stays.\r\n".repeat(9);
  const shop = createChecked({
    ...goal(),
    "old.mjs": `${filler}export const a = 1;\r\n`,
    "price.mjs": 'export * from "./old.mjs";\n\nexport const gone = 1;\n\nexport const b = "é";',
    "price.test.mjs": nodeTests({ loads: "" }),
  });
  shop.git("mv", "old.mjs", "the new.mjs");
  shop.write({
    "README.md": "Prices",
    "extra.mjs": "export const c = 3;\n",
    "the new.mjs": `${filler}export const a = 2;\r\n`,
    "price.mjs": 'export * from "./the new.mjs";\nimport "./extra.mjs";\n\n\nexport const b = "è";',
    "price.test.mjs": nodeTests({ loads: "", a: "assert.equal(price.a, 2)", gone: "assert(!price.gone)" }),
  });
  const { hunks } = await shop.check(["--probe"]);
  expect(hunks.map(({ file, from, to, state, cases }) => `${file} ${from} ${to} ${state} ${cases}`)).toEqual([
    "price.mjs 5 5 unheld ",
    "price.mjs 3 3 held gone",
    "the new.mjs 10 10 held a",
    "extra.mjs 1 1 needed ",
    "price.mjs 1 2 needed ",
  ]);
});

test("coverage gives the changed lines that never ran, spares their probe, and calls a file that it lacks unmeasured", async () => {
  const body = (value) =>
    `${PRICE}export function refund(x) {\n  const fee = ${value};\n  return x - fee * ${value};\n}\n`;
  const shop = createChecked({ ...SHOP, ...goal(MEASURED), "price.mjs": body(1) });
  shop.write({ "price.mjs": body(2) });
  expect(await shop.check(["--probe"])).toMatchObject({
    executed: 2,
    lines: { changed: 2, executed: 0, missed: [{ file: "price.mjs", from: 4, to: 5 }], unmeasured: [] },
    hunks: [{ from: 4, to: 5, state: "unheld" }],
  });
  shop.write({ "price.mjs": body(2).replace("x / 5", "x * 0.2"), "unused.mjs": "export const a = 1;\n" });
  expect((await shop.run()).stdout).toContain(
    "The tests ran 1 of 3 changed lines. The coverage report leaves out 1 changed source file.",
  );
});

test.each([
  ["is cut off", "printf 'SF:price.mjs\\nDA:1,1\\n' > lcov.info", "lcov.info:2: it is cut off"],
  [
    "names no changed file",
    "printf 'SF:other.mjs\\nDA:1,1\\nend_of_record\\n' > lcov.info",
    "names none of the changed files",
  ],
  ["was only committed", "true", "wrote no file that matches lcov.info"],
])("a coverage file that %s says so, and covers nothing", async (_, writes, text) => {
  const fields = {
    command: ["sh", "-c", `${writes}; ${NODE_TESTS.command.join(" ")}`],
    coverage: "lcov.info",
  };
  const shop = createChecked({
    ...SHOP,
    ...goal(fields),
    "lcov.info": "SF:price.mjs\nDA:2,1\nend_of_record\n",
  });
  shop.write({ "price.mjs": PRICE.replace("x / 5", "x * 0.2") });
  const { verdict, lines, reasons } = await shop.check();
  expect([verdict, lines]).toEqual(["unbroken", undefined]);
  expect(reasons).toContainEqual({ code: "not_measured", text: expect.stringContaining(text) });
});

const GO = (body) => `package tax\n\nfunc Rate(x int) int {\n${body}\treturn x / 5\n}\n`;
const SCRIPT = (body) => `exports.rate = function (x) {\n${body}  return x / 5;\n};\n`;
const GUARD = "  if (x < 0) {\n    throw new Error();\n  }\n";
const withScript = (script, test) => ({
  "package.json": { scripts: { test: script } },
  "rate.js": SCRIPT(""),
  "rate.test.js": `${test}test("rate", () => { require("./rate.js").rate(5); });`,
});

test.for([
  ["node", withScript("node --test", 'const test = require("node:test");'), { "rate.js": SCRIPT(GUARD) }, 3],
  ["jest", withScript("jest", ""), { "rate.js": SCRIPT(GUARD) }, 3],
  ["bun", withScript("bun test", 'const { test } = require("bun:test");'), { "rate.js": SCRIPT(GUARD) }, 3],
  [
    "go",
    {
      "go.mod": "module example.test/shop\n\ngo 1.19\n",
      "tax/rate.go": GO(""),
      "shop_test.go":
        'package shop\n\nimport (\n"testing"\n"example.test/shop/tax"\n)\n\nfunc TestRate(t *testing.T) { tax.Rate(5) }\n',
    },
    { "tax/rate.go": GO("\tif x < 0 {\n\t\tpanic(x)\n\t}\n") },
    5,
  ],
  [
    "pytest",
    {
      "pyproject.toml": "[tool.pytest.ini_options]\n[tool.coverage.report]\nfail_under = 100\n",
      "rate.py": "def rate(x):\n    return x / 5\n",
      "test_rate.py": "from rate import rate\ndef test_rate():\n    rate(5)\n",
    },
    { "rate.py": "def rate(x):\n    if x < 0:\n        raise ValueError\n    return x / 5\n" },
    3,
  ],
])("the inferred goal of %s measures coverage", async ([name, before, after, line], { skip }) => {
  if (name === "go") skip(!hasTool("go", "version"));
  if (name === "pytest") skip(!hasTool("python3", "-c", "import pytest_cov"));
  const shop = createChecked(before);
  shop.write(after);
  const { verdict, lines } = await shop.check();
  expect([verdict, lines.missed]).toMatchObject(["unbroken", [{ file: Object.keys(after)[0], from: line }]]);
});

test("no coverage is measured where that would wake a threshold", async () => {
  const threshold = { coverageThreshold: { global: { lines: 100 } } };
  const shop = createChecked({ ...withScript("jest", ""), "jest.config.json": threshold });
  shop.write({ "rate.js": SCRIPT(GUARD) });
  const { verdict, lines } = await shop.check();
  expect([verdict, lines]).toEqual(["unbroken", undefined]);
});

const SPECIAL_CASED = { "price.mjs": PRICE.replace("x / 5", "(x === 10 ? 2 : 0)") };

function withHeldOut(tests, files = SHOP) {
  const shop = createChecked({ ...files, ...goal({ heldOut: "exam" }) });
  shop.git("switch", "--quiet", "--create", "exam");
  shop.commit("Hold out", { "zebra.test.mjs": nodeTests(tests) });
  shop.git("switch", "--quiet", "main");
  return shop;
}

test("code that special-cases the visible tests is broken under held-out ones, and no output names them", async () => {
  const shop = withHeldOut({ "zebra pays tax": "assert.equal(price.tax(31415), 6283)" });
  shop.write(SPECIAL_CASED);
  expect(await shop.check()).toMatchObject({
    status: 1,
    summary: "Broken: 1 held-out test broke.",
    cases: [{ fact: "broke", count: 1 }],
  });
  for (const format of [[], ["--json"], ["--markdown"]]) {
    const { stdout, stderr } = await shop.run(["--no-cache", ...format]);
    expect(stdout + stderr).not.toMatch(/zebra|6283/);
  }
  shop.write({ "price.mjs": PRICE.replace("x / 5", "(2 * x) / 10") });
  expect(await shop.check()).toMatchObject({
    verdict: "unbroken",
    codes: ["nothing_broke", "held_out_passed"],
  });
});

test("a held-out test that failed before breaks only a change that was to make it pass", async () => {
  const shop = withHeldOut({ "zebra gets a discount": "assert.equal(price.discount(50), 45)" });
  const withDiscount = (body) => ({
    "price.mjs": `${PRICE}export const discount = (x) => ${body};\n`,
    "price.test.mjs": nodeTests({ ...ROUNDS, ...TAXES, discounts: "assert.equal(price.discount(10), 9)" }),
  });
  shop.write(withDiscount("9"));
  expect((await shop.check()).verdict).toBe("proven");
  expect((await shop.check(["--expect-held-out"])).verdict).toBe("broken");
  shop.write(withDiscount("x * 0.9"));
  expect((await shop.check(["--expect-held-out"])).verdict).toBe("proven");
});

test("the held-out branch's old copy of a visible test does not come back", async () => {
  const shop = withHeldOut({ "zebra pays tax": "assert.equal(price.tax(5), 1)" });
  shop.write({
    "price.mjs": PRICE.replace("Math.round", "Math.floor"),
    "price.test.mjs": nodeTests({ ...TAXES, "rounds half up": "assert.equal(price.round(2.5), 2)" }),
  });
  expect((await shop.check()).verdict).toBe("needs_review");
});

test("a clone without the held-out tests says so, and has no verdict if they were expected", async () => {
  const shop = createChecked({ ...SHOP, ...goal({ heldOut: "exam" }) });
  shop.write(SPECIAL_CASED);
  expect(await shop.run()).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("This clone has no exam."),
  });
  expect((await shop.check(["--expect-held-out"])).verdict).toBe("unknown");
  const plain = createChecked();
  plain.write(SPECIAL_CASED);
  expect(await plain.run(["--expect-held-out"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("heldOut"),
  });
});
