import { expect, test } from "vitest";
import { sortBy } from "@/server/lib/collections";
import { DAY, formatTime, HOUR, MINUTE } from "@/server/lib/time";
import { definitionOf, NOW, proofsOf } from "@/test/history";
import { proof } from "@/test/records";
import { isOnLine } from "./definition";
import { proofOrder } from "./proof";

const ago = (hours: number) => formatTime(NOW - hours * HOUR);

test.each([
  [
    "its commit's time, whenever it ran",
    { commitTime: ago(9), requestedAt: ago(1) },
    { commitTime: ago(8), occurredAt: ago(7) },
  ],
  [
    "its request, without a commit time",
    { requestedAt: ago(9) },
    { requestedAt: ago(8), occurredAt: ago(7) },
  ],
  ["its own time, without either", { occurredAt: ago(9) }, { occurredAt: ago(8) }],
  [
    "its request, on one commit",
    { commitTime: ago(9), requestedAt: ago(3) },
    { commitTime: ago(9), requestedAt: ago(2) },
  ],
  ["its id, in a tie", { id: "0" }, {}],
  ["its arrival, when its commit is dated later", { id: "0", commitTime: ago(-900) }, {}],
])("a proof is ordered by %s", (_, older, newer) => {
  const all = proofsOf(proof("build", "new", "passed", newer), proof("build", "old", "passed", older));
  expect(sortBy(all, proofOrder).map(({ commit }) => commit)).toEqual(["old", "new"]);
});

test.each([
  [{ branch: "main" }, {}, true],
  [{}, {}, true],
  [{ branch: "feature" }, {}, false],
  [{ branch: "feature" }, { branch: null }, true],
  [{ pinned: true }, {}, false],
  [{ goalVersion: 1 }, { version: 2 }, false],
])("whether a proof with %j can be current for a goal with %j", (fields, goal, expected) => {
  expect(isOnLine(proofsOf(proof("build", "c", "passed", fields))[0]!, definitionOf(goal))).toBe(expected);
});

const shard = (result: Parameters<typeof proof>[2], counts = { tests: 2, passed: 2, skipped: 0 }) =>
  proof("build", "c", result, { run: "7", shards: 2, counts });

test.each([
  [
    "every shard passed",
    [shard("passed"), shard("passed")],
    { result: "passed", counts: { tests: 4, passed: 4 } },
  ],
  [
    "a shard is missing",
    [shard("passed")],
    { result: "inconclusive", detail: "1 of 2 shards have reported" },
  ],
  ["the only shard so far failed", [shard("failed")], { result: "failed" }],
  ["one shard's runner broke", [shard("passed"), shard("runner_failure")], { result: "runner_failure" }],
  ["one failed and one broke", [shard("runner_failure"), shard("failed")], { result: "failed" }],
  [
    "every test was skipped",
    [proof("build", "c", "passed", { counts: { tests: 3, skipped: 3 } })],
    { result: "inconclusive" },
  ],
  [
    "there was no test",
    [proof("build", "c", "passed", { counts: { tests: 0 } })],
    { result: "inconclusive" },
  ],
])("a run in which %s", (_, records, expected) => {
  expect(proofsOf(records)).toMatchObject([expected]);
});

test.each([
  [{}, 7 * DAY],
  [{ freshFor: "PT6H", cadence: "0 * * * *" }, 6 * HOUR],
  [{ cadence: "*/15 * * * *" }, 30 * MINUTE],
  [{ cadence: "0 9 * * 1-5" }, 6 * DAY],
])("a goal with %j stays fresh for %d µs", (fields, freshFor) => {
  expect(definitionOf(fields).freshFor).toBe(freshFor);
});
