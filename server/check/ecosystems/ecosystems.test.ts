import { afterEach, describe, expect, test, vi } from "vitest";
import { GoalFile } from "@/server/contract/jobs";
import { folderWith } from "@/test/command";
import { inferRecipe } from ".";
import { toProject } from "./project";
import { toScript } from "./shell";

const JEST =
  "--ci --bail=0 --json --outputFile=.evidence/local/report.json --coverage --coverageProvider=v8 --coverageReporters=lcovonly --coverageDirectory=.evidence/local/report";
const MOCHA = "--no-bail --reporter=xunit --reporter-option=output=.evidence/local/report.xml";
const PYTEST = "-m pytest --continue-on-collection-errors --maxfail=0 --junitxml=.evidence/local/report.xml";
const npm = (scripts, more = {}) => ({ "package.json": JSON.stringify({ scripts, ...more }) });

async function infer(files, installed = {}) {
  const project = toProject(folderWith(installed), Object.keys(files), async (path) =>
    Buffer.from(files[path]),
  );
  const recipe = (await inferRecipe(project))?.recipe;
  if (!recipe) return undefined;
  const { command, setup, ...rest } = GoalFile.parse({ key: "tests", ...recipe });
  return { ...rest, command: toScript(command), setup: setup ? toScript(setup) : undefined };
}

afterEach(() => vi.unstubAllEnvs());

describe("a test script", () => {
  test.each([
    [{ test: "jest" }, `npm test -- ${JEST}`],
    [{ test: "cross-env TZ=UTC nyc mocha 'test/**/*.js'" }, `npm test -- ${MOCHA}`],
    [{ test: "node --experimental-vm-modules node_modules/jest/bin/jest.js" }, `npm test -- ${JEST}`],
    [{ test: "TZ=UTC mocha -R dot --bail spec/" }, `npm exec --call 'TZ=UTC mocha spec/ ${MOCHA}'`],
    [{ test: "jest --watch --bail 2 src" }, `npm exec --call 'jest src ${JEST}'`],
    [
      { test: "npm run lint && tsc --noEmit && jest && prettier -c .", lint: "x" },
      `npm exec --call 'jest ${JEST}'`,
    ],
    [
      { pretest: "npm run build", build: "tsc", test: "jest" },
      `npm exec --call 'npm run build && jest ${JEST}'`,
    ],
    [{ test: "CI=1 npm run unit -- src", unit: "jest" }, `npm exec --call 'CI=1 jest src ${JEST}'`],
    [{ test: "cd app && jest" }, `npm test -- ${JEST.replaceAll("=.evidence", "=../.evidence")}`],
    [
      { test: "run-s test:*", "test:lint": "x", "test:unit": "jest", "test:api": "mocha" },
      `npm exec --call 'failed=0; jest ${JEST} || failed=1; mocha ${MOCHA.replace("report.", "report-1.")} || failed=1; exit $failed'`,
    ],
    [{ test: "ava" }, "npm test"],
    [{ test: "npm run again", again: "npm test" }, "npm test"],
  ])("%j", async (scripts, command) => {
    expect((await infer(npm(scripts))).command).toBe(command);
  });

  test.each([
    [{}, "npm install --no-save --no-audit --no-fund", "npm test --"],
    [{ "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile", "pnpm test"],
    [{ "yarn.lock": "" }, "yarn install --frozen-lockfile", "yarn test"],
    [{ "yarn.lock": "", ".yarnrc.yml": "" }, "yarn install --immutable", "yarn test"],
    [{ "bun.lockb": "" }, "bun install --frozen-lockfile", "bun run test"],
  ])("beside %j", async (files, setup, start) => {
    const found = await infer({ ...npm({ test: "jest" }, { devDependencies: { jest: "30" } }), ...files });
    expect(found).toMatchObject({ setup, command: `${start} ${JEST}`, jest: ".evidence/local/*.json" });
  });

  test("that is missing gives way to the runner's config and the lock file", async () => {
    const files = {
      ...npm({}, { devDependencies: { vitest: "4" } }),
      "vitest.config.ts": "",
      "bun.lock": "",
      "src/a.test.ts": "",
    };
    expect(await infer(files)).toMatchObject({
      setup: "bun install --frozen-lockfile",
      command: expect.stringMatching(/^bun run sh -c 'vitest --run/),
    });
    const workflow = { ".github/workflows/ci.yml": "steps:\n  - run: bun test\n" };
    expect((await infer({ ...files, ...workflow }))?.command).toContain("bun test");
  });

  test.each([
    ["vitest", { "@vitest/coverage-v8": "4" }, true],
    ["vitest", {}, false],
    ["node --import tsx --test", {}, false],
  ])("%s with %j measures coverage: %s", async (test, devDependencies, measures) => {
    expect(Boolean((await infer(npm({ test }, { devDependencies }))).coverage)).toBe(measures);
  });

  test("is read the same with a byte order mark and CRLF, and a broken manifest is named", async () => {
    const saved = { "package.json": `\uFEFF{\r\n"scripts": {"test": "jest"}\r\n}\r\n` };
    expect(await infer(saved)).toEqual(await infer(npm({ test: "jest" })));
    await expect(infer({ "package.json": "{\n,}" })).rejects.toThrow(/package.json:2: the JSON is malformed/);
  });
});

describe("Python", () => {
  const project = (more = "") => ({
    "pyproject.toml": `[project]\nname = "a"\n${more}\n[tool.pytest.ini_options]\n`,
  });
  const EXTRA = project('optional-dependencies.tests = ["freezegun", "pytest>=8"]');

  test.each([
    ["nothing to install", project(), {}, undefined, "python3"],
    ["only test files", { "test_a.py": "" }, {}, undefined, "python3"],
    ["an environment in the work tree", EXTRA, { "env/pyvenv.cfg": "" }, undefined, "env/bin/python"],
    [
      "uv",
      { ...EXTRA, "uv.lock": "" },
      {},
      /^uv sync --frozen --all-packages --extra tests$/,
      "uv run --no-sync python",
    ],
    ["an extra", EXTRA, {}, /-m venv .* --editable .*\.\[tests\]/, ".evidence/local/venv/bin/python"],
    [
      "requirements",
      { "requirements-dev.txt": "# Tools\r\npytest\r\nfreezegun\r\n" },
      {},
      /--requirement requirements-dev.txt/,
      ".evidence/local/venv/bin/python",
    ],
  ])("with %s", async (_, files, installed, setup, python) => {
    for (const name of ["VIRTUAL_ENV", "PATH"]) vi.stubEnv(name, "");
    expect(await infer(files, installed)).toMatchObject({
      setup: setup && expect.stringMatching(setup),
      command: `${python} ${PYTEST}`,
    });
  });

  test.each([
    ["", "report.xml --cov --cov-fail-under=0 --cov-report"],
    ['addopts = [\n  "--cov=a",\n]', "report.xml --cov-report"],
  ])(
    "measures coverage if pytest-cov is listed, and keeps a project's own way: %j",
    async (options, flags) => {
      const text = `[dependency-groups]\ndev = ["pytest", "pytest-cov>=5"]\n[tool.pytest.ini_options]\n${options}`;
      expect(await infer({ "pyproject.toml": text, "uv.lock": "" })).toMatchObject({
        command: expect.stringContaining(flags),
        coverage: ".evidence/local/coverage.xml",
      });
    },
  );

  test("carries a version file that only an install writes", async () => {
    const files = project('[tool.hatch]\nbuild.hooks.vcs.version-file = "a/_version.py"');
    expect((await infer(files, { ".venv/pyvenv.cfg": "" })).carry).toEqual(["a/_version.py"]);
  });
});

test.each([
  [
    { "go.mod": "module a\n", Makefile: "test:\n" },
    {
      command: "go test -json -count=1 -coverprofile=.evidence/local/cover.out -coverpkg=./... ./...",
      output: "go",
    },
  ],
  [
    { "go.work": "go 1.22\r\n\r\nuse (\r\n\t.\r\n\t./tools // Helpers\r\n)\r\nuse ./api/\r\n" },
    { command: expect.stringContaining("-coverpkg=./...,./tools/...,./api/... ./... ./tools/... ./api/...") },
  ],
  [
    { "Cargo.toml": "", ...npm({ test: "ava" }) },
    { command: "cargo test --workspace --no-fail-fast", output: "cargo" },
  ],
  [
    { "pom.xml": "", mvnw: "" },
    { command: expect.stringMatching(/^\.\/mvnw .* test$/), junit: "**/target/surefire-reports/TEST-*.xml" },
  ],
  [
    { "build.gradle.kts": "" },
    {
      command: expect.stringMatching(/^gradle .* cleanTest test$/),
      junit: "**/build/test-results/**/TEST-*.xml",
    },
  ],
  [{ Makefile: "test: all\n", "test_a.py": "" }, { command: "make test" }],
])("%j", async (files, expected) => {
  expect(await infer(files)).toMatchObject(expected);
});

test("nothing is inferred from npm's placeholder", async () => {
  expect(await infer(npm({ test: 'echo "Error: no test specified" && exit 1' }))).toBeUndefined();
});
