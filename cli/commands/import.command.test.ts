import { readdirSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ewb, folderWith } from "@/test/command";
import { corpusPath, corpusTable, hasCorpus } from "@/test/corpus";
import { useWorkbench } from "@/test/database";
import { createRepository } from "@/test/repository";

const workbench = useWorkbench();

const attempt = (id, more = {}) => ({
  type: "attempt",
  id,
  occurredAt: "2026-03-04T12:00:00Z",
  cohort: { capability: "fix-bug", agent: "codex" },
  result: "completed",
  ...more,
});
const ndjson = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const PASSING = '<testsuite name="cart"><testcase name="adds"/></testsuite>';
const FAILING =
  '<testsuite name="pay"><testcase name="refunds"><failure message="off by one"/></testcase></testsuite>';

async function imported(args, options?) {
  const { status, stdout, stderr } = await workbench().ewb(["import", ...args, "--json"], options);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}
const goals = async (project) => (await workbench().client.list("proofs", { project, limit: 200 })).items;
const projects = async () => (await workbench().client.listProjects()).map(({ key }) => key);

test.each([
  ["an array", "[", "{},", "{}]"],
  ["NDJSON", "", "{}\n", ""],
])("%s of 20 million empty objects is refused at the first, in a small heap", async (_, start, item, end) => {
  const cwd = folderWith({ "big.json": start + item.repeat(20_000_000) + end });
  const env = { NODE_OPTIONS: "--max-old-space-size=192" };
  expect(await ewb(["import", "big.json", "--project", "shop", "--dry-run"], { cwd, env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("big.json:1: type must be one of"),
  });
});

test("a dry run needs no server, and what it prints can be imported", async () => {
  const cwd = folderWith({ "report.xml": PASSING });
  const dry = await ewb(["import", "report.xml", "--project", "dry", "--goal", "unit", "--dry-run"], { cwd });
  expect(
    dry.stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).type),
  ).toEqual(["goal", "proof"]);
  expect(await imported(["-"], { input: dry.stdout })).toMatchObject({ accepted: 2 });
});

test("a folder's reports are one proof, which a second import does not add again", async () => {
  const cwd = folderWith({
    "out/a.xml": PASSING,
    "out/deep/b.XML": FAILING,
    "out/coverage.xml": "<coverage/>",
  });
  const args = [
    "out",
    "out/a.xml",
    "--project",
    "shop",
    "--goal",
    "unit",
    "--commit",
    "9f2c1e7",
    "--branch",
    "main",
  ];
  expect(await imported([...args, "--severity", "critical", "--title", "Unit tests"], { cwd })).toMatchObject(
    { accepted: 2 },
  );
  utimesSync(join(cwd, "out/a.xml"), 1e9, 1e9);
  utimesSync(join(cwd, "out/deep/b.XML"), 1e9, 1e9);
  expect(await imported(args, { cwd })).toMatchObject({ accepted: 0, duplicates: 1 });
  expect(await goals("shop")).toMatchObject([
    {
      key: "unit",
      title: "Unit tests",
      severity: "critical",
      state: "failed",
      current: { commit: "9f2c1e7", counts: { tests: 2, failed: 1 } },
    },
  ]);
});

test("jobs that all find the goal new all get their proof in", async () => {
  const cwd = folderWith({ "a.xml": PASSING });
  const results = await Promise.all(
    ["1", "2", "3"].map((n) =>
      imported(["a.xml", "-p", "race", "--goal", "unit", "--commit", `c${n}`, "--title", n], { cwd }),
    ),
  );
  expect(results.map(({ accepted }) => accepted).sort()).toEqual([1, 1, 2]);
});

test("a proof that does not become the current one says so", async () => {
  const cwd = folderWith({ "pass.xml": PASSING, "fail.xml": FAILING });
  const run = (...args) => workbench().ewb(["import", ...args, "-p", "branches", "--goal", "unit"], { cwd });
  expect((await run("pass.xml", "--branch", "main")).stdout).not.toContain("history");
  expect((await run("fail.xml", "--branch", "idea")).stdout).toContain("history: the goal follows main");
  expect((await run("fail.xml", "--branch", "main", "--ran-at", "2020-01-01T00:00:00Z")).stdout).toContain(
    "a later commit or run",
  );
  expect(await goals("branches")).toMatchObject([{ state: "passed" }]);
});

test("an import says what it created, and which options it could not follow", async () => {
  const { path: cwd, commit } = createRepository();
  commit("Start", { "report.xml": PASSING, "package.json": { type: "module" } });
  const args = ["import", "report.xml", "--project", "Fresh", "--goal", "unit"];
  expect((await workbench().ewb(args, { cwd })).stdout).toContain("Created the project fresh.");

  const again = await workbench().ewb([...args, "--severity", "critical", "--commit", "mian"], { cwd });
  expect(again.stdout).not.toContain("Created");
  expect(again.stderr).toContain("--severity is only for a new goal. unit exists, and keeps high.");
  expect(again.stderr).toContain("this repository has no commit mian");
  expect(await workbench().ewb(["import", "package.json", "--project", "fresh"], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("package.json does not look like junit, sarif, check, or evidence"),
  });
});

test("a pass of uncommitted changes does not clear the failure of the commit under them", async () => {
  const { path: cwd, commit, write } = createRepository();
  commit("Start", { "cart.js": "broken" });
  write({ "failing.xml": FAILING, "passing.xml": PASSING });
  const options = ["--project", "dirty", "--goal", "unit"];
  await imported(["failing.xml", ...options], { cwd });
  write({ "cart.js": "mended" });
  const { stdout } = await workbench().ewb(["import", "passing.xml", ...options], { cwd });
  expect(stdout).toContain("kept as history: the goal follows committed work, and stays failed.");
  expect(await goals("dirty")).toMatchObject([{ state: "failed", flaky: false }]);
});

test("a scan that is older than the one that stands says so", async () => {
  const scan = (endTimeUtc, results) =>
    JSON.stringify({
      version: "2.1.0",
      runs: [
        {
          tool: { driver: { name: "lint" } },
          invocations: [{ executionSuccessful: true, endTimeUtc }],
          results,
        },
      ],
    });
  const cwd = folderWith({
    "new.sarif": scan("2026-03-05T12:00:00Z", []),
    "old.sarif": scan("2026-03-04T12:00:00Z", [{ ruleId: "eval", message: { text: "No eval" } }]),
  });
  const said = async (file) =>
    (await workbench().ewb(["import", file, "--project", "Scanned"], { cwd })).stdout;
  expect(await said("new.sarif")).not.toContain("history");
  expect(await said("old.sarif")).toContain("kept as history, and opens no finding");
});

test("a whole mission folder leaves another's mark as partial, and a retracted one says that it stays out", async () => {
  const register = (name) => `${name}/.geas/missions/mission-20260101-${name}/evolution/debt-register.json`;
  const cwd = folderWith({ [register("broken")]: "{", [register("whole")]: '{"items": []}' });
  const { client, ewb } = workbench();
  for (const name of ["broken", "whole"]) await imported([name, "--project", "folders"], { cwd });
  const { snapshot, items } = await client.list("activity", { project: "folders", state: "mission" });
  expect(snapshot.sources).toContainEqual(
    expect.objectContaining({ name: "geas:broken/.geas", state: "partial" }),
  );

  expect((await ewb(["retract", items[0].id, "--import", "--reason", "A slip"])).status).toBe(0);
  expect((await ewb(["import", "whole", "--project", "folders"], { cwd })).stdout).toContain("was retracted");
});

test("an import that left something out is partial, until a whole one follows", async () => {
  const many = `<testsuite>${'<testcase name="a"><failure/></testcase>'.repeat(1001)}</testsuite>`;
  const cwd = folderWith({ "many.xml": many, "pass.xml": PASSING });
  const partialAfter = async (file) => [
    (await imported([file, "-p", "cut", "--goal", "unit"], { cwd })).partial,
    (await workbench().client.list("proofs", { project: "cut" })).snapshot.partial,
  ];
  expect(await partialAfter("many.xml")).toEqual([true, true]);
  expect(await imported(["many.xml", "-p", "cut", "--goal", "unit"], { cwd })).toMatchObject({ accepted: 0 });
  expect(await partialAfter("pass.xml")).toEqual([false, false]);
});

test("bad input is refused with its place, and nothing is written", async () => {
  const good = Array.from({ length: 5500 }, (_, n) => attempt(`a${n}`));
  const cwd = folderWith({
    "late.ndjson": ndjson(...good, attempt("z", { result: "\x1b[2J" })),
    "good.ndjson": ndjson(good[0]),
    "out/a.xml": PASSING,
    "out/b.xml": "",
    "huge.json": "",
  });
  truncateSync(join(cwd, "huge.json"), 2 ** 28 + 1);
  for (const [args, message] of [
    [["late.ndjson"], "late.ndjson:5501: result must be one of"],
    [["good.ndjson", "out", "--goal", "unit"], "b.xml:1: the XML is malformed or cut off"],
    [["out/a.xml"], "Name it with --goal"],
    [["huge.json"], "over the limit of 256 MiB"],
    [["absent\x1b[2J.xml"], "absent\\u001b[2J.xml: there is no such file"],
    [["good.ndjson", "--format", "csv"], "Allowed choices are"],
  ]) {
    const result = await workbench().ewb(["import", ...args, "--project", "refused"], { cwd });
    expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
    expect(result.stderr).not.toContain("\x1b");
  }
  expect(await projects()).not.toContain("refused");
});

test("an id that the workbench has with other content is refused by file and line", async () => {
  await imported(["-", "-p", "twice"], { input: ndjson(attempt("a")) });
  const cwd = folderWith({ "runs.ndjson": ndjson(attempt("b"), attempt("a", { result: "failed" })) });
  const result = await workbench().ewb(["import", "runs.ndjson", "-p", "twice"], { cwd });
  expect(result).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('runs.ndjson:2: the attempt "a" was sent before'),
  });
  expect((await workbench().client.list("verifications", { project: "twice" })).items).toHaveLength(1);
});

test("a conflict in the last request of a large import stops it before the first", async () => {
  await imported(["-", "--project", "large"], { input: ndjson(attempt("taken")) });
  const many = Array.from({ length: 5001 }, (_, index) => attempt(`a${index}`));
  const input = ndjson(...many, attempt("taken", { result: "failed" }));

  const { status, stderr } = await workbench().ewb(["import", "-", "--project", "large"], { input });

  expect(status).toBe(2);
  expect(stderr).toContain(':5002: the attempt "taken" was sent before with other content');
  expect((await workbench().client.list("verifications", { project: "large" })).items).toHaveLength(1);
});

describe.skipIf(!hasCorpus)("real files", () => {
  test.each(["terminal-bench.ndjson", "swe-bench.ndjson"])(
    "%s gives each cohort's counts, once",
    async (name) => {
      const args = [corpusPath("attempts", name), "--project", name];
      const { accepted } = await imported(args);
      expect(await imported(args)).toMatchObject({ accepted: 0, duplicates: accepted });

      const { items } = await workbench().client.list("cohorts", { project: name, limit: 200 });
      const rows = corpusTable("attempts", "expected.tsv").filter(({ file }) => file === name);
      expect(items).toHaveLength(rows.length);
      for (const { file: _, resource, agent, model, low, high, excluded, ...counts } of rows) {
        const { allTime } = items.find(
          ({ cohort }) => cohort.resource === resource && cohort.agent === agent && cohort.model === model,
        );
        expect(allTime).toMatchObject({
          ...counts,
          interval: [expect.closeTo(low, 3.9), expect.closeTo(high, 3.9)],
        });
        expect(Object.values(allTime.excluded).reduce((a, b) => a + b, 0)).toBe(excluded);
      }
    },
  );

  test("each JUnit report gives its counts, and the invalid ones are refused", async () => {
    const rows = corpusTable("junit", "expected.tsv");
    for (const { file } of rows) await imported([corpusPath("junit", file), "-p", "junit", "--goal", file]);
    for (const file of readdirSync(corpusPath("junit", "invalid"))) {
      const result = await workbench().ewb([
        "import",
        corpusPath("junit", "invalid", file),
        "-p",
        "junit",
        "--goal",
        file,
      ]);
      expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(file) });
    }
    const found = Object.fromEntries((await goals("junit")).map(({ key, current }) => [key, current.counts]));
    expect(found).toEqual(Object.fromEntries(rows.map(({ file, ...counts }) => [file, counts])));
  });
});
