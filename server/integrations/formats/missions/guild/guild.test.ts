import { expect, test } from "vitest";
import { listConflicts } from "@/server/rules/missions/tasks";
import { read } from "@/test/missions";

const RUN = ".guild/runs/run-1";
const envelope = (fields: object) => `\n\`\`\`guild.handoff.v2\n${JSON.stringify(fields)}\n\`\`\`\n`;
const SECTIONS =
  "## changed_files\n- `a.ts`: new\n\n## followups (two)\n- guild:plan does not\n  order lanes\n  - nested\n- Tidy up\n\n```\n- in a fence\n```\n";

const RECEIPTS = {
  [`${RUN}/handoffs/a.md`]: `---\ntask_id: T1\nspecialist: back-end\nstatus: blocked\n---\n${SECTIONS}${envelope({ status: "done", issues: ["x"] })}`,
  [`${RUN}/handoffs/b.md`]: `---\ntask_id: T2\nspecialist: seo\nstatus: done\nnote: a: b\n---\n${SECTIONS}`,
  [`${RUN}/handoffs/c.md`]: `---\ntype: handoff_receipt\ntask_id: T3\nowner: qa\n---\n${SECTIONS}${envelope({ status: "escalate", followups: [] })}`,
  [`${RUN}/handoffs/d.md`]: "# Handoff\n\n- task-id: T4\n- owner: ui\n- status: blocked (waiting)\n",
  [`${RUN}/handoffs/e.md`]: "It is all done.",
  [`${RUN}/handoffs/loop-plan/round-1-qa.md`]: envelope({ status: "revise" }),
};

test("each shape of receipt is read, and one without an envelope is flagged", () => {
  const { handoff } = read("guild", RECEIPTS).mission();
  expect(
    handoff.map(({ task, by, status, followups, defects }) => [
      task,
      by,
      status,
      followups.length,
      defects.length,
    ]),
  ).toEqual([
    ["T1", "back-end", "done", 2, 0],
    ["T2", "seo", "done", 2, 1],
    ["T3", "qa", "escalated", 0, 0],
    ["T4", "ui", "blocked", 0, 1],
    [null, null, "unknown", 0, 1],
  ]);
  expect(handoff[0]).toMatchObject({
    changed: ["a.ts"],
    skills: ["guild:plan"],
    followups: ["guild:plan does not order lanes - nested", "Tidy up"],
  });
});

test("files saved with a byte order mark, CRLF and no-break spaces give the same mission", () => {
  const saved = Object.fromEntries(
    Object.entries(RECEIPTS).map(([path, text]) => [
      path,
      `\uFEFF${text.replaceAll("\n", "\r\n").replaceAll("- Tidy", "-\u00a0Tidy")}`,
    ]),
  );
  const dated = { [`${RUN}/run.yaml`]: "started_at: 2026-01-01T00:00:00Z" };
  expect(read("guild", { ...saved, ...dated }).mission().handoff).toEqual(
    read("guild", { ...RECEIPTS, ...dated }).mission().handoff,
  );
});

test.each(["cwd: .\rstatus: closed\r", "cwd:\u00a0.\nstatus:\u00a0closed\n"])(
  "the YAML %j is read",
  (text) => {
    const { notes, mission } = read("guild", { ...RECEIPTS, [`${RUN}/run.yaml`]: text });
    expect([notes, mission().head.status]).toEqual([[], "complete"]);
  },
);

test("sources that disagree are each shown", () => {
  const finding = { id: "F1", severity: "major", title: "Leaks" };
  const mission = read("guild", {
    ...RECEIPTS,
    ".guild/plan/search.md": "## Lane: qa\n\n- task-id: T4\n- owner: ui\n- depends-on: [T1, T2]\n",
    [`${RUN}/run.yaml`]: "status: closed\ncwd: /home/someone/work",
    [`${RUN}/run-state.json`]: { plan_slug: "search", lanes: { T4: { status: "in_progress" } } },
    [`${RUN}/review/G-lane:T1/result-1.json`]: {
      verdict: "issues",
      reviewer_host: "codex",
      findings: [finding],
      blocking_findings: [finding],
    },
    [`${RUN}/review/G-plan/packet-1.md`]: "Please review",
    [`${RUN}/verify.md`]: "Overall status: fail\n\n1. Tests: ✓ fine\n2. Scope: ✗ not fine\n",
  }).mission();
  expect(mission.task.find(({ key }) => key === "T4")).toMatchObject({
    status: "blocked",
    stated: "in_progress",
    dependsOn: ["T1", "T2"],
  });
  expect(listConflicts(mission)).toEqual([
    "The mission ended without finishing T3, T4.",
    "T1 is completed, but its last check by codex failed.",
  ]);
  expect(
    Object.fromEntries(
      mission.review.map(({ key, verdict, findings, criteria }) => [
        key,
        [verdict, findings.length, criteria.length],
      ]),
    ),
  ).toEqual({
    "G-lane:T1#1": ["failed", 1, 0],
    "G-plan#1": ["pending", 0, 0],
    verify: ["failed", 0, 2],
  });
  expect(JSON.stringify(mission)).not.toContain("someone");
});

test.each([
  ["codex_review: SKIPPED\n---", 1],
  ["proposals:\n  skill_improvement: [guild:codex-review]\n---", 1],
  ["date: 2026-01-01\n---\n<!-- codex_review: SKIPPED -->", 1],
  ["proposals:\n  skill_improvement:\n    - guild-codex-review\n---", 0],
  ["codex_review: RAN\n---", 0],
])("a reflection with %j is a streak of %i", (text, length) => {
  expect(
    read("guild", { ".guild/reflections/run-1.md": `---\n${text}\n` }).report("reflection").skip_streak
      .length,
  ).toBe(length);
});

test("the summary, the bundles, the harvest and the feedback reach the reflection", () => {
  const reflection = read("guild", {
    [`${RUN}/summary.md`]: "---\nerrors: 1\ntier_violations: 2\n---\n",
    [`${RUN}/learn/harvest-candidates.json`]: {
      reflection_candidates: [
        {
          category: "missing_specialist",
          description: "Nobody does `mobile`",
          evidence_quote: "out of scope",
        },
      ],
    },
    ".guild/context/run-1/qa-T1.md": "---\nspecialist: qa\nlayer_token_estimate:\n  total: 6200\n---\n",
    ".guild/reflections/run-1.md": "---\nsignificance: low\n---\n",
    ".guild/feedback/run-1/findings.json": [
      { id: "f1", summary: "The hook hangs", evidence_refs: ["hooks/stop.ts"] },
    ],
  }).report("reflection");
  expect(reflection).toMatchObject({
    significance: "high",
    written: { declared: "low" },
    proposals: {
      missing_specialist: [{ target: "mobile", quote: "out of scope" }],
      context_issues: [{ target: "qa/qa-T1.md" }],
      skill_improvement: [{}],
    },
    feedback: [{ class: "plugin" }],
  });
  expect(reflection.unmet).toContain("Errors in the run: 1.");
});

test("a counter that cannot be is named, and the rest of the mission is read", () => {
  const { notes, mission } = read("guild", { ...RECEIPTS, [`${RUN}/summary.md`]: "---\nerrors: -1\n---\n" });
  expect(notes).toEqual([`${RUN}: counters.errors must be at least 0.`]);
  expect(mission().handoff).toHaveLength(5);
});

test("an empty receipt is named as unreadable", () => {
  expect(read("guild", { [`${RUN}/handoffs/a.md`]: "\n" }).notes).toEqual([
    `${RUN}/handoffs/a.md: the file is empty.`,
  ]);
});

test("a later storage layout is refused by name", () => {
  expect(() =>
    read("guild", { ...RECEIPTS, ".guild/storage-layout.json": { storage_layout_version: 3 } }),
  ).toThrow("Guild storage layout 3");
});
