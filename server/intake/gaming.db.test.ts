// What an agent's token can raise for itself, or take from another.

import { describe, expect, test } from "vitest";
import { cohorts } from "@/db/schema/reliability";
import { attempts } from "@/db/schema/verification";
import { fitChangedFiles } from "@/server/contract/changed-files";
import { sha256 } from "@/server/contract/ids";
import { AGENT_COHORTS_MAX, CHANGED_FILES_MAX } from "@/server/contract/limits";
import { DAY, HOUR } from "@/server/lib/time";
import { apiOf } from "@/test/api";
import { retractRecord } from "@/test/ledger";
import { head, part, review, task, times } from "@/test/missions";
import { type TestProject, useProjects } from "@/test/project";
import { attempt, goal, judgement, proof, verification } from "@/test/records";

const newProject = useProjects();
const RIVAL = { cohort: { agent: "rival" } };
const hash = (name: string | number) => sha256(String(name)).slice(0, 40);

/** Each attempt as "agent key gate", sorted. */
const gates = async (shop: TestProject) =>
  (await shop.rows(attempts)).map(({ report, key, gate }) => `${report?.cohort.agent} ${key} ${gate}`).sort();

describe("a mission's check verifies only work that it can have seen", () => {
  const TASKS = { resource: null, capability: "task", harness: null };
  const done = (key: string, fields = {}) => task(key, "completed", { model: "small", ...fields });
  const passed = (fields = {}) => review({ kind: "test", verdict: "passed", ...fields });

  test("tasks that an agent finishes after the test earn nothing, until the test runs again", async () => {
    const shop = await newProject();
    await shop.as("admin").send(head(), passed());
    for (const from of [0, 10, 20])
      await shop
        .as("agent")
        .send(
          times(10, (at) => done(`t${from + at}`, { occurredAt: shop.ago(DAY), startedAt: shop.ago(DAY) })),
        );
    expect((await shop.cohort(TASKS)).allTime).toMatchObject({ passed: 0, notTested: 30 });
    expect((await shop.level(TASKS)).decision).toMatchObject({ level: 1, proposed: null });

    await shop.send(passed({ mode: "imported late", occurredAt: shop.ago(HOUR) }));
    expect((await shop.cohort(TASKS)).allTime.passed).toBe(0);
    await shop.send(passed());
    expect((await shop.cohort(TASKS)).allTime.passed).toBe(30);
  });

  test("nor does a task that a verifier tells of later", async () => {
    const shop = await newProject();
    await shop.send(head(), passed(), done("with it"));
    await shop.send(done("later"), done("begun before", { startedAt: shop.ago(HOUR) }));
    expect(await gates(shop)).toEqual([
      "coder m1/begun before passed",
      "coder m1/later not_tested",
      "coder m1/with it passed",
    ]);
  });

  test("a task's review counts for the agent that had the task then, and for that try alone", async () => {
    const shop = await newProject();
    const { send } = shop.as("agent");
    await send(task("held", "in_review"));
    await shop.send(task("given", "in_progress"), task("free", "completed", { owner: null }));
    await shop.send(["held", "given", "free", "unknown"].map((key) => passed({ task: key })));
    await send(["held", "given", "free", "unknown"].map((key) => done(key)));
    await send(task("held", "in_progress"));
    await send(done("held", { model: "large" }));
    expect(await gates(shop)).toEqual([
      "coder m1/free not_tested",
      "coder m1/given passed",
      "coder m1/held passed",
      "coder m1/held#2 not_tested",
      "coder m1/unknown not_tested",
    ]);
  });

  test("an agent cannot silence a failing review, or its task's failure, by using the key first", async () => {
    const shop = await newProject();
    const earlier = { occurredAt: shop.ago(HOUR) };
    await shop
      .as("agent")
      .send(done("t1"), done("t2"), part("review", "r1", { by: "coder", verdict: "passed" }));
    await shop.send(
      part("review", "r1", { task: "t1", verdict: "failed", ...earlier }),
      task("t2", "failed", { model: "small", ...earlier }),
    );
    expect((await shop.cohort(TASKS)).allTime).toMatchObject({ failed: 2, notTested: 0 });
  });

  const critical = { task: "t1", findings: [{ summary: "Leaks a key", severity: "critical" }] };

  test.each(["verifier", "agent"] as const)(
    "reopening a task that was finished in the %s role escapes no finding or rejection",
    async (role) => {
      const shop = await newProject();
      await shop.as(role).send(done("t1"), done("t2"));
      await shop.send(passed());
      await shop.as("agent").send(task("t1", "in_progress"), task("t2", "in_progress"));
      await shop.send(
        review(critical),
        part("mission_decision", "d", { task: "t2", summary: "No", verdict: "rejected" }),
      );
      await shop.send(review({ task: "t1", verdict: "passed" }));
      expect((await shop.cohort(TASKS)).allTime).toMatchObject({ failed: 2, passed: 0 });
      expect((await shop.level(TASKS)).decision.kind).toBe("revoke");
    },
  );

  test("a critical finding counts although its review came first and gave no verdict", async () => {
    const shop = await newProject();
    await shop.send(review(critical));
    await shop.as("agent").send(done("t1"), task("t1", "in_progress"), done("t1"));
    expect((await shop.level(TASKS)).decision.kind).toBe("revoke");
  });

  test("a failure that was mended before the agent reported is neither a failure nor a pass", async () => {
    const shop = await newProject();
    await shop.send(passed({ task: "t1", verdict: "failed", round: 1 }), passed({ task: "t1", round: 2 }));
    await shop.as("agent").send(done("t1"));
    expect(await gates(shop)).toEqual(["coder m1/t1 inconclusive"]);
  });

  test("a verifier's task is counted in its own cohort, whatever the agent called its model first", async () => {
    const shop = await newProject();
    await shop.as("agent").send(done("t1", { model: "decoy" }), done("t2"));
    await shop.send(done("t1"), done("t2"), passed({ task: "t1", verdict: "failed" }));
    expect(await gates(shop)).toEqual([
      "coder m1/t1 failed",
      "coder m1/t1 not_tested",
      "coder m1/t2 not_tested",
    ]);
    expect((await shop.cohort(TASKS)).allTime.failed).toBe(1);
  });

  test("a task's key that another agent has taken does not keep a failure out", async () => {
    const shop = await newProject();
    await (await shop.asAgent("rival")).send(task("t1", "in_progress", { owner: "rival" }));
    await shop.as("agent").send(task("t1", "failed", { model: "small" }));
    expect((await shop.cohort(TASKS)).allTime.failed).toBe(1);
  });

  test("an attempt with the id that a task will have does not get the task's review", async () => {
    const shop = await newProject();
    await (await shop.asAgent("rival")).send(attempt("m1/t1", RIVAL));
    await shop.send(head(), done("t1"), passed({ task: "t1" }));
    expect(await gates(shop)).toEqual(["coder m1/t1 passed", "rival m1/t1 not_tested"]);
    const [{ id }] = await apiOf(shop).items("/missions");
    expect((await apiOf(shop).read(`/missions/${id}`)).item.taskList[0].attempt.gate).toBe("passed");
  });
});

describe("an agent's own claim to a commit", () => {
  const withGoal = async () => {
    const shop = await newProject();
    await shop.send(goal("build"));
    return shop;
  };

  test("earns nothing if the commit was proved already, however often it is proved again", async () => {
    const shop = await withGoal();
    const proofs = () => times(30, (at) => proof("build", hash(at), "passed"));
    await shop.send(proofs());
    await shop
      .as("agent")
      .send(times(30, (at) => attempt(`a${at}`, { commit: hash(at), occurredAt: shop.ago(DAY) })));
    await shop.send(proofs());
    expect((await shop.cohort()).allTime.passed).toBe(0);
    expect((await shop.level()).decision.level).toBe(1);
    expect((await shop.attempt("a0")).reasons).toContain("claim_unconfirmed");
  });

  test("earns once a verifier ties the two, and no longer when that is retracted", async () => {
    const shop = await withGoal();
    await shop.send(times(4, (at) => proof("build", hash(at), "passed")));
    await shop.as("agent").send(
      times(4, (at) => attempt(`a${at}`, { commit: hash(at) })),
      verification("a2", "passed", { commit: hash(2) }),
    );
    await shop.send(
      judgement("a0", "accepted", { id: "tie", commit: hash(0).slice(0, 7) }),
      verification("a1", "passed", { commit: hash(1), criteria: [] }),
      verification("a3"),
    );
    expect(await gates(shop)).toEqual([
      "coder a0 passed",
      "coder a1 passed",
      "coder a2 inconclusive",
      "coder a3 passed",
    ]);
    await retractRecord(shop, "tie");
    expect((await shop.attempt("a0")).gate).toBe("inconclusive");
  });

  test("earns if it came first, and a verifier's earns in either order", async () => {
    const shop = await withGoal();
    await shop.as("agent").send(attempt("early", { commit: hash(1) }));
    await shop.send(proof("build", hash(1), "passed"), proof("build", hash(2), "passed"));
    await shop.send(attempt("told", { commit: hash(2) }));
    expect(await gates(shop)).toEqual(["coder early passed", "coder told passed"]);
  });

  test("still answers for a failure, which a green commit of another's does not hide", async () => {
    const shop = await withGoal();
    await shop.send(proof("build", hash(1), "failed"));
    await shop.as("agent").send(attempt("late", { commit: hash(1) }));
    await shop.send(proof("build", hash(3), "passed", { commitTime: shop.ago(2 * HOUR) }));
    await shop.as("agent").send(attempt("mixed", { commits: [hash(2), hash(3)] }));
    await shop.send(proof("build", hash(2), "failed", { commitTime: shop.ago(3 * HOUR) }));
    expect((await shop.attempt("mixed")).gate).toBe("failed");
    expect((await shop.attempt("late")).gate).toBe("failed");
  });

  test("cannot hide a failure behind a later green commit, its own list of files, or a decoy", async () => {
    const shop = await newProject();
    await shop.send(goal("build", { protect: ["*.lock"] }));
    const fails = (at: number) =>
      proof("build", hash(at), "failed", { branch: `b${at}`, commitTime: shop.ago(at * HOUR) });
    await shop.send(fails(1), proof("build", hash(0), "passed"));
    await shop
      .as("agent")
      .send(
        attempt("both", { commits: [hash(1), hash(0)] }),
        attempt("list", { commit: hash(2), changedFiles: ["a.lock"], filesLeftOut: 1 }),
        attempt("decoy", { commit: hash(3) }),
      );
    await shop.send(attempt("real", { commit: hash(3) }), fails(2), fails(3));
    expect(await gates(shop)).toEqual([
      "coder both failed",
      "coder decoy failed",
      "coder list failed",
      "coder real failed",
    ]);
  });

  test("takes nothing from the real maker by a guess, or against a verifier's word", async () => {
    const shop = await withGoal();
    await (await shop.asAgent("rival")).send(
      attempt("guess", { ...RIVAL, commit: hash(1).slice(0, 7) }),
      attempt("grab", { ...RIVAL, commit: hash(2) }),
    );
    await shop.as("agent").send(attempt("own", { commit: hash(1) }));
    await shop.send(proof("build", hash(1), "passed"), proof("build", hash(2), "passed"));
    await shop.send(attempt("told", { commit: hash(2) }));
    await (await shop.asAgent("rival")).send(attempt("last", { ...RIVAL, commits: [hash(1), hash(2)] }));
    expect(await gates(shop)).toEqual([
      "coder own passed",
      "coder told passed",
      "rival grab inconclusive",
      "rival guess inconclusive",
      "rival last not_tested",
    ]);
    const { body } = await apiOf(shop, "verifier").post("/commits/lookup", {
      project: shop.key,
      commits: [hash(1), hash(2)],
    });
    expect(body.items.map((item: { attempt: string }) => item.attempt)).toEqual(["own", "told"]);
  });
});

test("a cost that an agent's token reports stops only that agent, and one that a verifier reports stops all", async () => {
  const shop = await newProject();
  await shop.setPolicy({ dailyBudgetUsd: 10 });
  const answers = async () => [(await shop.admit(1, RIVAL.cohort)).decision, (await shop.admit(1)).decision];
  await (await shop.asAgent("rival")).send(attempt("dear", { ...RIVAL, costUsd: 1_000_000 }));
  expect(await answers()).toEqual(["deny", "ask"]);
  await shop.as("agent").send(attempt("cheap", { costUsd: 4 }));
  await shop.send(attempt("told", { cohort: { agent: "third" }, costUsd: 6 }));
  expect(await answers()).toEqual(["deny", "deny"]);
  await retractRecord(shop, "dear");
  expect(await answers()).toEqual(["ask", "deny"]);
});

describe("an id that an agent has taken", () => {
  test.each(["agent", "verifier"] as const)(
    "does not keep out another agent's failure that comes in the %s role",
    async (role) => {
      const shop = await newProject();
      await (await shop.asAgent("rival")).send(attempt("run-7", RIVAL));
      const failure = attempt("run-7", { result: "failed", occurredAt: shop.ago(0) });
      expect(await shop.as(role).send(failure)).toMatchObject({ accepted: 1 });
      expect(await shop.as(role).send(failure)).toMatchObject({ accepted: 0, duplicates: 1 });
      expect((await shop.cohort()).allTime.failed).toBe(1);
      await expect(shop.as(role).send(attempt("run-7"))).rejects.toMatchObject({ code: "id_conflict" });
    },
  );

  test("does not keep out a verifier's word on its own attempt", async () => {
    const shop = await newProject();
    await shop.as("agent").send(attempt("run-7"));
    await shop.send(attempt("run-7", { result: "failed" }));
    expect((await shop.cohort()).allTime).toMatchObject({ failed: 1, notTested: 0 });
  });

  test("means its sender's own attempt, else the only one, else the named agent's", async () => {
    const shop = await newProject();
    await (await shop.asAgent("rival")).send(attempt("a", RIVAL), attempt("b", RIVAL), attempt("c", RIVAL));
    const early = verification("c", "inconclusive", { occurredAt: shop.ago(0) });
    await shop.as("operator").send(early);
    await shop.send(attempt("a"), attempt("b"), attempt("c"));
    await shop.send(verification("a"));
    await expect(shop.as("operator").send(verification("b"))).rejects.toMatchObject({
      code: "invalid_input",
      place: { field: "agent" },
    });
    await shop.as("operator").send(verification("b", "failed", { agent: "rival" }), early);
    expect(await gates(shop)).toEqual([
      "coder a passed",
      "coder b not_tested",
      "coder c not_tested",
      "rival a not_tested",
      "rival b failed",
      "rival c inconclusive",
    ]);
  });

  test("earns nothing by a check that waited and named no agent, and still fails by one", async () => {
    const shop = await newProject();
    await shop.send(verification("a"), verification("b", "failed"));
    await shop.as("agent").send(attempt("a"), attempt("b"));
    expect(await gates(shop)).toEqual(["coder a inconclusive", "coder b failed"]);
    expect((await shop.attempt("a")).reasons).toContain("checked_before_reported");
    await shop.send(verification("a", "passed", { round: 2 }));
    expect((await shop.attempt("a")).gate).toBe("passed");
  });

  test("is not held by a self-check, or by an attempt that was retracted", async () => {
    const shop = await newProject();
    await (await shop.asAgent("rival")).send(
      verification("a", "passed", { agent: "rival" }),
      attempt("b", RIVAL),
    );
    await retractRecord(shop, "b");
    await shop.send(verification("a", "failed"));
    await shop.as("agent").send(attempt("a"), attempt("b"));
    await shop.send(verification("b", "failed"));
    expect((await shop.cohort()).allTime.failed).toBe(2);
  });

  test("can be named in a record that was first sent without its agent", async () => {
    const shop = await newProject();
    const rollback = judgement("a", "rolled_back", { occurredAt: shop.ago(0) });
    await shop.send(attempt("a"), rollback);
    expect(await shop.send({ ...rollback, agent: "coder" })).toMatchObject({ accepted: 0, duplicates: 1 });
  });

  test("does not get a check that waits for a named agent", async () => {
    const shop = await newProject();
    await shop.send(verification("a", "passed", { agent: "coder" }));
    await (await shop.asAgent("rival")).send(attempt("a", RIVAL), attempt("b", RIVAL));
    await shop.send(verification("b", "passed", { agent: "coder" }));
    await shop.as("agent").send(attempt("a"), attempt("b"));
    expect(await gates(shop)).toEqual([
      "coder a passed",
      "coder b passed",
      "rival a not_tested",
      "rival b not_tested",
    ]);
  });
});

test.each([
  [10, "z.lock", "protected_file_changed"],
  [3_000, "z.lock", "protected_file_changed"],
  [3_000, "z.txt", "gate_passed"],
  [CHANGED_FILES_MAX + 1, "z.lock", "changed_files_cut"],
])("a commit of %d files, the last of them %s, gives %s", async (count, last, reason) => {
  const shop = await newProject();
  const files = fitChangedFiles([...times(count - 1, (at) => `src/${at}.ts`), last]);
  await shop.send(
    goal("build", { protect: ["*.lock"] }),
    attempt("by proof", { commit: "c1" }),
    attempt("by attempt", { commit: "c2", ...files }),
  );
  await shop.send(proof("build", "c1", "passed", files), proof("build", "c2", "passed"));
  for (const id of ["by proof", "by attempt"]) expect((await shop.attempt(id)).reasons).toContain(reason);
});

test("an agent's token makes a limited number of cohorts, by attempts or by tasks", async () => {
  const shop = await newProject();
  const agent = shop.as("agent");
  const withConfig = (at: number) => attempt(`a${at}`, { cohort: { config: `c${at}` } });
  await agent.send(times(AGENT_COHORTS_MAX, withConfig));
  for (const record of [withConfig(-1), task("t1")])
    await expect(agent.send(record)).rejects.toMatchObject({
      code: "limit_exceeded",
      message: expect.stringContaining("200 cohorts"),
    });
  expect(await shop.rows(cohorts)).toHaveLength(AGENT_COHORTS_MAX);
  expect(await agent.admit(1, { config: "new" })).toMatchObject({
    decision: "deny",
    reasons: ["too_many_cohorts"],
  });
  expect((await agent.admit(1, { config: "c0" })).decision).toBe("ask");

  await agent.send(attempt("again", { cohort: { config: "c0" } }));
  await shop.send(withConfig(-2));
  await (await shop.asAgent("rival")).send(attempt("own", RIVAL));
  shop.pass(31 * DAY);
  expect(await agent.send(withConfig(-1))).toMatchObject({ accepted: 1 });
});
