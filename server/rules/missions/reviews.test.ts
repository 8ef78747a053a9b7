import { describe, expect, test } from "vitest";
import { REVIEW_MODES } from "@/server/contract/records/mission/checks";
import { given, head, part, review, times } from "@/test/missions";
import type { Sendable } from "@/test/records";

const report = (...records: Sendable[]) => given(records).report("review");
const passes = (count: number, fields: object) =>
  times(count, (at) => review({ round: at + 1, verdict: "failed", ...fields }));
const finding = (severity: string, status = "open", summary = `A ${severity} fault`) => ({
  summary,
  severity,
  status,
});

function final(total: number, fields: object = {}) {
  const scores = times(7, (at) => ({ dimension: `d${at}`, score: Math.floor((total + at) / 7) }));
  return review({ mode: "final", round: 1, tier: "internal", scores, ...fields });
}

describe("passes", () => {
  const capped = REVIEW_MODES.filter((mode) => mode !== "final");
  test.each([
    ["quick", 3],
    ["standard", 5],
    ["deep", 7],
  ])("at depth %s are capped at %i in every mode", (depth, cap) => {
    const loops = (count: number) =>
      report(
        head({ depth }),
        capped.map((mode) => passes(count, { mode })),
      ).loops;
    expect(loops(cap)).toMatchObject(
      capped.map(() => ({
        passes: cap,
        cap,
        exceeded: false,
        flags: ["The cap was reached with findings that block."],
      })),
    );
    expect(loops(cap + 1)).toMatchObject(capped.map(() => ({ exceeded: true })));
  });

  test("are counted per task, are three in the final mode, and have no cap without a depth", () => {
    const reviews = [
      passes(3, { mode: "task-review", task: "a" }),
      passes(2, { mode: "task-review", task: "b" }),
      passes(4, { mode: "final" }),
    ];
    expect(
      report(head({ depth: "quick" }), reviews).loops.map(({ passes, exceeded }) => [passes, exceeded]),
    ).toEqual([
      [3, false],
      [2, false],
      [4, true],
    ]);
    expect(report(reviews).loops[0].cap).toBeNull();
  });

  test("are never clean when the second model was unavailable, or came too early", () => {
    const second = (verdict: string) =>
      review({ mode: "plan-review", tier: "cross_model", round: 1, verdict });
    expect(
      report(passes(2, { mode: "plan-review", tier: "internal", verdict: "passed" }), second("unavailable"))
        .loops[0].state,
    ).toBe("unavailable");
    expect(
      report(passes(1, { mode: "plan-review", tier: "internal" }), second("passed")).loops[0],
    ).toMatchObject({
      state: "blocking",
      flags: ["The cross-model pass began before a clean internal one."],
    });
  });
});

test.each([
  [70, "PASS", "continue", "SHIP"],
  [56, "PASS", "continue", "SHIP"],
  [55, "NEEDS MINOR FIXES", "loop_back", "DO NOT SHIP"],
  [42, "NEEDS MINOR FIXES", "loop_back", "DO NOT SHIP"],
  [41, "NEEDS REWORK", "loop_back", "DO NOT SHIP"],
  [28, "NEEDS REWORK", "loop_back", "DO NOT SHIP"],
  [27, "FAIL", "escalate", "DO NOT SHIP"],
  [0, "FAIL", "escalate", "DO NOT SHIP"],
])("a score of %i is %s", (total, verdict, gate, signOff) => {
  expect(report(final(total)).final).toMatchObject({ total, verdict, gate, signOff });
});

test.each([
  ["critical", "open", "DO NOT SHIP"],
  ["critical", "accepted", "DO NOT SHIP"],
  ["critical", "resolved", "SHIP"],
  ["high", "open", "DO NOT SHIP"],
  ["high", "accepted", "SHIP WITH CAVEATS"],
  ["medium", "accepted", "SHIP WITH CAVEATS"],
  ["low", "open", "SHIP WITH CAVEATS"],
])("a %s finding that is %s, under a score of 68, is %s", (severity, status, signOff) => {
  expect(report(final(68, { findings: [finding(severity, status)] })).final).toMatchObject({
    verdict: "PASS",
    signOff,
  });
});

test("a blind pass clears nothing, and a reconciliation can", () => {
  const first = final(50, { findings: [finding("critical", "open", "Tokens are logged")] });
  const second = final(60, {
    round: 2,
    tier: "cross_model",
    findings: [finding("low", "open", "Tokens are logged.")],
  });
  const third = review({
    mode: "final",
    round: 3,
    tier: "reconciliation",
    findings: [finding("critical", "dismissed", "tokens are logged")],
  });
  expect(report(first, second)).toMatchObject({
    final: { total: 60, signOff: "DO NOT SHIP" },
    exit: { met: false },
    loops: [{ qualityDelta: 10 }],
  });
  expect(report(first, second).final.flags).toEqual([expect.stringContaining("not reconciled")]);
  expect(report(first, second, third)).toMatchObject({ final: { signOff: "SHIP" }, exit: { met: true } });
});

test("without all seven scores there is no sign-off", () => {
  expect(report(final(70, { scores: [{ dimension: "drift", score: 10 }] })).final).toMatchObject({
    total: null,
    signOff: null,
  });
});

const CLEAN = { testsFailed: 0, lintErrors: 0, typeErrors: 0, drift: 0 };
test.each([
  [{ metrics: CLEAN }, "continue", 0],
  [{ metrics: CLEAN, actions: [{ summary: "x", outcome: "fail" }] }, "continue", 1],
  [{ metrics: { ...CLEAN, lintErrors: 1 } }, "loop_back", 1],
  [{ metrics: { ...CLEAN, typeErrors: null } }, "escalate", 1],
  [{ metrics: { ...CLEAN, drift: 1 } }, "escalate", 1],
  [{ metrics: CLEAN, risks: [{ summary: "x", severity: "high" }] }, "escalate", 1],
  [{ metrics: CLEAN, actions: [{ summary: "x", outcome: "uncertain" }] }, "escalate", 1],
])("a phase with %j gates as %s", (fields, computed, flags) => {
  const [gate] = report(part("phase", "p", { name: "verify", recommended: "continue", ...fields })).phases;
  expect([gate.computed, gate.flags.length]).toEqual([computed, flags]);
});

test("the same mistake in another place recurs, in one mission or across two", () => {
  const raised = (summary: string, mission = "m1") =>
    review({ mission, mode: "task-review", findings: [{ summary }] });
  const first = raised("`load` swallows errors in src/a.ts:10");
  expect(report(first, raised("Nothing is tested")).recurring).toEqual([]);
  expect(report(first, raised("`save`  Swallows errors in lib/b.ts:7")).recurring).toMatchObject([
    { passes: 2, missions: ["m1"] },
  ]);
  expect(report(first, raised("`save` swallows errors in b.ts", "m2")).recurring).toMatchObject([
    { missions: ["m1", "m2"] },
  ]);
});

test("a concern is systemic at three, and one about a requirement cannot be dismissed", () => {
  const slow = times(3, (at) =>
    part("concern", `c${at}`, { summary: "It is slow", disposition: "accepted" }),
  );
  const tied = part("concern", "d", { summary: "No audit", requirement: "REQ-2", disposition: "dismissed" });
  expect(report(slow.slice(1)).concerns[0].flags).toEqual([]);
  const { concerns, exit } = report(slow, tied, final(70));
  expect(concerns.map(({ flags }) => flags.join())).toEqual([
    ...times(3, () => "It is systemic."),
    "It bears on REQ-2, so it cannot be dismissed.",
  ]);
  expect(exit.obstacles).toContain("Concerns that are not settled: 1.");
});
