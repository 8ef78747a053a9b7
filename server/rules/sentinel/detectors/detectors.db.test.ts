import { expect, test } from "vitest";
import { DAY, HOUR } from "@/server/lib/time";
import { type TestProject, useProjects } from "@/test/project";
import { attempt, freshId, goal, judgement, proof, unverified, verification, verified } from "@/test/records";

const newProject = useProjects();

type Step = (shop: TestProject) => Promise<unknown>;

const send =
  (...records: object[]): Step =>
  (shop) =>
    shop.send(records);
const wait =
  (span: number): Step =>
  (shop) =>
    shop.sweep(span);
const setGoal =
  (action: "goal.archive" | "goal.disable"): Step =>
  async (shop) =>
    shop.act(action, await shop.goal("build"));
const remediate =
  (detector: string): Step =>
  async (shop) =>
    shop.act("finding.remediate", await shop.finding(detector));
const requestVerification: Step = async (shop) => shop.act("verification.request", await shop.attempt("a"));

const run = (commit: string, result: Parameters<typeof proof>[2]) =>
  proof("build", commit, result, { id: `r${freshId("")}` });
const leak = (round: number, status: string) =>
  verification("a", "passed", { round, issues: [{ key: "leak", severity: "critical", status }] });
const nth = (number: number, result: string) => attempt(`a${number}`, { workItem: "w", try: number, result });
const source = (state: string) => ({ type: "source", id: freshId("s"), name: "CI", state });
const outage = { result: "failed", stopReason: "provider_transport_failure" };
const rolledBack = send(attempt("a"), judgement("a", "rolled_back"));
const failing = send(goal("build"), run("c1", "failed"));
const looping = send(nth(1, "failed"), nth(2, "failed"), nth(3, "failed"));

// Each row: the detector, how it ends, the steps that open it and must leave it open, and the step that resolves it.
test.each<[string, string, Step[], Step]>([
  [
    "critical_event",
    "a remediation",
    [send(attempt("a", { critical: true })), send(verified(20)), wait(40 * DAY)],
    remediate("critical_event"),
  ],
  [
    "critical_event",
    "a later round",
    [send(attempt("a"), leak(1, "open")), send(leak(2, "open"))],
    send(leak(3, "resolved")),
  ],
  ["proof_regression", "a pass", [failing, send(run("c2", "inconclusive"))], send(run("c3", "passed"))],
  [
    "proof_regression",
    "a pass of its new version",
    [failing, (shop) => shop.as("operator").send(goal("build", { version: 2 }))],
    send(run("c2", "passed")),
  ],
  ["proof_regression", "archiving", [failing, setGoal("goal.disable")], setGoal("goal.archive")],
  ["rollback", "a reland", [rolledBack], send(judgement("a", "relanded"))],
  ["rollback", "ten later passes", [rolledBack, send(verified(9))], send(verified(1))],
  ["rollback", "a remediation", [rolledBack], remediate("rollback")],
  ["rollback", "its cohort's retirement", [rolledBack, wait(29 * DAY)], wait(2 * DAY)],
  [
    "verification_gap",
    "a decided gate",
    [send(attempt("a")), wait(DAY + HOUR), send(verification("a", "inconclusive"))],
    send(verification("a", "failed", { round: 2 })),
  ],
  ["verification_gap", "two weeks", [send(unverified(3)), wait(13 * DAY)], wait(2 * DAY)],
  [
    "proof_stale",
    "a fresh pass",
    [send(goal("build", { freshFor: "PT1H" }), run("c1", "passed")), wait(2 * HOUR)],
    send(run("c1", "passed")),
  ],
  [
    "proof_flaky",
    "ten passes",
    [failing, send(Array.from({ length: 9 }, () => run("c1", "passed")))],
    send(run("c2", "passed")),
  ],
  [
    "runner_failure",
    "a completed run",
    [send(goal("build"), run("c1", "runner_failure")), send(run("c1", "blocked"))],
    send(run("c1", "passed")),
  ],
  ["blocked_work", "a later try", [send(nth(1, "blocked"))], send(nth(2, "completed"))],
  ["failed_work", "a later try", [send({ ...nth(1, "failed"), conduct: {} })], send(nth(2, "completed"))],
  ["failed_work", "a week", [send({ ...nth(1, "failed"), conduct: {} }), wait(6 * DAY)], wait(2 * DAY)],
  ["retry_loop", "a pass", [looping, send(nth(4, "completed"))], send(verification("a4"))],
  ["retry_loop", "the tries stopping", [looping, wait(2 * DAY)], wait(2 * DAY)],
  [
    "stale_review",
    "the review",
    [send(attempt("a"), verification("a")), requestVerification, wait(3 * DAY)],
    send(verification("a", "passed", { round: 2 })),
  ],
  [
    "provider_unready",
    "any cohort reaching the model",
    [send(attempt("a", outage)), send(attempt("b", { cohort: { model: "large" } }))],
    send(attempt("c", { cohort: { agent: "other" } })),
  ],
  ["source_unavailable", "a reading", [send(source("unavailable")), wait(40 * DAY)], send(source("partial"))],
])("%s stays open until %s", async (detector, _, steps, resolve) => {
  const shop = await newProject();
  for (const step of steps) await step(shop);
  expect(await shop.openFindings()).toEqual([detector]);
  await resolve(shop);
  expect(await shop.openFindings()).toEqual([]);
});

test.each<[string, Step[]]>([
  ["work that has waited under a day", [send(attempt("a")), wait(23 * HOUR)]],
  ["two tries", [send(nth(1, "failed"), nth(2, "failed"))]],
  [
    "a failure on another branch",
    [send(goal("build"), proof("build", "c1", "failed", { branch: "feature" }))],
  ],
  [
    "an old pass of a disabled goal",
    [send(goal("build"), run("c1", "passed")), setGoal("goal.disable"), wait(9 * DAY)],
  ],
])("nothing is found in %s", async (_, steps) => {
  const shop = await newProject();
  for (const step of steps) await step(shop);
  expect(await shop.entries("finding.opened")).toEqual([]);
});

test("a critical issue that comes back after its remediation revokes again, with its finding", async () => {
  const shop = await newProject();
  await shop.send(attempt("a"), leak(1, "open"));
  await remediate("critical_event")(shop);
  await shop.act("autonomy.requalify", await shop.level());
  await shop.send(leak(2, "resolved"), leak(3, "open"));
  expect(await shop.openFindings()).toEqual(["critical_event"]);
  expect((await shop.level()).decision.kind).toBe("revoke");
});
