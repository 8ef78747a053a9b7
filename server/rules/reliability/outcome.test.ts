import { expect, test } from "vitest";
import { DAY, formatTime } from "@/server/lib/time";
import { NOW, tryOf } from "@/test/history";
import { attempt, freshId, judgement, verification } from "@/test/records";
import { classifyTry, deriveOutcome } from "./outcome";

const passed = verification("a");
const outage = { result: "failed", stopReason: "provider_transport_failure" };

test.each([
  [{}, [], "notTested"],
  [{}, [passed], "passed"],
  [{}, [verification("a", "inconclusive")], "inconclusive"],
  [{}, [verification("a", "failed")], "failed"],
  [{ critical: true }, [passed], "failed"],
  [{ result: "failed" }, [passed], "failed"],
  [{ result: "partial" }, [passed], "failed"],
  [{ result: "refused" }, [], "failed"],
  [{ result: "blocked" }, [passed], "blocked"],
  [{ result: "needs_attention" }, [], "blocked"],
  [{ result: "blocked" }, [verification("a", "failed")], "failed"],
  [{ result: "unknown" }, [passed], "unknown"],
  [{ result: "cancelled" }, [], "unknown"],
  [{}, [judgement("a", "accepted")], "notTested"],
  [{}, [passed, judgement("a", "rejected")], "failed"],
  [{}, [passed, judgement("a", "rolled_back")], "failed"],
  [{}, [passed, judgement("a", "rolled_back"), judgement("a", "relanded")], "passed"],
  [{}, [verification("a", "failed"), judgement("a", "overridden")], "failed"],
  [outage, [], null],
  [{ result: "cancelled", stopReason: "human_cancelled" }, [], null],
  [{ result: "blocked", stopReason: "admission_denied" }, [], null],
  [{ result: "refused", stopReason: "missing_capability" }, [], null],
  [{ result: "blocked", stopReason: "missing_repository_context" }, [], null],
  [{ result: "failed", stopReason: "timeout" }, [], "failed"],
  [{ ...outage, result: "completed" }, [], "notTested"],
  [{ ...outage, critical: true }, [], "failed"],
  [outage, [passed], "failed"],
  [outage, [judgement("a", "rejected")], "failed"],
])("the class of a try: %j, example %#", (fields, later, expected) => {
  expect(classifyTry(tryOf(attempt("a", fields), later))).toBe(expected);
});

function nth(number: number, how: "passed" | "failed" | "unverified" | "outage", fields = {}) {
  const id = freshId("a");
  const record = attempt(id, { workItem: "w", try: number, ...(how === "outage" ? outage : {}), ...fields });
  return tryOf(record, how === "passed" || how === "failed" ? [verification(id, how)] : []);
}

test.each([
  [
    "a pass after a failure",
    [nth(1, "failed"), nth(2, "passed")],
    { class: "failed", measures: ["passedInTheEnd", "neededRetry", "falselyDone"] },
  ],
  [
    "a pass after an outage",
    [nth(1, "outage"), nth(2, "passed")],
    { class: "passed", tries: 1, measures: ["passedInTheEnd"] },
  ],
  ["an outage after a pass", [nth(1, "passed"), nth(2, "outage")], { class: "passed" }],
  ["tries that arrive backwards", [nth(2, "unverified"), nth(1, "passed")], { class: "notTested" }],
  [
    "outages alone",
    [nth(1, "outage"), nth(2, "outage")],
    { class: null, excluded: "provider_transport_failure" },
  ],
  [
    "known costs",
    [nth(1, "failed", { costUsd: 1 }), nth(2, "passed", { costUsd: 2 })],
    { costUsd: 3, durationMs: null },
  ],
  ["one unknown cost", [nth(1, "failed"), nth(2, "passed", { costUsd: 2 })], { costUsd: null }],
  [
    "an old pass and a new outage",
    [nth(1, "passed", { occurredAt: formatTime(NOW - DAY) }), nth(2, "outage")],
    { occurredAt: NOW - DAY },
  ],
])("the outcome of %s", (_, tries, expected) => {
  expect(deriveOutcome(tries)).toMatchObject(expected);
});
