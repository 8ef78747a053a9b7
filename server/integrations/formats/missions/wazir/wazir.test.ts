import { expect, test } from "vitest";
import { parseMarkdown } from "@/server/integrations/formats/missions/markdown";
import { read } from "@/test/missions";
import { findingsIn } from "./findings";

const RUN = ".wazir/runs/run-20260301-090000";
const DIMENSIONS = [
  "Correctness",
  "Completeness",
  "Wiring",
  "Verification",
  "Drift",
  "Quality",
  "Documentation",
];
const inRun = (files: Record<string, unknown>) =>
  read(
    "wazir",
    Object.fromEntries(
      Object.entries({ "run-config.yaml": "depth: quick\ncompleted_at: null", ...files }).map(
        ([path, content]) => [`${RUN}/${path}`, content],
      ),
    ),
  );

test.each([
  ["- [Internal] blocking: No tests\n- [Codex] [warning] Slow", ["high open No tests", "medium open Slow"]],
  [
    "## HIGH\n\n- **HIGH — The plan drops a requested item.** `a.md:1`\n  Why.\n  Fix: add it, as must be resolved.\n\n## LOW\n\nNo LOW findings.",
    ["high open The plan drops a requested item."],
  ],
  [
    "1. **CRITICAL** [Both] Tokens are logged (resolved)\n2. **MEDIUM**: Thin docs — accepted",
    ["critical resolved Tokens are logged", "medium accepted Thin docs"],
  ],
  [
    "# R\n\n### F1 [HIGH] No rollback\n\n- Status: resolved\n\n### F2: Typo\n\n**Severity:** low",
    ["high resolved No rollback", "low open Typo"],
  ],
  [
    "| ID | Severity | Finding | Status |\n|-|-|-|-|\n| F1 | CRITICAL | Data loss | open |",
    ["critical open Data loss"],
  ],
  ["\x1b[32m- F1: [CRITICAL] Tokens are logged\x1b[0m", ["critical open Tokens are logged"]],
  ["[Codex] CRITICAL: Data loss\n[P2] Odd name", ["critical open Data loss", "medium open Odd name"]],
  ["## Summary\n\n- Critical: 0\n- High: none\n- High cohesion throughout\n\nNote: nothing else.", []],
  [
    "# R\n\n## Critical findings\n\n- Data loss\n- [x] Bad lock\n\n## Findings\n\n- Something",
    ["critical open Data loss", "critical resolved Bad lock", "null open Something"],
  ],
])("findings are read from %j", (text, expected) => {
  expect(
    findingsIn(parseMarkdown(text).sections).map(
      ({ severity, status, summary }) => `${severity} ${status} ${summary}`,
    ),
  ).toEqual(expected);
});

test("passes are counted by the mode and task in their names", () => {
  const { loops, modesNotRun } = inRun({
    "reviews/plan-review-internal-pass-1.md": "- blocking: No order",
    "reviews/plan-review-internal-pass-2.md": "No findings.",
    "reviews/spec-challenge-review-pass-4.md": "It reads well.",
    "reviews/execute-task-001-review-pass-1.md": "Status: codex-unavailable",
  }).report("review");
  expect(
    loops.map(({ mode, task, passes, exceeded, state }) => [mode, task, passes, exceeded, state]),
  ).toEqual([
    ["task-review", "task-001", 1, false, "unavailable"],
    ["plan-review", null, 2, false, "clean"],
    ["spec-challenge", null, 4, true, "unknown"],
  ]);
  expect(modesNotRun).toHaveLength(5);
});

test("a transcript's findings follow its last marker, and without one it is not clean", () => {
  const loop = (text: string) => inRun({ "reviews/codex-review.md": text }).report("review").loops[0];
  expect(loop("- HIGH: From the prompt\ncodex\n- HIGH: A draft\ncodex\n- LOW: Real").findings).toEqual({
    total: 1,
    bySeverity: { low: 1 },
    bySource: { codex: 1 },
  });
  expect(loop("- HIGH: From the prompt")).toMatchObject({
    state: "unknown",
    findings: { total: 0 },
    flags: [expect.stringContaining("no line reading codex")],
  });
});

const FINAL = {
  "completion/final-review/pass-1-internal.md": `# Pass 1\n\n| Dimension | Score |\n|-|-|\n${DIMENSIONS.map((name) => `| ${name} | 8/10 |`).join("\n")}\n\n- F1: [CRITICAL] Tokens are logged\n- F2: [LOW] Thin docs`,
  "completion/final-review/pass-2-cross-model.md": `${DIMENSIONS.map((name) => `- **${name}:** 9`).join("\n")}\n\n**Total: 65/70**\n\n**Verdict:** PASS`,
  "execution-summary.md": "**Sign-off:** SHIP",
};

test("an open critical finding outranks a high score and the run's own sign-off", () => {
  const { final, claims, missingPrerequisites, closing } = inRun({
    ...FINAL,
    "clarified/design.md": "Design",
  }).report("review");
  expect(final).toMatchObject({ total: 63, statedTotal: 65, verdict: "PASS", signOff: "DO NOT SHIP" });
  expect(claims.map(({ name, agrees }) => [name, agrees])).toEqual([
    ["final.sign_off", false],
    ["final.total", false],
    ["final.verdict", true],
  ]);
  expect([missingPrerequisites.length, closing.kind]).toEqual([4, "execution_summary"]);
});

test("the adoption file settles findings, and gives the rate", () => {
  const adoption =
    "| ID | Pass | Severity | Source | Finding | Outcome |\n|-|-|-|-|-|-|\n| F1 | 1 | CRITICAL | Internal | Token logging | changed |\n| F2 | 1 | LOW | Internal | Thin docs | documented |";
  const report = inRun({ ...FINAL, "completion/final-review/finding-adoption.md": adoption }).report(
    "review",
  );
  expect(report.final.signOff).toBe("SHIP WITH CAVEATS");
  expect(report.adoption).toMatchObject({
    rate: 0.5,
    byPass: { 1: { total: 2 } },
    bySeverity: { critical: { rate: 1 }, low: { rate: 0 } },
    bySource: { internal: { rate: 0.5 } },
  });
});

test("proofs, integration, concerns and both shapes of phase report are read", () => {
  const report = inRun({
    "clarified/execution-plan.md": "## Task 1: Index\n\n## Task 2: Query\n\nDepends on: Task 1",
    "artifacts/proof-task-001.json": { task_id: "task-001", evidence: [], status: "pass" },
    "completion/integration/results.md": "- Tests: PASS\n- Types: FAIL",
    "completion/concerns/all.md":
      "# Concerns\n\n- Task 1 is slow (accepted)\n\n## Residuals\n\n- A flaky test",
    "reports/phase-executor-report.json": {
      run_id: "x",
      phase: "executor",
      metrics: { tests: { passed: 3, failed: 1 } },
    },
    "reports/phase-verify-report.json": {
      phase_name: "verify",
      quality_metrics: { test_fail_count: 0 },
      verdict_recommendation: { verdict: "continue" },
    },
    "handover-batch-1.md": "More to do.",
  }).report("review");
  expect(report).toMatchObject({
    runs: [
      { task: "task-001", result: "unproven" },
      { kind: "integration", result: "failed" },
    ],
    concerns: [
      { task: "task-001", disposition: "accepted", residual: false },
      { disposition: "open", residual: true },
    ],
    phases: [
      { computed: "loop_back", stated: null },
      { computed: "escalate", stated: "continue" },
    ],
    closing: { kind: "handover", completed: ["task-001"], remaining: ["task-002"] },
  });
});

test("a learning without a run in its front matter goes to the run in its name", () => {
  const { key, proposal } = read("wazir", {
    "memory/learnings/proposed/run-20260301-090000-001.md":
      "---\nconfidence: low\n---\n# Check first\n\nAlways.",
  }).mission();
  expect([key, proposal[0]?.title, proposal[0]?.detail]).toEqual([
    "run-20260301-090000",
    "Check first",
    "Always.",
  ]);
});
