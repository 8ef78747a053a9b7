import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { entries, payloads } from "@/db/schema/ledger";
import { PAYLOAD_BYTES_MAX } from "@/server/contract/limits";
import { DAY, HOUR } from "@/server/lib/time";
import { type TestProject, useProjects } from "@/test/project";
import { attempt, goal, judgement, proof, unverified, verification, verified } from "@/test/records";

const newProject = useProjects();
const payloadsOf = ({ db, key }: TestProject) =>
  db.queries.select().from(payloads).where(eq(payloads.project, key));

test("a record sent again is a duplicate, however it is spelled and whoever sends it", async () => {
  const shop = await newProject();
  const record = attempt("a", { occurredAt: "2026-03-01T10:00:00Z" });
  const respelled = {
    ...record,
    occurredAt: "2026-03-01 11:00:00+01:00",
    result: "Completed",
    stopReason: null,
  };
  const first = await shop.send(record, record);
  expect(first).toMatchObject({ accepted: 1, duplicates: 1 });
  expect(await shop.as("operator").send(respelled)).toEqual({ ...first, accepted: 0 });
});

test("the same batch from two senders at once goes in once", async () => {
  const shop = await newProject();
  const batch = verified(5, "passed", { occurredAt: shop.ago(HOUR) });
  const receipts = await Promise.all([shop.send(batch), shop.as("operator").send(batch)]);
  expect(receipts.map(({ accepted }) => accepted).sort()).toEqual([0, 10]);
});

const OLD = attempt("old", { occurredAt: "2026-03-01T10:00:00Z" });

test.each([
  ["an unknown value", "verifier", attempt("b", { result: "done" }), "invalid_input", "result"],
  [
    "a date far ahead",
    "verifier",
    attempt("b", { occurredAt: "2027-01-01T00:00:00Z" }),
    "invalid_input",
    "occurredAt",
  ],
  ["an old id with other content", "verifier", { ...OLD, critical: true }, "id_conflict", "id"],
  ["an old id with another payload", "verifier", { ...OLD, payload: "log" }, "id_conflict", "id"],
  ["one id twice in the request", "verifier", attempt("good"), "id_conflict", "id"],
  [
    "a goal's version with other content",
    "operator",
    goal("build", { id: "again", severity: "low" }),
    "goal_version_conflict",
    "version",
  ],
  ["a verifier's change to a goal", "verifier", goal("build", { version: 2 }), "forbidden", "version"],
  [
    "a project that is not the sender's",
    "verifier",
    attempt("b", { project: "other" }),
    "not_found",
    "project",
  ],
  [
    "another agent's attempt",
    "agent",
    attempt("b", { cohort: { agent: "other" } }),
    "forbidden",
    "cohort.agent",
  ],
  ["an agent's proof", "agent", proof("build", "c", "passed"), "forbidden", "type"],
  ["an agent's judgement", "agent", judgement("old", "accepted"), "forbidden", "type"],
] as const)("%s refuses the whole request, and names its place", async (_, role, bad, code, field) => {
  const shop = await newProject();
  await shop.send(OLD, goal("build"));
  const before = await shop.entries();
  await expect(shop.as(role).send(attempt("good", { payload: "kept?" }), bad)).rejects.toMatchObject({
    code,
    place: { index: 1, field },
  });
  expect([await shop.entries(), await payloadsOf(shop)]).toEqual([before, []]);
});

test("a fault in a later project undoes an earlier one, even one that the request created", async () => {
  const shop = await newProject();
  await shop.send(goal("build"));
  const before = await shop.db.queries.$count(entries);
  const fresh = attempt("a", { project: "fresh" });
  await expect(shop.as("admin").send(fresh, goal("build", { id: "again", title: "Other" }))).rejects.toThrow(
    "other content",
  );
  expect(await shop.db.queries.$count(entries)).toBe(before);
  expect(await shop.as("admin").send(fresh)).toMatchObject({ accepted: 1 });
});

test("a viewer sends nothing, and nobody sends more than 5,000 records", async () => {
  const shop = await newProject();
  await expect(shop.as("viewer").send(attempt("a"))).rejects.toMatchObject({ code: "forbidden" });
  await expect(shop.send(unverified(5001))).rejects.toMatchObject({ code: "limit_exceeded" });
});

test("an agent cannot silence a verifier by taking its id first", async () => {
  const shop = await newProject();
  await shop.as("agent").send(attempt("a"), verification("a", "passed", { id: "ci-1" }));
  await shop.send(verification("a", "failed", { id: "ci-1" }));
  expect((await shop.attempt("a")).gate).toBe("failed");
});

test("a payload is kept apart and once, masked, and cut to its head and tail", async () => {
  const shop = await newProject();
  const secret = `ghp_${"aB3d".repeat(9)}`;
  const payload = `head ${secret} ${"€".repeat(PAYLOAD_BYTES_MAX)} tail`;
  await shop.send(
    attempt("a", { payload, title: `Use ${secret} in /home/dev/shop` }),
    attempt("b", { payload }),
  );

  const [stored, ...others] = await payloadsOf(shop);
  const [entry] = await shop.entries("attempt");
  expect(others).toEqual([]);
  expect(stored).toMatchObject({ cut: true, digest: entry!.payloadDigest });
  expect(stored!.text).toMatch(/^head \[masked\] €+.?\n\[… cut …\]\n.{0,2}€+ tail$/);
  expect(Buffer.byteLength(stored!.text!)).toBeLessThanOrEqual(PAYLOAD_BYTES_MAX);
  expect(entry!.body.title).toBe("Use [masked] in ~/shop");
  expect(entry!.body).not.toHaveProperty("payload");
});

test("evidence waits for what it names, and applies when that arrives", async () => {
  const shop = await newProject();
  await shop.send(verification("a"), proof("build", "c1", "failed"));
  expect([(await shop.attempt("a")).reasons, (await shop.goal("build")).definition]).toEqual([
    ["attempt_unknown"],
    null,
  ]);
  await shop.send(attempt("a", { commit: "c1" }));
  expect((await shop.attempt("a")).gate).toBe("passed");
  await shop.send(goal("build"));
  expect([(await shop.attempt("a")).gate, await shop.openFindings()]).toEqual([
    "failed",
    ["proof_regression"],
  ]);
});

test("a green commit counts for the first attempt that named it, by its short or full hash", async () => {
  const shop = await newProject();
  await shop.send(goal("build"), proof("build", "abcdef1234567890", "passed"));
  await shop.send(attempt("first", { commit: "abcdef1" }), unverified(20, { commit: "abcdef1234567890" }));
  expect((await shop.cohort()).allTime).toMatchObject({ passed: 1, notTested: 20 });
});

test("a late proof of an earlier commit excuses the attempt that inherited its failure", async () => {
  const shop = await newProject();
  await shop.send(goal("build"), attempt("a", { commit: "c2" }), proof("build", "c2", "failed"));
  expect((await shop.attempt("a")).gate).toBe("failed");
  await shop.send(proof("build", "c1", "failed", { commitTime: shop.ago(HOUR) }));
  expect(await shop.attempt("a")).toMatchObject({
    gate: "inconclusive",
    reasons: ["criterion_inconclusive", "already_failing"],
  });
});

test("old history counts in every rate, and opens only critical findings", async () => {
  const shop = await newProject();
  await shop.send(verified(10));
  const old = { occurredAt: shop.ago(15 * DAY) };
  await shop.send(
    attempt("reverted", old),
    judgement("reverted", "rolled_back", old),
    attempt("blocked", { ...old, result: "blocked" }),
    attempt("unverified", old),
    attempt("outage", {
      ...old,
      result: "failed",
      stopReason: "provider_transport_failure",
      cohort: { model: "large" },
    }),
    attempt("critical", { ...old, critical: true, cohort: { agent: "other" } }),
  );
  await shop.sweep();
  expect(await shop.openFindings()).toEqual(["critical_event"]);
  expect((await shop.cohort()).allTime).toMatchObject({ passed: 10, failed: 1, blocked: 1, notTested: 1 });
  expect((await shop.level()).decision.level).toBe(2);
});
