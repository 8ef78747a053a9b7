import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listEvents } from "@/server/rules/missions/mission";
import { folderOf, read, readingOf, times } from "@/test/missions";

const M1 = ".geas/missions/mission-20260101-a";
const M2 = ".geas/missions/mission-20260102-b";
const lines = (...events: object[]) =>
  events.map((event) => JSON.stringify({ timestamp: "2026-01-02T10:00:00Z", ...event })).join("\n");
const values = (report: { signals: { name: string; value: unknown }[] }) =>
  Object.fromEntries(report.signals.map(({ name, value }) => [name, value]));

const FILES = {
  [`${M1}/spec.json`]: { mission: "Add search", created_at: "2026-01-01T09:00:00Z" },
  [`${M1}/tasks/task-001/contract.json`]: {
    title: "Index",
    status: "passed",
    routing: { primary_worker_type: "software_engineer" },
    updated_at: "2026-01-01T10:00:00Z",
  },
  [`${M1}/tasks/task-001/record.json`]: {
    self_check: { confidence: 2 },
    gate_result: { verdict: "fail", blocking_dimensions: ["quality"] },
    verdict: { verdict: "iterate" },
  },
  [`${M1}/tasks/task-001/evidence/qa.json`]: {
    agent: "qa_engineer-review",
    role: "reviewer",
    verdict: "approved",
  },
  [`${M1}/evolution/debt-register.json`]: {
    items: [{ debt_id: "D1", title: "Slow", severity: "normal", status: "accepted" }],
    rollup_by_severity: { normal: 3 },
  },
  [`${M2}/spec.json`]: { mission: "Only a plan", created_at: "2026-01-02T09:00:00Z" },
  ".geas/state/health-check.json": {
    signals: [
      { name: "gate_quality_issue", value: 0 },
      { name: "memory_bloat", value: 0 },
    ],
  },
};

test("signals are computed from the records, and the tool's stale zeros differ", () => {
  const { report, mission } = read("geas", FILES);
  const health = report("health", "mission-20260101-a");
  expect(values(health)).toEqual({
    memory_bloat: null,
    review_gap: 0,
    gate_quality_issue: 1,
    contradiction_accumulation: null,
    repeated_failure_class: 1,
    debt_stagnation: "Infinity",
    scope_control_weakness: null,
    worker_low_confidence: 1,
  });
  expect(health.claims.map(({ name, computed, agrees }) => [name, computed, agrees])).toEqual([
    ["debt.medium", 1, false],
    ["signal.gate_quality_issue", 1, false],
    ["signal.memory_bloat", null, false],
  ]);
  expect(mission("mission-20260101-a")).toMatchObject({
    task: [{ owner: "software-engineer", status: "completed" }],
  });
  expect(report("health")).toMatchObject({ debt: null, gaps: null });
});

test("task events follow the approved list, and compiling belongs to the next one", () => {
  const approved = (id: string) => ({ event_type: "task_list_approved", data: { mission_id: id } });
  const compiled = { event_type: "task_compiled", data: { task_id: "task-001" } };
  const log = lines(
    compiled,
    approved("mission-20260101-a"),
    { event_type: "task_started", task_id: "task-001" },
    compiled,
    approved("mission-20260102-b"),
  );
  expect(
    read("geas", { ...FILES, ".geas/state/events.jsonl": log }).missions.map((mission) =>
      listEvents(mission).map(({ name }) => name),
    ),
  ).toEqual([
    ["task_compiled", "task_list_approved", "task_started"],
    ["task_compiled", "task_list_approved"],
  ]);
});

test("the reporting specification's own paths are read where they exist", () => {
  const ofTask = (at: number) => [
    { event_type: "implementation_contract_approved", task_id: `t${at}` },
    {
      event_type: at < 1 ? "revalidation_triggered" : "step_complete",
      task_id: `t${at}`,
      data: { step: at < 1 ? null : "specialist_review" },
    },
    {
      event_type: "gate_result",
      task_id: `t${at}`,
      data: { verdict: "fail", blocking_dimensions: ["tests"] },
    },
    { event_type: "final_verdict", task_id: `t${at}`, data: { verdict: at < 2 ? "iterate" : "pass" } },
  ];
  const { report } = read("geas", {
    ".geas/ledger/events.jsonl": lines(...times(4, ofTask).flat()),
    ".geas/tasks/t0/worker-self-check.json": { confidence: 1 },
    ".geas/state/memory-index.json": {
      entries: times(1001, () => ({ reuse_count: 0, state: "stable", contradiction_count: 3 })),
    },
  });
  expect(Object.values(values(report("health")))).toEqual([1001, 0.25, 0.5, 1001, 4, null, 0.25, 1]);
});

test("an unreadable file is named, the rest goes in, and only its mission is partial", () => {
  const { notes, report, mission } = read("geas", {
    ...FILES,
    [`${M1}/tasks/task-001/record.json`]: '{"verdict": ',
    [`${M1}/evolution/debt-register.json`]: { items: "none" },
  });
  expect(notes).toEqual([
    expect.stringMatching(/record\.json: the JSON is malformed/),
    expect.stringMatching(/debt-register\.json: items must be of type array/),
  ]);
  expect(report("health", "mission-20260101-a")).toMatchObject({ partial: true, debt: null });
  expect(mission("mission-20260101-a").task).toHaveLength(1);
  expect(report("health").partial).toBe(false);
});

test("a bad line of the log is named, and the others count", () => {
  const { notes, mission } = read("geas", {
    ...FILES,
    ".geas/state/events.jsonl": `${lines({ event_type: "recovery" })}\r\n\r\n{"cut`,
  });
  expect(notes).toEqual([expect.stringContaining("events.jsonl: line 3")]);
  expect(listEvents(mission())).toHaveLength(1);
});

test("a memory index in another form is named, and not read as empty", () => {
  const { notes, report } = read("geas", { ...FILES, ".geas/state/memory-index.json": { notes: [] } });
  expect([notes, values(report("health")).memory_bloat]).toEqual([
    [expect.stringContaining("entries is missing")],
    null,
  ]);
});

test("a link out of the folder is not followed", () => {
  const folder = folderOf({ [`${M1}/mission-summary.md`]: "Done" });
  const outside = folderOf({ "spec.json": { mission: "Secret" } });
  symlinkSync(join(outside, "spec.json"), join(folder, M1, "spec.json"));
  symlinkSync(outside, join(folder, M2));
  const { records, notes } = readingOf("geas", folder);
  expect(JSON.stringify(records)).not.toContain("Secret");
  expect(notes).toEqual([expect.stringContaining("spec.json: it is a link")]);
});

test("what is past a limit is shortened, and the mission says so", () => {
  const { notes, mission } = read("geas", {
    [`${M1}/tasks/t/contract.json`]: {
      title: `\0${"x".repeat(20_000)}`,
      task_kind: "k".repeat(300),
      updated_at: "2200-01-01T00:00:00Z",
    },
  });
  expect(notes).toHaveLength(4);
  expect(mission().task[0]).toMatchObject({
    occurredAt: "2026-01-01T00:00:00.000000Z",
    capability: expect.stringMatching(/^k+…/),
  });
});

test("the project's folder and its .geas give the same records, each time", () => {
  const folder = folderOf(FILES);
  expect(readingOf("geas", join(folder, ".geas")).records).toEqual(readingOf("geas", folder).records);
});

test("one mission's folder says that it leaves out what the missions share", () => {
  const folder = folderOf(FILES);
  expect(readingOf("geas", join(folder, M1)).warnings).toEqual([
    expect.stringContaining("only part of .geas/"),
  ]);
  expect(readingOf("geas", join(folder, ".geas")).warnings).toEqual([]);
});

test("layout v3 has tasks, checks, judgements and debt, and no signal", () => {
  const task = ".geas/missions/20260507-x/tasks/task-001";
  const { mission, report } = read("geas", {
    ".geas/run-state.yaml": 'current_mission_id: "20260507-x"',
    ".geas/debts.yaml": "items:\n  - debt_id: D1\n    status: accepted\n    title: Migrate",
    [`${task}/task-state.yaml`]: "phase: closed",
    [`${task}/verification-evidence-001.md`]:
      "---\nevidence_type: verification\nverdict: changes_requested\n---\n### AC-001\n\nResult: passed\n",
    [`${task}/user-judgment-result-001.md`]: "---\ndecision: accepted_with_limits\n---\n",
  });
  expect(mission()).toMatchObject({
    head: { status: "active" },
    task: [{ status: "completed" }],
    review: [{ kind: "test", verdict: "failed", criteria: [{ key: "AC-001", state: "passed" }] }],
    mission_decision: [{ verdict: "accepted" }],
  });
  expect(report("health").debt.bySeverity).toEqual({ unspecified: 1 });
  expect(new Set(Object.values(values(report("health"))))).toEqual(new Set([null]));
});

test("an unknown layout is refused by name", () => {
  expect(() => read("geas", { ".geas/debts.json": {} })).toThrow("Geas layout v2, which is not supported");
  expect(() => read("geas", { "notes.txt": "" })).toThrow("no geas mission is here");
});
