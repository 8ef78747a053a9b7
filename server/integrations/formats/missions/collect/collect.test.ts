import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "@/server/contract/ids";
import { missionFormats } from "@/server/integrations/formats/missions";
import { folderOf, read } from "@/test/missions";

const WORKLOAD = ".agent/prompts/search-20260128";
const OUTPUT = `${WORKLOAD}/outputs/terminal-b/task-1-report.md`;
const MANIFEST = `${WORKLOAD}/outputs/terminal-b/task-1-manifest.yaml`;
const TEXT = "# Task 1\r\n\r\n> **Worker:** terminal-b\r\n\r\n## 📋 Summary\r\n\r\nBuilt the index.\r\n";

const phase = (id: string, status: string, fields: object = {}) => ({
  nativeTaskId: id,
  status,
  owner: "terminal_b",
  completedAt: "2026-01-28T11:45:00Z",
  ...fields,
});
const ONE = {
  [`${WORKLOAD}/_progress.yaml`]: { phases: { phase1: phase("1", "completed") } },
  [OUTPUT]: TEXT,
};

function manifest(path = OUTPUT, more = "") {
  const text = `metadata:\n  task_id: 1\noutputs:\n  - path: ${path}\n    hash: "${sha256(TEXT)}"\n${more}integrity:\n`;
  return `${text}  manifest_hash: "${sha256(text)}"\n`;
}

test.each([
  ["a match", { [MANIFEST]: manifest() }, "verified", "high", "completed"],
  ["no manifest at all", {}, "unverified", "medium", "completed"],
  [
    "a tampered file",
    { [MANIFEST]: manifest(), [OUTPUT]: TEXT.replaceAll("\r", "") },
    "tampered",
    "low",
    "blocked",
  ],
  ["a missing file", { [MANIFEST]: manifest(`${OUTPUT}.gone`) }, "missing", "low", "blocked"],
  ["an edited manifest", { [MANIFEST]: `${manifest()}# edited\n` }, "broken_chain", "low", "blocked"],
  [
    "a changed upstream",
    {
      [MANIFEST]: manifest(OUTPUT, `upstream:\n  artifact: plan.md\n  hash: a${"0".repeat(63)}\n`),
      "plan.md": "x",
    },
    "broken_chain",
    "low",
    "blocked",
  ],
  [
    "a path out of the folder",
    { [MANIFEST]: manifest("../elsewhere.md") },
    "unverified",
    "medium",
    "completed",
  ],
])("%s is judged as such", (_what, files, state, level, status) => {
  expect(read("collect", { ...ONE, ...files }).report("collection")).toMatchObject({
    integrity: { state },
    confidence: { level },
    handoff: { status },
  });
});

test("a mismatch names the task, the file and both hashes, from whichever folder is given", () => {
  const folder = folderOf({ ...ONE, [MANIFEST]: manifest(), [OUTPUT]: "Other" });
  for (const path of [folder, join(folder, ".agent"), join(folder, WORKLOAD)]) {
    expect(missionFormats(path)).toEqual(["collect"]);
    expect(read("collect", path).report("collection").integrity.mismatches).toMatchObject([
      { task: "1", file: OUTPUT, expected: sha256(TEXT), actual: sha256("Other") },
    ]);
  }
});

const THREE = {
  ...ONE,
  [`${WORKLOAD}/_progress.yaml`]: {
    phases: {
      phase1: phase("1", "completed", { deliverables: ["src/index.ts (new)"] }),
      phase2: phase("2", "completed", { blockedBy: ["1"] }),
      phase3: phase("3", "pending", { blockedBy: ["phase2", "4"] }),
    },
  },
  [`${WORKLOAD}/outputs/terminal-c/notes.md`]: "Stray",
  [`${WORKLOAD}/collection_report.md`]:
    "> **Generated:** 2026-01-28T11:40:00Z\n> **Confidence:** **HIGH** ✅\n> **Review Gate:** APPROVED\n\n- **Completed Tasks:** 3/3 (100%)\n\n| Metric | Value |\n|-|-|\n| Integrity | 100% |\n\n## Gaps Detected\n\nNone.",
};

test("a report that overclaims is set beside what the files show", () => {
  const { report, markdown } = read("collect", THREE);
  expect(report("collection")).toMatchObject({
    gaps: [
      { taskId: "1", missing: ["src/index.ts"] },
      { taskId: "2", missing: ["output"] },
    ],
    blockers: [{ task: "3", on: ["4"] }],
    outputsWithoutTask: [expect.stringContaining("notes.md")],
    alignment: { label: "misaligned" },
    handoff: { status: "partial" },
    tasks: [{ owner: "terminal-b", summary: "Built the index." }, {}, {}],
  });
  expect(
    report("collection")
      .claims.filter(({ agrees }) => agrees === false)
      .map(({ name }) => name),
  ).toEqual(["tasks.completed", "gaps", "integrity", "approved", "confidence", "covers_until"]);
  expect(markdown("collection")).toContain(
    "- [x] Task #1: phase1\n- [x] Task #2: phase2\n- [ ] Task #3: phase3 (pending)",
  );
});

test("one phase can be read alone", () => {
  expect(read("collect", THREE, { phase: "phase1" }).mission()).toMatchObject({
    task: [{ key: "1" }],
    claim: [],
  });
  expect(() => read("collect", THREE, { phase: "phase9" })).toThrow('no task belongs to the phase "phase9"');
});

test("the older layout, its waves and the task list are merged", () => {
  const { mission, report } = read("collect", {
    ".agent/prompts/_progress.yaml": {
      workload_id: "old",
      wave1: { agents: { a1: { name: "Schema", status: "COMPLETED" } } },
    },
    ".claude/tasks/list/7.json": { id: "7", subject: "Update", status: "completed", blockedBy: [] },
    ".agent/outputs/Worker/task-7-d001-update.md": "**Worker**: terminal-d\n**Task ID:** D-001",
    ".agent/outputs/Worker/wave1-complete.md": "Done",
    ".agent/outputs/collection_report.md": "Completed Phases: 2/2",
  });
  expect([mission().key, ...mission().task.map(({ key, owner }) => `${key} ${owner}`)]).toEqual([
    "old",
    "7 terminal-d",
    "a1 a1",
  ]);
  expect(report("collection")).toMatchObject({ gaps: [], claims: [{ agrees: true }, { agrees: true }] });
});

test("git is the fallback when there is nothing else, and the session is read only on request", () => {
  const folder = folderOf({
    [`${WORKLOAD}/_context.yaml`]: "x: 1",
    ".agent/tmp/sessions/session_1.json": {},
  });
  expect(read("collect", folder).report("collection").confidence.level).toBe("unknown");
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: folder,
      stdio: "pipe",
    });
  git("init");
  git("commit", "--allow-empty", "-m", "Start");
  expect(read("collect", folder).report("collection")).toMatchObject({
    confidence: { level: "low" },
    deliverables: [{ type: "commit", summary: "Start" }],
  });
  expect(read("collect", folder, { all: true }).report("collection").deliverables).toHaveLength(2);

  const linked = folderOf({ [`${WORKLOAD}/_context.yaml`]: "x: 1", ".git": `gitdir: ${folder}/.git` });
  expect(read("collect", linked).report("collection").deliverables).toEqual([]);
});

test("another tool's .agent folder is not claimed", () => {
  expect(missionFormats(folderOf({ ".agent/rules/style.md": "" }))).toEqual([]);
});
