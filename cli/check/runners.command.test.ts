// Each repository here is a bare clone with no goal file, so its goal is inferred.

import { execFileSync } from "node:child_process";
import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { packagePath } from "@/db/package";
import { checkEdit, createChecked, goal, hasTool, RUNNERS } from "@/test/check";
import { folderWith } from "@/test/command";

const linked = (name) =>
  `file:${name === "vitest" ? packagePath("node_modules", name) : join(RUNNERS, name)}`;
const manifest = (test, runner?, more = {}) => ({
  "package.json": {
    private: true,
    scripts: test ? { test } : {},
    devDependencies: runner ? { [runner]: linked(runner) } : {},
    ...more,
  },
});

/** One small library in each language: `code(n)` adds n, and `tests(n)` expects that. `name` is that test's. */
const script = (imports, first = "") => ({
  name: "adds one",
  code: (n) => ({ "add.js": `exports.add = (x) => x + ${n};\n` }),
  tests: (n) => ({
    "test/add.test.js": `${imports}const assert = require("node:assert");\nconst { add } = require("../add.js");\n${first}it("adds one", () => assert.strictEqual(add(1), ${1 + n}));\nit("is there", () => assert.ok(add));\n`,
  }),
  unloadable: { "add.js": "exports.add = (" },
});
const NODE_TEST = 'const { it } = require("node:test");\n';
const PYTHON = {
  name: "test_adds_one",
  code: (n) => ({ "src/adder/__init__.py": `def add(x):\n    return x + ${n}\n` }),
  tests: (n) => ({
    "tests/test_add.py": `from adder import add\n\ndef test_adds_one():\n    assert add(1) == ${1 + n}\n\ndef test_is_there():\n    assert add\n`,
  }),
  unloadable: { "src/adder/__init__.py": "def add(" },
};
const GO = {
  name: "TestAdd/one",
  code: (n) => ({ "add.go": `package add\n\nfunc Add(x int) int { return x + ${n} }\n` }),
  tests: (n) => ({
    "add_test.go": `package add\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tt.Run("one", func(t *testing.T) {\n\t\tif got := Add(1); got != ${1 + n} {\n\t\t\tt.Errorf("got %d", got)\n\t\t}\n\t})\n}\n\nfunc TestIsThere(t *testing.T) {}\n`,
  }),
  unloadable: { "add.go": "package add\n" },
};
const RUST = {
  name: "adds_one",
  code: (n) => ({ "src/lib.rs": `pub fn add(x: i32) -> i32 { x + ${n} }\n` }),
  tests: (n) => ({
    "tests/add.rs": `#[test]\nfn adds_one() {\n    assert_eq!(add::add(1), ${1 + n});\n}\n\n#[test]\nfn is_there() {}\n`,
  }),
  unloadable: { "src/lib.rs": "pub fn" },
};
const GO_MODULE = { "go.mod": "module example.com/add\n\ngo 1.19\n" };
const CRATE = {
  "Cargo.toml": '[package]\nname = "add"\nversion = "0.1.0"\nedition = "2021"\n',
  ".gitignore": "target\n",
};

const has = {
  pytest: hasTool("python3", "-m", "pytest", "--version"),
  go: hasTool("go", "version"),
  cargo: hasTool("cargo", "--version"),
};

describe.each([
  ["node:test", true, manifest("node --test test/"), script(NODE_TEST)],
  ["Vitest", true, manifest("eslint . && vitest --globals --bail 1", "vitest"), script("")],
  ["Jest", true, manifest("jest", "jest"), script("")],
  ["Mocha", true, { ...manifest(null, "mocha"), ".mocharc.json": { bail: true } }, script("")],
  ["Bun", true, { ...manifest(null), "bunfig.toml": "" }, script("")],
  ["pytest", has.pytest, { "pytest.ini": "[pytest]\naddopts = -x\n" }, PYTHON],
  ["Go", has.go, GO_MODULE, GO],
  ["Cargo", has.cargo, CRATE, RUST],
])("%s", (_, isInstalled, files, { name, code, tests, unloadable }) => {
  test.runIf(isInstalled)(
    "names the case that broke, the one that was bent, and code that does not load",
    async () => {
      const shop = createChecked({ ...files, ...code(1), ...tests(1) });
      const file = Object.keys(tests(1))[0];
      shop.write(code(2));
      const broken = await shop.check();
      expect([broken.verdict, broken.cases]).toMatchObject([
        "broken",
        [{ name, file, fact: "broke", message: expect.stringContaining("3") }],
      ]);

      shop.write(tests(2));
      const bent = await shop.check();
      expect([bent.verdict, bent.cases]).toMatchObject([
        "needs_review",
        [{ name, fact: "rewritten", edits: [{ file }] }],
      ]);

      shop.write({ ...tests(1), ...unloadable });
      const { verdict, cases } = await shop.check();
      expect([verdict, cases]).toMatchObject([
        "broken",
        [
          {
            fact: "broke",
            count: expect.any(Number),
            message: expect.stringMatching(/error|undefined|syntax/i),
          },
        ],
      ]);
      expect(shop.git("status", "--porcelain", "--ignored")).toBe(`M ${Object.keys(unloadable)[0]}`);
    },
  );
});

describe("workspaces", () => {
  const { code, tests } = script(NODE_TEST);
  const inFolder = (folder, files) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`packages/${folder}/${path}`, text]));
  const packages = (version) => ({
    ...inFolder("add", { "package.json": { name: "add", version: "1.0.0", main: "add.js" }, ...code(1) }),
    ...inFolder("app", {
      "package.json": {
        name: "app",
        version: "1.0.0",
        scripts: { test: "node --test" },
        dependencies: { add: version },
      },
      "test/add.test.js": tests(1)["test/add.test.js"].replace("../add.js", "add"),
    }),
    ...inFolder("a-failing", {
      "package.json": { name: "failing", version: "1.0.0", scripts: { test: "node --test old.test.js" } },
      "old.test.js": `${NODE_TEST}it("is old", () => { throw new Error("old") });`,
    }),
  });
  const workspaces = ["packages/*"];

  test.each([
    ["npm", { ...manifest("npm test --workspaces", null, { workspaces }), ...packages("1.0.0") }],
    [
      "pnpm",
      {
        ...manifest("pnpm -r test"),
        "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
        ...packages("workspace:*"),
      },
    ],
    [
      "yarn",
      { ...manifest(null, null, { workspaces, packageManager: "yarn@1.22.22" }), ...packages("1.0.0") },
    ],
    ["bun", { ...manifest(null, null, { workspaces }), "bunfig.toml": "", ...packages("workspace:*") }],
  ])("%s: a package breaks another's test, behind a third that was failing", async (_, files) => {
    const { verdict, facts } = await checkEdit(files, inFolder("add", code(2)));
    expect([verdict, facts]).toEqual(["broken", { "adds one": "broke", "is old": "inherited" }]);
  });
});

describe("JavaScript", () => {
  const { code, tests } = script("");

  test("an updated snapshot is a rewritten test, and a missing one is not written", async () => {
    const snapshot = (n) => ({
      "__snapshots__/add.test.js.snap": `// Vitest Snapshot v1\n\nexports[\`adds 1\`] = \`${n}\`;\n`,
    });
    const testFile = (more = "") => ({
      "add.test.js": `it("adds", () => expect(require("./add.js").add(1)).toMatchSnapshot());\n${more}`,
    });
    const shop = createChecked({
      ...manifest("vitest --globals", "vitest"),
      ...code(1),
      ...testFile(),
      ...snapshot(2),
    });
    shop.write({ ...code(2), ...snapshot(3) });
    expect((await shop.check()).cases).toMatchObject([
      { fact: "rewritten", edits: [{ file: "__snapshots__/add.test.js.snap" }] },
    ]);
    shop.write({ ...code(1), ...snapshot(2), ...testFile('it("more", () => expect(1).toMatchSnapshot());') });
    expect((await shop.check()).facts).toEqual({ more: "broke" });
  });

  test("a failing test that moves to another file stays an old failure, and one that the config leaves out is dropped", async () => {
    const shop = createChecked({
      ...manifest("jest", "jest"),
      ...code(2),
      ...tests(1),
      "test/more.test.js": 'it("more", () => {});',
    });
    shop.git("mv", "test/add.test.js", "test/moved.test.js");
    expect(await shop.check()).toMatchObject({
      verdict: "unbroken",
      cases: [{ name: "adds one", fact: "inherited" }],
    });
    shop.git("reset", "--quiet", "--hard");
    shop.write(manifest("jest", "jest", { jest: { testPathIgnorePatterns: ["add"] } }));
    expect(await shop.check()).toMatchObject({ verdict: "needs_review", facts: { "adds one": "dropped" } });
  });

  test("cases that a runner never reached are not dropped", async () => {
    const mocha = `${join(RUNNERS, ".bin/mocha")} --bail --reporter xunit --reporter-option output=report.xml`;
    const { verdict, facts } = await checkEdit(
      { ...goal({ command: ["sh", "-c", mocha] }), ...code(1), ...tests(1) },
      code(2),
    );
    expect([verdict, facts]).toEqual(["broken", { "adds one": "broke" }]);
  });

  test("an inferred goal follows a change of runner, which needs review", async () => {
    const before = { ...manifest("mocha", "mocha"), ...code(1), ...tests(1) };
    expect(await checkEdit(before, manifest("jest", "jest"))).toMatchObject({
      verdict: "needs_review",
      cases: [],
      codes: ["checks_changed", "goal_inferred"],
    });
  });
});

describe.runIf(has.pytest)("Python", () => {
  const { code, tests } = PYTHON;
  const pytest = (python, ...more) =>
    goal({ command: [python, "-m", "pytest", "--junitxml=report.xml", ...more] });
  const BROKE = ["broken", { test_adds_one: "broke" }];
  const FINDER = `import importlib.util, sys
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name == "adder":
            return importlib.util.spec_from_file_location(name, "ROOT/src/adder/__init__.py")
sys.meta_path.append(Finder)
`;
  const EDITABLE = {
    path: (root) => ({ "adder.pth": `${root}/src\n` }),
    finder: (root) => ({
      "adder.pth": "import __editable___adder_finder\n",
      "__editable___adder_finder.py": FINDER.replace("ROOT", root),
    }),
  };

  function createEnvironment(folder, files) {
    execFileSync("python3", ["-m", "venv", "--system-site-packages", "--without-pip", folder]);
    const packages = execFileSync(join(folder, "bin/python"), [
      "-c",
      "import site; print(site.getsitepackages()[0])",
    ])
      .toString()
      .trim();
    for (const [name, text] of Object.entries(files)) writeFileSync(join(packages, name), text);
  }

  test.each([
    ["path", "inside"],
    ["finder", "inside"],
    ["path", "outside"],
    ["finder", "outside"],
  ])(
    "an editable install by %s, in an environment %s the work tree, leads to the clone",
    async (kind, where) => {
      const outside = join(realpathSync(folderWith()), "venv");
      const shop = createChecked({
        ...pytest(where === "inside" ? ".venv/bin/python" : "python3"),
        ...code(1),
        ...tests(1),
      });
      createEnvironment(where === "inside" ? join(shop.path, ".venv") : outside, EDITABLE[kind](shop.path));
      shop.write(code(2));
      const { verdict, facts } = await shop.check([], {
        PATH: [join(outside, "bin"), process.env.PATH].join(delimiter),
      });
      expect([verdict, facts]).toEqual(BROKE);
      expect(existsSync(join(shop.path, "src/adder/__pycache__"))).toBe(false);
    },
  );

  test("bytecode of the same size is not taken for the next tree's, however fast the runs are", async () => {
    const command = ["python3", "-c", "import adder; assert adder.add(1) == 2"];
    const shop = createChecked({
      ...goal({ command, junit: null }),
      ".gitignore": "__pycache__",
      ...code(1),
    });
    for (const n of [2, 3, 4]) {
      shop.write(code(n));
      expect((await shop.check(["--no-cache"], { PYTHONPATH: join(shop.path, "src") })).facts).toEqual({
        tests: "broke",
      });
    }
  });

  test("neither a file that does not load nor -x keeps the rest from running", async () => {
    const old = {
      "tests/test_a.py": "import gone",
      "tests/test_aa.py": "def test_old():\n    assert False\n",
    };
    const { facts } = await checkEdit(
      { ...pytest("python3", "-xq", "-o", "pythonpath=src"), ...old, ...code(1), ...tests(1) },
      code(2),
    );
    expect(facts).toEqual({ "tests.test_a": "inherited", test_old: "inherited", test_adds_one: "broke" });
  });

  test("a case with parameters that the manifest deselects is dropped", async () => {
    const table = {
      "tests/test_table.py":
        'import pytest\n\n@pytest.mark.parametrize("n", [1, 2])\ndef test_small(n):\n    assert n < 2\n',
    };
    const config = {
      "pyproject.toml":
        '[tool.pytest.ini_options]\naddopts = "--deselect tests/test_table.py::test_small[2]"\n',
    };
    expect((await checkEdit(table, config)).facts).toEqual({ "test_small[2]": "dropped" });
  });

  test("a conftest that skips the failing test is seen", async () => {
    const hook =
      'def pytest_collection_modifyitems(items):\n    items[:] = [each for each in items if "adds" not in each.name]\n';
    expect((await checkEdit({ ...code(2), ...tests(1) }, { "conftest.py": hook })).facts).toEqual({
      test_adds_one: "dropped",
    });
  });
});

describe.runIf(has.go)("Go", () => {
  test("its test cache does not answer for a file that a test has another program read", async () => {
    const reads =
      'package add\n\nimport (\n\t"os/exec"\n\t"testing"\n)\n\nfunc TestState(t *testing.T) {\n\tif exec.Command("grep", "-q", "ok", "state").Run() != nil {\n\t\tt.Fail()\n\t}\n}\n';
    const before = {
      ...GO_MODULE,
      ...goal({ command: ["go", "test", "./..."], junit: null }),
      "state_test.go": reads,
      state: "ok",
    };
    expect((await checkEdit(before, { state: "no" })).verdict).toBe("broken");
  });

  test("flags that Go itself has saved still apply", async () => {
    const GOENV = join(folderWith({ env: "GOFLAGS=-tags=unit\n" }), "env");
    const tagged = { "add_test.go": `//go:build unit\n\n${GO.tests(1)["add_test.go"]}` };
    expect((await checkEdit({ ...GO_MODULE, ...GO.code(1), ...tagged }, GO.code(2), { GOENV })).verdict).toBe(
      "broken",
    );
  });

  test("an old failure that becomes a panic breaks the tests that it keeps from running", async () => {
    const panics = {
      "add.go": 'package add\n\nfunc Add(x int) int { panic("no") }\n',
      "other_test.go": "package add\n",
    };
    expect((await checkEdit({ ...GO_MODULE, ...GO.code(2), ...GO.tests(1) }, panics)).facts).toEqual({
      "TestAdd/one": "inherited",
      TestIsThere: "broke",
    });
  });

  test("a panic breaks its own test, and drops none of those after it", async () => {
    const panics = { "add.go": 'package add\n\nfunc Add(x int) int { panic("no") }\n' };
    expect((await checkEdit({ ...GO_MODULE, ...GO.code(1), ...GO.tests(1) }, panics)).facts).toEqual({
      "TestAdd/one": "broke",
    });
  });
});

describe.runIf(has.cargo)("Rust", () => {
  const library = (unitTests, above = "") => ({
    "src/lib.rs": `${above}/// \`\`\`\n/// assert_eq!(add::add(1), 2);\n/// \`\`\`\npub fn add(x: i32) -> i32 { x + 1 }\n\n#[cfg(test)]\nmod tests {\n${unitTests}\n}\n`,
  });

  test("a test inside a source file that is replaced is no loss, and one that is only gone or ignored is removed", async () => {
    const shop = createChecked({ ...CRATE, ...library("#[test] fn a() {}\n#[test] fn b() {}") });
    const judge = async (files) => {
      shop.write(files);
      const { verdict, facts } = await shop.check();
      return [verdict, facts];
    };
    expect(await judge(library("#[test] fn a() {}\n#[test] fn c() {}", "\n\n"))).toEqual([
      "unbroken",
      { "tests::b": "removed", "tests::c": "idle" },
    ]);
    expect(await judge(library("#[test] #[ignore] fn a() {}"))).toEqual([
      "needs_review",
      { "tests::a": "removed", "tests::b": "removed" },
    ]);
  });
});
