import { expect, test } from "vitest";
import { GoalRecord } from "@/server/contract/records/proof";
import { goalRecord, readGoalFiles } from "./goal-files";

const GOAL = { key: "checkout", command: ["npm", "test"] };
const read = (...goals) =>
  readGoalFiles(
    goals.map((goal, index) => ({
      path: `${index}.json`,
      bytes: Buffer.from(`\uFEFF${JSON.stringify(goal)}\r\n`),
    })),
  );

test("a key and a command are enough", () => {
  expect(read({ ...GOAL, key: " checkout " })).toEqual([
    { ...GOAL, version: 1, severity: "high", timeout: "PT10M" },
  ]);
});

test.each([
  [{ command: "npm test" }, /^1.json: command must be a list of arguments/],
  [{ command: [] }, /^1.json: command must begin with a program/],
  [{ timeout: "5m" }, /^1.json: timeout must be an ISO 8601 duration/],
  [{ timeout: "P2D" }, /^1.json: timeout must be at most a day/],
  [{ cadence: "hourly" }, /^1.json: cadence must be a cron expression/],
  [{ junit: "../report.xml" }, /^1.json: junit must stay inside/],
  [{ sevrity: "low" }, /^1.json: sevrity is not a known field/],
  [{}, /^1.json: key is also the key of 0.json/],
])("%j refuses the whole folder", (fields, complaint) => {
  expect(() => read(GOAL, { ...GOAL, ...fields })).toThrow(complaint);
});

test.each([
  [
    '{\r\n  "key": "a",\r\n}',
    "a.json:3: the JSON is malformed or cut off (property name expected, column 1).",
  ],
  ["{\n  // Ours\n}", "a.json:2: the JSON is malformed or cut off (invalid comment token, column 3)."],
  ["```json\n{}\n```", "a.json:1: the JSON is malformed or cut off (invalid symbol, column 1)."],
  ["\n", "a.json: the file is empty."],
])("the slip in %j is named by its place", (text, message) => {
  expect(() => readGoalFiles([{ path: "a.json", bytes: Buffer.from(text) }])).toThrow(message);
});

test("the record changes with the command, and does not hold it", () => {
  const recordOf = (goal) =>
    GoalRecord.parse(
      goalRecord(read(goal)[0], { project: "shop", resource: "api", branch: "main" }, "2026-01-05T10:00:00Z"),
    );
  expect(recordOf({ ...GOAL, command: ["true"] })).not.toEqual(recordOf(GOAL));
  expect(JSON.stringify(recordOf(GOAL))).not.toContain("npm");
});
