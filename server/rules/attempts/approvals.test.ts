import { expect, test } from "vitest";
import { entryOf, sent, sentBy, tryOf } from "@/test/history";
import { attempt, check, judgement } from "@/test/records";
import { deriveAttempt } from "./attempt";

const bent = (found = {}) => [
  attempt("a"),
  check("a", "needs_review", { head: "aaaaaaa", tree: "first", ...found }),
];
const said = (verdict, fields = {}) => judgement("a", verdict, { by: "one", commit: "aaaaaaa", ...fields });

test.each([
  ["of the head", [said("approved")], "passed"],
  [
    "of another commit with the same tree",
    [said("approved", { commit: "bbbbbbb", tree: "first" })],
    "passed",
  ],
  ["of another tree", [said("approved", { commit: "bbbbbbb", tree: "second" })], "inconclusive"],
  ["of nothing", [said("approved", { commit: null })], "inconclusive"],
  ["that was withdrawn", [said("approved"), said("approval_withdrawn")], "inconclusive"],
  [
    "beside another's that was withdrawn",
    [said("approved"), said("approval_withdrawn", { by: "two" })],
    "passed",
  ],
  ["that is only a merge", [said("accepted")], "inconclusive"],
])("an approval %s gives %s", (_, words, gate) => {
  expect(tryOf(bent(), words).gate).toBe(gate);
  expect(tryOf(words, bent()).gate).toBe(gate);
});

test("it mends no broken check, and hides no rejection of the work", () => {
  const { gate, judgements } = tryOf(bent({ verdict: "broken" }), said("rejected"), said("approved"));
  expect([gate, judgements.latest.verdict]).toEqual(["failed", "rejected"]);
});

test("it counts only from a verifier, and never over an operator's word", () => {
  const history = sent(bent());
  const body = { attempt: "a", tree: "first", review: "rejected", reason: null };
  const rejection = entryOf({ type: "check.decided", subject: history[0].subject, body });
  expect(deriveAttempt([...history, ...sentBy("agent", said("approved"))]).gate).toBe("inconclusive");
  expect(deriveAttempt([...history, rejection, ...sent(said("approved"))]).gate).toBe("failed");
});
