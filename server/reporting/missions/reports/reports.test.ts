import { marked } from "marked";
import { expect, test } from "vitest";
import { REPORT_KINDS } from "@/server/contract/records/mission/lessons";
import { given, head, minute, part, review, task } from "@/test/missions";

test("blockers tell a task that waits from one that never can go on", () => {
  const on = (key: string, ...dependsOn: string[]) => task(key, "pending", { dependsOn });
  const { blockers, idle } = given(
    task("1", "completed", { dependsOn: ["9"] }),
    task("2", "in_progress"),
    task("3", "failed"),
    [on("4", "1"), on("5", "2"), on("6", "3"), on("7", "8"), on("8", "7"), on("10", "gone"), on("11")],
    task("12", "blocked"),
  ).report("collection");
  expect(blockers.map(({ task, kind }) => `${task} ${kind}`)).toEqual([
    "5 waiting",
    "6 stranded",
    "7 stranded",
    "8 stranded",
    "10 stranded",
    "12 stopped",
  ]);
  expect(idle.map(({ task, kind }) => `${task} ${kind}`)).toEqual([
    "2 in_progress",
    "4 ready_but_pending",
    "11 unstarted",
  ]);
});

test("gaps come from the newest assessment, and an empty one has no ratio", () => {
  const newest = part("gaps", "a", { occurredAt: minute(9), delivered: ["x", "y"], partial: ["z"] });
  expect(
    given(newest, part("gaps", "z", { occurredAt: minute(1), missing: ["x"] })).report("health").gaps
      .closureRatio,
  ).toBe(0.6667);
  expect(given(part("gaps", "a")).markdown("health")).toContain("Closure ratio: N/A");
});

test("a briefing holds the decisions since the previous one", () => {
  const decided = (at: number) =>
    part("mission_decision", `d${at}`, { summary: `At ${at}`, occurredAt: minute(at) });
  const briefed = (at: number) => part("claim", `b${at}`, { report: "briefing", occurredAt: minute(at) });
  const finished = [
    task("t1", "completed", { occurredAt: minute(2) }),
    review({ kind: "verdict", task: "t1", verdict: "passed", occurredAt: minute(2) }),
  ];
  expect(
    given(
      decided(1),
      briefed(3),
      decided(5),
      briefed(5),
      part("log", "l", { occurredAt: minute(6) }),
      finished,
    ).report("briefing"),
  ).toMatchObject({
    decisions: [{ what: "At 5" }],
    finished: [{ task: "t1", gate: null, verdict: "passed" }],
    openDebt: null,
  });
});

test("a summary keeps to its range, and fills in what the log left out", () => {
  const events = [
    { at: minute(1), kind: "task_started", task: "t1", agent: "a" },
    { at: minute(5), kind: "gate", task: "t1", agent: "b", result: "pass" },
    { at: minute(6), kind: "escalation", task: "t2", agent: "b" },
    { at: minute(7), agent: "a" },
  ];
  const mission = given(part("log", "log", { events }), task("t1", "completed", { finishedAt: minute(8) }));
  expect(mission.report("summary", "m1", { since: minute(2), until: minute(8) })).toMatchObject({
    started: [],
    finished: [{ task: "t1" }],
    gates: [{ what: "t1: pass" }],
    escalations: [{ task: "t2" }],
    agents: [
      { agent: "b", count: 2 },
      { agent: "a", count: 1 },
    ],
  });
});

test.each(REPORT_KINDS)("the %s of a mission without evidence says so, and clears nothing", (kind) => {
  const text = given(head()).markdown(kind);
  expect(text).toMatch(/unknown|not measured/i);
  expect(text).not.toMatch(/all clear|SHIP/i);
});

test.each(REPORT_KINDS)("outside text stays text in the Markdown of the %s", (kind) => {
  const evil = "<img src=x> [a](javascript:x) **b** `c` | d\n# e \u001b[31m ```";
  const text = given(
    head({ mission: evil }),
    [
      task(evil, "completed", { title: evil, risks: [evil] }),
      part("debt", "d", { title: evil, kind: evil }),
      part("handoff", "h", { task: evil, by: evil, summary: evil, followups: [`No x specialist ${evil}`] }),
      review({ mode: "final", findings: [{ summary: evil }] }),
    ].map((record) => ({ ...record, mission: evil })),
  ).markdown(kind);
  expect(text).not.toContain("\u001b");
  expect(
    marked
      .parse(text)
      .toString()
      .replace(/<pre>[\s\S]*?<\/pre>/, ""),
  ).not.toMatch(/<img|<a |<strong|<code|<h1>e/);
});

test("a collection says how many completed tasks have their outputs, and not that failed work is aligned", () => {
  const { markdown, report } = given(
    [task("1"), task("2", "failed"), task("3", "blocked"), task("4", "in_progress")],
    part("handoff", "h", { task: "1", status: "done" }),
  );
  expect(markdown("collection")).toContain("- Completed tasks that have all their outputs: 1 of 1");
  expect(markdown("collection")).not.toMatch(/aligned|100%/);
  expect(report("collection").nextSteps.slice(0, 3)).toEqual([
    "Unblock the tasks that cannot go on: 3.",
    "Wait for the unfinished tasks: 4.",
    "Redo the failed tasks: 2.",
  ]);
});

test("a reflection takes a passed gate of every task as verification, and names the tasks without one", () => {
  const gate = (key: string, verdict: string) => review({ kind: "gate", task: key, verdict });
  const unmet = (...more) =>
    given(task("1"), task("2"), task("3", "cancelled"), gate("1", "passed"), more).report("reflection")
      .unmet[0];
  const lacking = "No test of the whole mission is recorded, and no gate is passed for: 2.";
  expect([unmet(), unmet(gate("2", "failed"))]).toEqual([lacking, lacking]);
  expect(unmet(gate("2", "passed"))).toBe("No specialist handed anything off.");
  expect(unmet(gate("2", "passed"), review({ kind: "test", verdict: "failed" }))).toBe(
    "Its verification did not pass.",
  );
});

test("health counts as open only the debt that is", () => {
  const debt = (key: string, severity: string, status: string) =>
    part("debt", key, { title: key, severity, status });
  expect(given(debt("a", "critical", "resolved"), debt("b", "low", "open")).markdown("health")).toContain(
    "Open: 1 of 2 (1 low).\n\n### The whole register, open or not\n\n- By status: 1 resolved, 1 open\n- By severity: 1 critical, 1 low",
  );
});
