import { expect, test } from "vitest";
import { foldEvents } from "./events";

const item = (seq, position, type, result, subject = { kind: "attempt", id: "att" }) => ({
  id: `e${seq}`,
  seq,
  position,
  type,
  result,
  subject,
});
const finding = { kind: "finding", id: "fnd" };

test("what arrives together about one attempt is one row, and a failure in it shows", () => {
  const events = foldEvents([
    item(4, "later", "verification", "passed"),
    item(3, "first", "judgement", "accepted"),
    item(2, "first", "attempt", "completed"),
    item(1, "first", "verification", "failed"),
  ]);
  expect(events.map(({ id, result, others }) => [id, result, others.map((each) => each.id)])).toEqual([
    ["e4", "passed", []],
    ["e2", "failed", ["e1", "e3"]],
  ]);
});

test("an action that was done shows as its effect, and any other as itself", () => {
  const events = foldEvents([
    item(4, "filtered", "action", "confirmed", finding),
    item(3, "refused", "action", "denied", finding),
    item(2, "done", "action", "confirmed", finding),
    item(1, "done", "finding.acknowledged", "acknowledged", finding),
  ]);
  expect(events.map(({ id }) => id)).toEqual(["e4", "e3", "e1"]);
});
