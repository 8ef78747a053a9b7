import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { handle } from "@/app/api/v1/handle";
import { proposals } from "@/db/schema/missions";
import { findings } from "@/db/schema/sentinel";
import { sha256 } from "@/server/contract/ids";
import type { MissionFormat } from "@/server/contract/records/mission/folder";
import { REPORT_KINDS } from "@/server/contract/records/mission/lessons";
import { DAY } from "@/server/lib/time";
import { corpusPath, hasCorpus } from "@/test/corpus";
import { folderOf, head, part, readingOf, review, task, times } from "@/test/missions";
import { type TestProject, useProjects } from "@/test/project";
import { receive } from "./receive";

const newProject = useProjects();

const ask = (shop: TestProject, path: string, token = shop.tokens.viewer) =>
  handle(
    shop.db,
    new Request(`http://localhost/api/v1${path}`, { headers: { authorization: `Bearer ${token}` } }),
  );
const get = async (shop: TestProject, path: string) => (await ask(shop, path)).json();
const bring = (shop: TestProject, format: MissionFormat, folder: string) =>
  shop.send(readingOf(format, folder, { project: shop.key, now: shop.now() }).records);
const open = async (shop: TestProject) =>
  (await shop.rows(findings)).filter(({ state }) => state !== "resolved");

describe("a folder that is read again", () => {
  const REGISTER = ".geas/missions/mission-20260101-a/evolution/debt-register.json";
  const register = (status: string) =>
    JSON.stringify({ items: [{ debt_id: "D1", title: "No backups", severity: "high", status }] });
  const debt = async (shop: TestProject, query = "") =>
    (await get(shop, `/missions${query}`)).items[0].debt?.byStatus ?? null;

  test("adds nothing when unchanged, and follows a change, a change back and a removal", async () => {
    const shop = await newProject();
    const folder = folderOf({ [REGISTER]: register("open") });
    const { watermark } = await bring(shop, "geas", folder);
    expect((await bring(shop, "geas", folder)).accepted).toBe(0);
    for (const status of ["resolved", "open", "resolved", "open"]) {
      writeFileSync(join(folder, REGISTER), register(status));
      await bring(shop, "geas", folder);
      expect([await debt(shop), await shop.openFindings()]).toEqual([
        { [status]: 1 },
        status === "open" ? ["debt"] : [],
      ]);
      expect((await bring(shop, "geas", folder)).accepted).toBe(0);
    }
    rmSync(join(folder, REGISTER));
    await bring(shop, "geas", folder);
    expect([await debt(shop), await debt(shop, `?at=${watermark}`)]).toEqual([null, { open: 1 }]);
  });

  test("is partial where it lists what was retracted", async () => {
    const shop = await newProject();
    const folder = folderOf({ [REGISTER]: register("open") });
    await bring(shop, "geas", folder);
    await shop.act("evidence.retract", { id: (await shop.entries("debt"))[0]!.id, revision: 1 });
    await bring(shop, "geas", folder);
    expect((await get(shop, "/missions/mission-20260101-a")).item).toMatchObject({
      partial: true,
      unread: [{ file: REGISTER, problem: "what it says was retracted." }],
    });
  });

  test("keeps what an unreadable file last said, and is marked partial", async () => {
    const shop = await newProject();
    const folder = folderOf({ [REGISTER]: register("open") });
    await bring(shop, "geas", folder);
    writeFileSync(join(folder, REGISTER), "{");
    await bring(shop, "geas", folder);
    expect((await get(shop, "/missions/mission-20260101-a")).item).toMatchObject({
      partial: true,
      debt: { open: 1 },
      unread: [{ file: REGISTER }],
      findings: [{ detector: "debt" }],
    });
  });

  test("restricts the mission's cohorts while a file is tampered with, even without its manifest", async () => {
    const shop = await newProject();
    const at = ".agent/prompts/w-20260101";
    const [output, manifest] = [`${at}/outputs/b/task-1.md`, `${at}/outputs/b/task-1-manifest.yaml`];
    const listing = JSON.stringify({ outputs: [{ path: output, hash: sha256("Good") }] });
    const folder = folderOf({
      [`${at}/_progress.yaml`]: { phases: { p: { nativeTaskId: 1, status: "completed" } } },
      [output]: "Bad",
      [manifest]: listing,
    });
    await bring(shop, "collect", folder);
    const finding = await shop.finding("integrity_mismatch");
    const [cohort] = (await get(shop, "/cohorts")).items;
    expect(finding).toMatchObject({
      severity: "critical",
      observation: { covers: { cohorts: [cohort.id] } },
    });
    rmSync(join(folder, manifest));
    await bring(shop, "collect", folder);
    expect(await shop.openFindings()).toEqual(["integrity_mismatch"]);
    writeFileSync(join(folder, output), "Good");
    await bring(shop, "collect", folder);
    expect(await shop.openFindings()).toEqual([]);
  });

  test("goes, with its attempts, findings and proposals, when its import is retracted", async () => {
    const shop = await newProject();
    const folder = folderOf({
      ".guild/runs/run-20260101/handoffs/a.md": "- task-id: T1\n- owner: qa\n- status: done",
      ".guild/runs/run-20260101/handoffs/b.md": "- task-id: T2\n- status: blocked",
      ".guild/feedback/run-20260101/findings.json": [{ id: "f", summary: "It hangs" }],
    });
    const { records } = readingOf("guild", folder, { project: shop.key });
    await receive(shop.db, shop.callers.verifier, records, { id: "import", label: "a folder" });
    const counts = async () => [
      (await get(shop, "/missions")).items.length,
      (await get(shop, "/attention")).items.length,
    ];
    expect(await counts()).toEqual([1, 2]);
    await shop.act("import.retract", { id: (await shop.entries("mission"))[0]!.id, revision: 1 });
    expect([await counts(), (await shop.attempt("run-20260101/T1")).retracted]).toEqual([[0, 0], true]);
  });

  test.skipIf(!hasCorpus)("gives the same present as its last state alone, and keeps its past", async () => {
    const [both, last] = [await newProject(), await newProject()];
    both.pass(60 * DAY);
    const { watermark } = await bring(both, "geas", corpusPath("geas/v1-2026-04-10"));
    const then = await get(both, `/missions?at=${watermark}`);
    for (const shop of [both, last]) await bring(shop, "geas", corpusPath("geas/v1-2026-04-11"));
    const present = async (shop: TestProject) => {
      const keys = (await get(shop, "/missions")).items.map(({ key }) => key);
      const paths = keys.flatMap((key: string) =>
        REPORT_KINDS.map((kind) => `/missions/${key}/reports/${kind}`),
      );
      const reports = [];
      for (const path of paths) reports.push(await get(shop, path));
      const attempts = (await get(shop, "/verifications")).items.map(({ attempt, gate, verifiers }) => [
        attempt,
        gate,
        verifiers,
      ]);
      return { reports, attempts: attempts.sort(), findings: await shop.openFindings() };
    };
    const expected = await present(last);
    expect([expected.reports.length, expected.attempts.length]).toEqual([18, 9]);
    expect(await present(both)).toEqual(expected);
    expect(then.items).toHaveLength(1);
    expect(await get(both, `/missions?at=${watermark}`)).toEqual(then);
  });
});

describe("a finished task", () => {
  test("is an attempt by its owner, with its checks as verifications", async () => {
    const shop = await newProject();
    const checks = [
      review({ task: "t1", kind: "gate", verdict: "passed" }),
      review({ task: "t1", by: "critic", verdict: "passed" }),
      review({ task: "t1", kind: "self_check", verdict: "passed" }),
    ];
    await shop.send(task("t1", "in_progress"), checks);
    expect((await get(shop, "/verifications")).items).toEqual([]);
    await shop.send(task("t1"));
    expect(await shop.attempt("m1/t1")).toMatchObject({
      mission: "m1",
      gate: "passed",
      selfReported: 1,
      report: { cohort: { agent: "coder" } },
      verifiers: expect.arrayContaining([
        { id: "critic", kind: "model", round: 1 },
        { id: "gate", kind: "deterministic", round: 1 },
      ]),
    });
  });

  test("gets a new round for a rewritten check, and a new try when it is redone", async () => {
    const shop = await newProject();
    const gate = (verdict: string) => part("review", "gate", { task: "t1", kind: "gate", verdict });
    await shop.send(task("t1", "failed"), gate("passed"));
    await shop.send(gate("failed"), task("t1", "failed", { title: "Renamed" }));
    expect(await shop.attempt("m1/t1")).toMatchObject({ gate: "failed", verifiers: [{ round: 2 }] });
    await shop.send(task("t1"), gate("passed"));
    expect(await shop.attempt("m1/t1#2")).toMatchObject({ gate: "passed", report: { try: 2 } });
    expect((await get(shop, "/cohorts")).items[0].allTime).toMatchObject({ included: 1, failed: 1 });
  });

  test("is not cleared by its reviews when the mission's own verification failed", async () => {
    const shop = await newProject();
    await shop.send(
      task("t1"),
      review({ task: "t1", verdict: "passed" }),
      review({ kind: "test", verdict: "failed" }),
    );
    expect((await shop.attempt("m1/t1")).gate).toBe("inconclusive");
  });
});

test("an agent reports its own progress, and can neither vouch for it nor overwrite a reviewer", async () => {
  const shop = await newProject();
  const agent = shop.as("agent");
  await shop.send(part("review", "theirs", { task: "t1", by: "critic", verdict: "failed" }));
  await agent.send(
    task("t1"),
    task("t2"),
    part("review", "theirs", { task: "t1", by: "coder", verdict: "passed" }),
    review({ task: "t2", kind: "gate", by: "coder", verdict: "passed" }),
  );
  expect([(await shop.attempt("m1/t1")).gate, (await shop.attempt("m1/t2")).gate]).toEqual([
    "failed",
    "not_tested",
  ]);
  expect((await get(shop, "/missions/m1")).item.reviews).toMatchObject([
    { verdict: "failed" },
    { kind: "self_check" },
  ]);
  for (const record of [
    task("t3", "completed", { owner: "other" }),
    review({ by: "critic" }),
    part("debt", "d", { title: "x" }),
    head(),
  ]) {
    await expect(agent.send(record)).rejects.toMatchObject({ code: "forbidden" });
  }
});

describe("findings", () => {
  test("a triggered signal has its required response as the next step, and clears with it", async () => {
    const shop = await newProject();
    await shop.send(part("debt", "d", { title: "x", status: "accepted" }));
    const [row] = (await get(shop, "/attention")).items;
    expect(row.reasons[0]).toMatchObject({
      code: "debt_stagnation",
      next: expect.stringContaining("Plan repayment"),
    });
    await shop.sweep();
    await shop.send(part("debt", "e", { mission: "m2", title: "y", status: "resolved" }));
    expect(await shop.openFindings()).toEqual([]);
  });

  test("three skipped reviews open one, and a review that runs resolves it", async () => {
    const shop = await newProject();
    const seen = [];
    for (const [at, adversarialReview] of ["skipped", "skipped", "skipped", "ran"].entries()) {
      await shop.send(part("reflection", "r", { mission: `run${at}`, adversarialReview }));
      seen.push(await shop.openFindings());
    }
    expect(seen).toEqual([[], [], ["review_skipped"], []]);
  });

  test("a task that only waits stays out of Attention, and one that is blocked comes in", async () => {
    const shop = await newProject();
    await shop.send(task("t1", "pending"), task("t2", "pending", { dependsOn: ["t1"] }));
    expect([await shop.openFindings(), (await get(shop, "/attention")).items]).toEqual([
      ["blocked_task"],
      [],
    ]);
    await shop.send(task("t1", "blocked"));
    expect((await get(shop, "/attention")).items).toMatchObject([
      { section: "blocked", detail: "t1 has stopped and needs a person." },
    ]);
  });

  test("work that stops moving and a review that does not come are found by the sweep", async () => {
    const shop = await newProject();
    await shop.send(task("t1", "in_progress"), part("review", "r", { verdict: "pending" }));
    await shop.sweep(1.5 * DAY);
    expect(await shop.openFindings()).toEqual(["stuck_work"]);
    await shop.sweep(DAY);
    expect((await open(shop)).map(({ observation }) => observation.context.mission)).toEqual(["m1", "m1"]);
    await shop.send(
      part("log", "l", { events: [{ task: "t1", at: shop.ago(0) }] }),
      part("review", "r", { verdict: "passed" }),
    );
    expect(await shop.openFindings()).toEqual([]);
  });
});

describe("proposals", () => {
  const lesson = (at: number) =>
    part("reflection", "r", {
      mission: `run${at}`,
      lessons: [{ kind: "skill_improvement", target: "plan" }],
    });

  test("wait in Attention from the third run, until an operator decides once", async () => {
    const shop = await newProject();
    await shop.send(times(2, lesson));
    expect((await get(shop, "/attention")).items).toEqual([]);
    await shop.send(lesson(2));
    const [row] = (await get(shop, "/attention")).items;
    expect(row).toMatchObject({
      section: "decision",
      title: "Improve the skill plan",
      subject: { kind: "proposal" },
    });
    expect((await shop.as("verifier").act("proposal.accept", row)).state).toBe("denied");
    expect((await shop.act("proposal.decline", row)).state).toBe("confirmed");
    expect((await shop.act("proposal.accept", row)).state).toBe("conflicted");
    await shop.send(lesson(3));
    expect((await get(shop, "/attention")).items).toEqual([]);
    expect((await get(shop, `/proposals/${row.id}`)).item).toMatchObject({
      state: "declined",
      decision: { by: "operator", reason: "Seen to" },
    });
    expect(await shop.entries("action")).toHaveLength(3);
  });

  test("release only the draft that was approved", async () => {
    const shop = await newProject();
    const feedback = (title: string) =>
      part("proposal", "f", {
        kind: "feedback",
        title,
        paths: ["hooks/a.ts"],
        tracker: "https://example.com/new",
      });
    await shop.send(feedback("First"));
    const [seen] = await shop.rows(proposals);
    const path = `/proposals/${seen!.id}`;
    expect([
      (await ask(shop, `${path}/draft`)).status,
      (await get(shop, path)).item.feedback.issueUrl,
    ]).toEqual([403, null]);
    await shop.send(feedback("Second"));
    expect((await shop.act("proposal.accept", seen!)).state).toBe("conflicted");
    await shop.act("proposal.accept", (await get(shop, path)).item);
    await shop.send(feedback("Third"));
    expect(await (await ask(shop, `${path}/draft`)).text()).toMatch(/^# Second/);
    expect((await get(shop, path)).item.feedback.issueUrl).toMatch(
      /^https:\/\/example.com\/new\?title=Second&body=/,
    );
  });
});

test("a review of a task's contract neither verifies its work nor fails it", async () => {
  const shop = await newProject();
  const ofContract = (key: string, verdict: string) =>
    review({ task: key, by: "critic", mode: "contract", verdict });
  await shop.send(task("t1"), task("t2"), ofContract("t1", "passed"), ofContract("t2", "failed"));
  for (const key of ["m1/t1", "m1/t2"]) expect((await shop.attempt(key)).gate).toBe("not_tested");
});

test("a mission sent only through the API gets all six reports, and no other project sees it", async () => {
  const shop = await newProject();
  const sha = sha256("x");
  await shop.send(
    head({ title: "Search", depth: "quick" }),
    task("t1"),
    part("artifact", "out.md", { task: "t1", sha256: sha }),
    part("manifest", "list", { task: "t1", outputs: [{ path: "out.md", sha256: sha }] }),
    part("handoff", "h", { task: "t1", by: "coder", followups: ["There is no mobile specialist"] }),
    review({ kind: "verdict", task: "t1", verdict: "failed" }),
    review({ mode: "final", total: 60 }),
  );
  const report = (kind: string) => get(shop, `/missions/m1/reports/${kind}`);
  expect((await report("health")).signals[2]).toMatchObject({
    name: "gate_quality_issue",
    value: 1,
    threshold: 0.3,
    triggered: true,
  });
  expect((await report("briefing")).finished).toMatchObject([{ task: "t1", verdict: "failed" }]);
  expect((await report("summary")).agents).toEqual([{ agent: "coder", count: 1 }]);
  expect((await report("reflection")).significance).toBe("high");
  expect((await report("review")).final.signOff).toBe("SHIP");
  expect((await report("collection")).confidence.level).toBe("high");
  expect(await (await ask(shop, "/missions/m1/reports/collection?format=markdown")).text()).toMatch(
    /^# Collection Report/,
  );

  const {
    id,
    proposals: [proposal],
  } = (await get(shop, "/missions/m1")).item;
  const stranger = (await newProject()).tokens.operator;
  for (const path of [
    "/missions/m1",
    `/missions/${id}`,
    `/missions/${id}/reports/health`,
    `/proposals/${proposal.id}`,
  ]) {
    expect((await ask(shop, path, stranger)).status, path).toBe(404);
  }
});

test("missions are filtered by their gaps and their debt, now and in the past", async () => {
  const shop = await newProject();
  const { watermark } = await shop.send(
    part("gaps", "g", { mission: "short", delivered: ["a"], missing: ["b"] }),
    part("debt", "d", { mission: "short", title: "Paid", status: "resolved" }),
    part("gaps", "g", { mission: "whole", delivered: ["a"] }),
    part("debt", "d", { mission: "whole", title: "Owed" }),
    task("t", "completed", { mission: "silent" }),
    head({ mission: "bare" }),
  );
  const keys = async (query: string) =>
    (await get(shop, `/missions?${query}`)).items.map(({ key }) => key).sort();
  const byState = (name: string) =>
    Promise.all(["open", "none", "unknown"].map((state) => keys(`${name}=${state}`)));
  expect(await byState("gaps")).toEqual([["short", "silent"], ["whole"], ["bare"]]);
  expect(await byState("debt")).toEqual([["whole"], ["short"], ["bare", "silent"]]);
  await shop.send(part("debt", "d", { mission: "whole", title: "Owed", status: "resolved" }));
  expect([await keys("debt=open"), await keys(`debt=open&at=${watermark}`)]).toEqual([[], ["whole"]]);
});
