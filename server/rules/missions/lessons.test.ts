import { describe, expect, test } from "vitest";
import { given, head, minute, part, review, task, times } from "@/test/missions";
import type { Sendable } from "@/test/records";
import { classify, missionSuggestions } from "./suggestions";

const handoff = (fields: object) =>
  part("handoff", "h", {
    task: "t1",
    by: "backend",
    status: "done",
    changed: ["a.ts"],
    skills: ["kit:plan"],
    ...fields,
  });
const verified = () => review({ kind: "test", verdict: "passed" });
const reflect = (...records: Sendable[]) => given(records).report("reflection");
const run = (at: number, fields: object) =>
  part("reflection", "r", { mission: `run${at}`, occurredAt: minute(at), ...fields });
const naming = (kind: string, target: string) => ({ lessons: [{ kind, target }] });

test.each([
  ["nothing", { followups: ["None."] }, "low", {}],
  ["one followup", { followups: ["Tidy up"] }, "low", { followup_backlog: 1 }],
  ["two followups", { followups: ["Tidy up", "Add docs"] }, "low", { followup_backlog: 2 }],
  ["three followups", { followups: ["Tidy up", "Add docs", "Rename"] }, "medium", { followup_backlog: 3 }],
  ["a skill named once", { followups: ["Run kit:plan again"] }, "low", { skill_improvement: 0 }],
  ["a skill's gap", { followups: ["kit:plan does not order lanes"] }, "medium", { skill_improvement: 1 }],
  [
    "a skill named twice",
    { followups: ["Run kit:plan", "Extend kit-plan"] },
    "medium",
    { skill_improvement: 2 },
  ],
  ["a surprise", { assumptions: ["kit:plan silently drops lanes"] }, "medium", { skill_improvement: 1 }],
  ["missing context", { followups: ["The bundle lacked the schema page"] }, "medium", { context_issues: 1 }],
  [
    "a missing specialist",
    { assumptions: ["There is no mobile specialist"] },
    "high",
    { missing_specialist: 1 },
  ],
])("%s gives its significance", (_what, fields, significance, counts) => {
  expect(reflect(handoff(fields), verified())).toMatchObject({
    significance,
    proposal_counts: counts,
    unmet: [],
  });
});

test("a proposal quotes its evidence word for word", () => {
  expect(given(handoff({ followups: ["kit:plan does not order lanes"] })).markdown("reflection")).toContain(
    "> kit:plan does not order lanes",
  );
});

test("a skill is of high significance once two earlier reflections named it", () => {
  const runs = given(times(3, (at) => run(at, naming("skill_improvement", "kit:plan"))));
  expect(times(3, (at) => runs.report("reflection", `run${at}`).significance)).toEqual([
    "medium",
    "medium",
    "high",
  ]);
});

test("the backlog holds only what verification let pass and is no task yet", () => {
  const followups = ["Tidy up", "t2: wire it in", "Blocking: rotate the key", "Non-blocking: rename it"];
  expect(reflect(handoff({ followups }), task("t2"), verified()).proposals.followup_backlog).toMatchObject([
    { quote: "Tidy up" },
    { quote: "Non-blocking: rename it" },
  ]);
  expect(reflect(handoff({ followups }))).toMatchObject({
    proposal_counts: { followup_backlog: 0 },
    unmet: ["The mission has not been verified."],
  });
});

test("bundles at the cap and a run's counters give lessons, and a harvest replaces the handoffs'", () => {
  const bundle = (tokens: number) => part("artifact", `b${tokens}`, { kind: "context", tokens });
  const harvest = part("reflection", "harvest", { harvested: true, ...naming("followup_backlog", "docs") });
  expect(
    reflect(
      head({ counters: { degradations: 1, untiered: 2, tierViolations: 0 } }),
      bundle(5999),
      bundle(6000),
      harvest,
      handoff({ assumptions: ["no mobile specialist"] }),
    ).proposal_counts,
  ).toEqual({ skill_improvement: 1, missing_specialist: 0, context_issues: 1, followup_backlog: 2 });
});

test("with nothing to reflect on, significance is unknown", () => {
  expect(reflect(task("t1")).significance).toBeNull();
});

test.each([
  [["skipped", "skipped"], 2, false],
  [["ran", "skipped", "skipped", "skipped"], 3, true],
  [["skipped", "skipped", "skipped", "ran"], 0, false],
  [["skipped", "skipped", null, "skipped"], 1, false],
])("reviews that went %j are a streak of %i", (reviews, length, blocking) => {
  expect(
    reflect(reviews.map((adversarialReview, at) => run(at, { adversarialReview })).reverse()).skip_streak,
  ).toMatchObject({ length, blocking });
});

test("what recurs is proposed at three runs and not at two, however it is spelled", () => {
  const runs = (count: number) =>
    times(count, (at) => [
      run(at, {
        lessons: [
          { kind: "skill_improvement", target: at % 2 ? "kit:plan" : "kit-plan" },
          { kind: "missing_specialist", target: "mobile" },
        ],
      }),
      times(2, (lane) => part("handoff", `h${lane}`, { mission: `run${at}`, by: "qa", status: "escalated" })),
    ]);
  expect(reflect(runs(2)).cross_run_proposals).toEqual([]);
  expect(reflect(runs(3)).cross_run_proposals).toMatchObject([
    { kind: "create-specialist", target: "mobile", run_count: 3, run_ids: ["run0", "run1", "run2"] },
    { kind: "escalation-cluster", target: "qa", run_count: 3 },
    { kind: "evolve-skill", target: "kit-plan", run_count: 3 },
  ]);
});

describe("feedback", () => {
  test.each([
    [["skills/plan/SKILL.md", "hooks/stop.ts"], "plugin"],
    [["src/app.ts", "skills/../src/a.ts"], "workspace_project"],
    [["plugin/a.md", "src/app.ts"], "mixed"],
    [[], "ambiguous"],
  ])("that cites %j is %s", (paths, expected) => expect(classify(paths)).toBe(expected));

  test("becomes a draft without private paths, tokens or addresses", () => {
    const detail = `hooks/stop.ts fails on billing/rates and /srv/acme/x and C:\\acme\\y.txt for a@example.com with ghp_${"a".repeat(36)} and/or /kit:plan`;
    const feedback = part("proposal", "f1", {
      kind: "feedback",
      title: "Stop hook fails on src/pay.ts",
      detail,
      paths: ["hooks/stop.ts", "billing/rates"],
    });
    expect(missionSuggestions(given(feedback).mission())[0]?.feedback?.draft).toBe(
      "# Stop hook fails on [private path]\n\nhooks/stop.ts fails on [private path] and [private path] and [private path] for [e-mail] with [masked] and/or /kit:plan\n\n## Affected files\n\n- hooks/stop.ts\n",
    );
  });
});
