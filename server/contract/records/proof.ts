import * as z from "zod";
import {
  Cadence,
  CHANGED_FILES_FIELDS,
  Commit,
  Count,
  Duration,
  listOf,
  Name,
  Ordinal,
  oneOf,
  RECORD_FIELDS,
  Severity,
  Text,
  Time,
} from "@/server/contract/fields";

export const PROOF_RESULTS = ["passed", "failed", "inconclusive", "blocked", "runner_failure"] as const;
export type ProofResult = (typeof PROOF_RESULTS)[number];

export const GOAL_STATES = ["not_run", ...PROOF_RESULTS] as const;
export type GoalState = (typeof GOAL_STATES)[number];

/** How a blocked proof's detail begins when the goal's tests have never run. */
export const NOT_SET_UP = "Not set up";

export const GOAL_STATUSES = ["enabled", "disabled", "archived"] as const;
export type GoalStatus = (typeof GOAL_STATUSES)[number];

export const GoalRecord = z.strictObject({
  type: z.literal("goal"),
  ...RECORD_FIELDS,
  key: Name,
  version: Ordinal.default(1),
  title: Text.nullish(),
  severity: Severity.default("high"),
  resource: Name.nullish(),
  branch: Name.nullish().describe("Without one, proofs of every branch count"),
  capability: Name.nullish(),
  cadence: Cadence.nullish(),
  freshFor: Duration.nullish(),
  protect: listOf(Name)
    .nullish()
    .describe("Globs. An attempt that changes one of these files proves nothing"),
  commandDigest: Name.nullish().describe("Ties the version to the command of its goal file"),
});
export type GoalRecord = z.output<typeof GoalRecord>;

export const Counts = z.strictObject({
  tests: Count,
  passed: Count.default(0),
  failed: Count.default(0),
  errors: Count.default(0),
  skipped: Count.default(0),
  flaky: Count.default(0),
});
export type Counts = z.output<typeof Counts>;

export const TestCase = z.strictObject({
  name: Text,
  suite: Text.nullish(),
  status: oneOf(["failed", "error", "flaky"]),
  message: Text.nullish(),
});
export type TestCase = z.output<typeof TestCase>;

export const ProofRecord = z
  .strictObject({
    type: z.literal("proof"),
    ...RECORD_FIELDS,
    goal: Name,
    goalVersion: Ordinal.nullish().describe("Default: the version that is current on arrival"),
    branch: Name.nullish().describe("Default: the goal's branch"),
    commit: Commit.nullish(),
    parent: Commit.nullish(),
    commitTime: Time.nullish(),
    requestedAt: Time.nullish(),
    pinned: z.boolean().nullish().describe("A run of a chosen commit, which never becomes the current proof"),
    result: oneOf(PROOF_RESULTS),
    detail: Text.nullish().describe("Why, in a line, when the counts do not say"),
    counts: Counts.nullish(),
    cases: listOf(TestCase).nullish().describe("The cases that failed, or passed only on a retry"),
    durationMs: z.number().min(0).max(1e12).nullish(),
    ...CHANGED_FILES_FIELDS,
    run: Name.nullish().describe("Records with the same goal, commit and run are shards of one proof"),
    shards: Ordinal.nullish().describe("How many records the run sends in all"),
    request: Name.nullish().describe("The proof request that this answers"),
  })
  .refine(({ result, counts }) => result !== "passed" || !counts || counts.failed + counts.errors === 0, {
    path: ["result"],
    message: "is passed, but the counts have failures or errors; correct one of them",
  });
export type ProofRecord = z.output<typeof ProofRecord>;
