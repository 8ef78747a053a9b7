import { expect, test } from "vitest";
import { DAY, formatTime, HOUR } from "@/server/lib/time";
import { entryOf, NOW, sent, sentBy, tryOf } from "@/test/history";
import { attempt, judgement, verification } from "@/test/records";
import { deriveAttempt } from "./attempt";

const at = (offset: number) => ({ occurredAt: formatTime(NOW + offset) });

test.each([
  ["verifier", -HOUR, -HOUR],
  ["verifier", HOUR, 0],
  ["agent", -HOUR, 0],
  ["agent", HOUR, 0],
] as const)("a time that the %s role puts %d µs from its arrival counts as %d", (role, claimed, taken) => {
  expect(deriveAttempt(sentBy(role, attempt("a", at(claimed)))).occurredAt).toBe(NOW + taken);
});

test.each([
  ["the same round again", () => sent(verification("a")), true],
  ["the agent's own higher round", () => sentBy("agent", verification("a", "passed", { round: 2 })), true],
  ["a higher round", () => sent(verification("a", "passed", { round: 2 })), false],
  [
    "a new verifier",
    () => sent(verification("a", "passed", { verifier: { id: "new", kind: "model" } })),
    false,
  ],
])("whether a re-verification is still pending after %s", (_, later, pending) => {
  const history = sent(attempt("a"), verification("a"));
  const request = entryOf({
    type: "verification.requested",
    subject: history[0]!.subject,
    body: { reason: null },
  });
  const { gate, reasons } = deriveAttempt([...history, request, ...later()]);
  expect([gate, reasons.includes("reverification_pending")]).toEqual(["passed", pending]);
});

test.each([
  [
    "by their time, not their arrival",
    [judgement("a", "relanded"), judgement("a", "rolled_back", at(-HOUR))],
    "relanded",
    1,
  ],
  ["past an override", [judgement("a", "rejected", at(-HOUR)), judgement("a", "overridden")], "rejected", 0],
  [
    "with one rollback told twice",
    [judgement("a", "rolled_back"), judgement("a", "rolled_back")],
    "rolled_back",
    1,
  ],
  [
    "with a rollback after a reland",
    [judgement("a", "rolled_back"), judgement("a", "relanded"), judgement("a", "rolled_back")],
    "rolled_back",
    2,
  ],
  [
    "with a rollback that is old on arrival",
    [judgement("a", "rolled_back", at(-15 * DAY))],
    "rolled_back",
    0,
  ],
])("judgements are read %s", (_, records, verdict, rollbacks) => {
  const { judgements } = tryOf(attempt("a"), records);
  expect([judgements.latest?.verdict, judgements.rollbacks.length]).toEqual([verdict, rollbacks]);
});

test("a merge commit is the attempt's too, and a revert is not", () => {
  const { commits } = tryOf(
    attempt("a", { commit: "own" }),
    judgement("a", "accepted", { commit: "merge" }),
    judgement("a", "rolled_back", { commit: "revert" }),
  );
  expect(commits).toEqual(["own", "merge"]);
});
