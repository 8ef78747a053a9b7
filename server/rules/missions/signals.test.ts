import { describe, expect, test } from "vitest";
import { SIGNAL_NAMES } from "@/server/contract/records/mission/state";
import { given, head, minute, part, review, task, times } from "@/test/missions";
import type { Sendable } from "@/test/records";

const signal = (name: string, ...records: Sendable[]) =>
  given(records)
    .report("health")
    .signals.find((each: { name: string }) => each.name === name);

const tasks = (count: number) =>
  times(count, (at) => task(`t${at}`, "completed", { occurredAt: minute(at) }));
const memory = (count: number, entry: object) =>
  part("memory", "index", { items: times(count, () => entry) });
const debts = (status: string, count: number) =>
  times(count, (at) => part("debt", `${status}${at}`, { title: "Debt", status }));

/** For each signal, evidence with this many hits. */
const EVIDENCE: Record<string, (hits: number) => Sendable> = {
  memory_bloat: (hits) => [memory(hits, { reuses: 0 }), part("memory", "used", { items: [{ reuses: 2 }] })],
  review_gap: (hits) => [tasks(5), times(5 - hits, (at) => review({ task: `t${at}`, verdict: "passed" }))],
  gate_quality_issue: (hits) =>
    times(10, (at) => review({ kind: "verdict", verdict: at < hits ? "failed" : "passed" })),
  contradiction_accumulation: (hits) => [
    memory(hits, { state: "stable", contradictions: 3 }),
    part("memory", "near", {
      items: [
        { state: "stable", contradictions: 2 },
        { state: "draft", contradictions: 9 },
      ],
    }),
  ],
  repeated_failure_class: (hits) => [
    times(hits, (at) => review({ kind: "gate", verdict: "failed", blocking: ["quality", `other${at}`] })),
    review({ kind: "gate", verdict: "passed", blocking: ["quality"] }),
  ],
  debt_stagnation: (hits) => [debts("accepted", hits), debts("resolved", 2)],
  scope_control_weakness: (hits) => [
    tasks(5),
    part("log", "log", {
      events: [
        ...times(5, (at) => [
          { kind: "revalidated", task: `t${at}` },
          { kind: "approved", task: `t${at}` },
        ]).flat(),
        ...times(hits, (at) => ({ kind: "revalidated", task: `t${at}` })),
      ],
    }),
  ],
  worker_low_confidence: (hits) =>
    times(8, (at) => review({ kind: "self_check", confidence: at < hits ? 2 : 3 })),
};

test.each([
  ["memory_bloat", 100, 100, false],
  ["memory_bloat", 101, 101, true],
  ["review_gap", 1, 0.2, false],
  ["review_gap", 2, 0.4, true],
  ["gate_quality_issue", 3, 0.3, false],
  ["gate_quality_issue", 4, 0.4, true],
  ["contradiction_accumulation", 1, 1, false],
  ["contradiction_accumulation", 2, 2, true],
  ["contradiction_accumulation", 3, 3, true],
  ["repeated_failure_class", 2, 2, false],
  ["repeated_failure_class", 3, 3, true],
  ["repeated_failure_class", 4, 4, true],
  ["debt_stagnation", 3, 1.5, false],
  ["debt_stagnation", 4, 2, true],
  ["debt_stagnation", 5, 2.5, true],
  ["scope_control_weakness", 1, 0.2, false],
  ["scope_control_weakness", 2, 0.4, true],
  ["worker_low_confidence", 2, 0.25, false],
  ["worker_low_confidence", 3, 0.375, true],
])("%s with %i hits is %d, triggered: %s", (name, hits, value, triggered) => {
  const found = signal(name, EVIDENCE[name]!(hits));
  expect(found).toMatchObject({ value, triggered });
  expect("mandatory_response" in found).toBe(triggered);
});

test.each(SIGNAL_NAMES)("%s without its source is unknown, and never zero", (name) => {
  expect(signal(name, tasks(5))).toMatchObject({
    value: null,
    triggered: false,
    detail: expect.stringMatching(/^There is no/),
  });
  expect(signal(name, head({ tracks: [] }), EVIDENCE[name]!(5)).value).toBeNull();
});

test("unmeasured signals are no all-clear", () => {
  expect(given(tasks(1)).markdown("health")).toContain("8 of 8 could not be measured");
  const measured = Object.values(EVIDENCE).map((evidence, at) =>
    [evidence(0)].flat(3).map((record) => ({ ...record, key: at === 3 ? `${at}${record.key}` : record.key })),
  );
  expect(given(measured).markdown("health")).toContain("All clear");
});

test("accepted debt with none resolved is infinite, and an empty register is zero", () => {
  expect(signal("debt_stagnation", debts("accepted", 1))).toMatchObject({
    value: "Infinity",
    triggered: true,
  });
  expect(signal("debt_stagnation", head({ tracks: ["debt"] }))).toMatchObject({ value: 0, triggered: false });
});

describe("the window", () => {
  const reviewed = (mission: string, from: number, count: number) =>
    times(count, (at) => [
      task(`t${at}`, "completed", { mission, occurredAt: minute(from + at) }),
      review({ mission, task: `t${at}` }),
    ]);

  test("spans missions, and lets old tasks go", () => {
    const old = [head({ tracks: ["reviews"] }), tasks(4)];
    expect(signal("review_gap", old, reviewed("m2", 10, 3)).value).toBe(0.4);
    expect(signal("review_gap", old, reviewed("m2", 10, 5)).value).toBe(0);
  });

  test("leaves out tasks that have not come to their review", () => {
    expect(
      signal("review_gap", reviewed("m1", 0, 1), task("next", "pending"), task("now", "in_progress")).value,
    ).toBe(0);
  });
});
