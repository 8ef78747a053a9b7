import { expect, test } from "vitest";
import { OUTCOME_CLASSES } from "@/server/contract/outcome";
import type { Mark } from "./marks";
import { cohorts } from "./schema/reliability";

const { recent } = cohorts;

test.each([0, 1, 2 ** 48 - 1, 2 ** 48, Number.MAX_SAFE_INTEGER])(
  "marks at %d come back as they were",
  (at) => {
    const marks = OUTCOME_CLASSES.map((outcomeClass): Mark => [at, outcomeClass]);
    expect(recent.mapFromDriverValue(recent.mapToDriverValue(marks))).toEqual(marks);
  },
);

test("each class keeps the number under which it is stored", () => {
  const stored = Buffer.from([0, 1, 2, 3, 4, 5].flatMap((number) => [number << 5, 0, 0, 0, 0, 0, 7]));
  const classes = ["passed", "failed", "inconclusive", "blocked", "notTested", "unknown"];
  expect(recent.mapFromDriverValue(stored)).toEqual(classes.map((each) => [7, each]));
});
