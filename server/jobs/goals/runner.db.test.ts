import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { payloads } from "@/db/schema/ledger";
import { CHECK_VERIFIER } from "@/server/contract/verdicts";
import { act } from "@/server/intake/actions/act";
import { finish, LEASE, lease } from "@/server/jobs/queue";
import { readRepositories, tidyJobs } from "@/server/jobs/worker";
import { formatTime, HOUR, MINUTE } from "@/server/lib/time";
import { goalItem } from "@/server/reporting/proofs/item";
import { call } from "@/test/api";
import { folderWith } from "@/test/command";
import { useProjects } from "@/test/project";
import { attempt, goal, proof, verification } from "@/test/records";
import { cloneOf, createRepository } from "@/test/repository";
import { goalFile, withRunner } from "@/test/runner";
import { registerRepository, removeRepository } from "./repositories";
import { runNext } from "./runner";
import { queueProofs } from "./schedule";

const newProject = useProjects();
const HOURLY = { cadence: "0 * * * *" };
const results = async (runner) => (await runner.proofs()).map(({ result }) => result);

test("only an admin says what the runner may execute, and a goal that was sent is never run", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  await expect(registerRepository(shop.db, shop.callers.operator, runner.place)).rejects.toMatchObject({
    code: "forbidden",
  });
  await expect(removeRepository(shop.db, shop.callers.operator, runner.id)).rejects.toMatchObject({
    code: "forbidden",
  });

  await shop.send(goal("sent", HOURLY));
  await runner.request({}, "sent");
  await runner.work(2 * HOUR);
  expect(await runner.proofs()).toEqual([]);
  expect(await shop.goal("sent")).toMatchObject({ schedule: null, requests: { length: 1 } });
});

test("a removed repository that could not be read is no source any more", async () => {
  const shop = await newProject();
  const shown = async () => (await call(shop.db, shop.tokens.viewer, "/proofs")).body.snapshot.sources;
  const place = {
    project: shop.key,
    resource: "gone",
    path: join(folderWith(), "gone"),
    branch: "main",
    fetch: false,
  };
  const { id } = await registerRepository(shop.db, shop.callers.admin, place);
  await readRepositories(shop.db);
  expect(await shown()).toMatchObject([{ name: "ledger" }, { state: "unavailable" }]);
  await removeRepository(shop.db, shop.callers.admin, id);
  expect([await shown(), await shop.openFindings()]).toMatchObject([[{ name: "ledger" }], []]);
});

test("a run has a fresh work tree at the tip, as the branch defines the goal, and leaves nothing", async () => {
  const shop = await newProject();
  const runner = await withRunner(
    shop,
    goalFile({ command: ["sh", "-c", "pwd; touch litter; grep -q ok state"] }),
  );
  const tip = runner.commit({ "a.txt": "a" });
  runner.git("switch", "--quiet", "--create", "other");
  runner.commit(goalFile({ command: ["false"] }));
  runner.write({ state: "bad" });
  await runner.request();

  expect(await runner.proofs()).toMatchObject([
    { result: "passed", commit: tip, parent: runner.first, changedFiles: ["a.txt"] },
  ]);
  expect((await shop.goal("works")).requests).toEqual([]);
  const [{ text: tree }] = (await shop.db.queries.select().from(payloads)).filter(
    ({ project }) => project === shop.key,
  );
  expect(tree).toMatch(/ewb-job_/);
  expect([existsSync(tree.trim()), existsSync(join(runner.path, "litter"))]).toEqual([false, false]);
});

test.each(["--depth=1", "--filter=blob:none"])(
  "a healthy repository passes from a clone made with %s, submodule and all",
  async (option) => {
    const shop = await newProject();
    const library = createRepository("library");
    library.commit("Start", { state: "ok" });
    const origin = createRepository();
    origin.git("config", "uploadpack.allowFilter", "true");
    origin.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.path, "library");
    origin.commit("Start", {
      state: "ok",
      ...goalFile({ command: ["sh", "-c", "cmp state library/state && git diff --quiet HEAD"] }),
    });
    origin.commit("More", { "a.txt": "a" });
    const runner = await withRunner(shop, {});
    await registerRepository(shop.db, shop.callers.admin, {
      ...runner.place,
      path: cloneOf(origin.path, option, "--no-checkout"),
    });
    await runner.queue();
    await runner.request();

    const [proof] = await runner.proofs();
    expect(proof.result).toBe("passed");
    expect(proof.changedFiles ?? []).not.toContain("state");
  },
);

test("a goal whose tests have never run is not set up, and blames nobody until they have", async () => {
  const shop = await newProject();
  const command = ["sh", "-c", "grep -q ok state || { echo No module named yaml; exit 1; }"];
  const runner = await withRunner(shop, { ...goalFile({ command }), state: "bad" });
  await shop.send(attempt("a1", { commit: runner.first }));
  await runner.request();
  expect(await shop.openFindings()).toEqual(["runner_failure"]);
  expect((await shop.finding("runner_failure")).observation).toMatchObject({
    title: "The goal “works” is not set up",
    covers: null,
  });
  expect((await shop.attempt("a1")).gate).toBe("inconclusive");

  runner.commit({ state: "ok" });
  await runner.request();
  runner.commit({ ...goalFile({ command, version: 2 }), state: "bad" });
  await runner.queue();
  await runner.request();
  expect(await results(runner)).toEqual(["blocked", "passed", "failed"]);
});

test("the same request twice, also at the same moment, is one run, and running again is a second", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  const { id, revision } = await shop.goal("works");
  const request = { requestId: "once", action: "proof.request", subject: id, expectedRevision: revision };
  await Promise.all([1, 2].map(() => act(shop.db, shop.callers.operator, request)));
  await Promise.all([queueProofs(shop.db), queueProofs(shop.db)]);
  expect((await Promise.all([1, 2, 3].map(() => runNext(shop.db)))).filter(Boolean)).toHaveLength(1);
  await act(shop.db, shop.callers.operator, request);
  await runner.work();
  expect(await results(runner)).toEqual(["passed"]);

  await runner.request();
  expect(await results(runner)).toEqual(["passed", "passed"]);
});

test("a chosen commit is history, and one that is not there is blocked", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  runner.commit({ state: "bad" });
  await runner.request({ commit: runner.first.slice(0, 8) });
  await runner.request({ commit: "fffffff" });
  expect(
    (await shop.act("proof.request", await shop.goal("works"), { commit: "--help" })).reasons,
  ).toMatchObject([{ code: "not_a_commit" }]);
  expect(await runner.proofs()).toMatchObject([
    { result: "passed", commit: runner.first, pinned: true },
    { result: "blocked", pinned: true },
  ]);
  expect(await shop.goal("works")).toMatchObject({ standing: { current: null }, requests: [] });
});

test("a schedule fires once whatever the number of workers, and after downtime says what it missed", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile(HOURLY));
  shop.pass(HOUR + 5 * MINUTE - (shop.now() % HOUR));
  await Promise.all([1, 2, 3].map(() => queueProofs(shop.db)));
  await runner.work();
  expect(await results(runner)).toEqual(["passed"]);

  const stateAfter = async (span) => goalItem(await shop.goal("works"), shop.pass(span)).schedule.state;
  expect([await stateAfter(0), await stateAfter(5 * HOUR)]).toEqual(["on_schedule", "overdue"]);
  await runner.work();
  const occurrence = shop.now() - (shop.now() % HOUR);
  expect((await shop.goal("works")).schedule).toMatchObject({ last: { occurrence, missed: 4 }, missed: 4 });
  expect(await runner.proofs()).toMatchObject([
    {},
    { links: [{ kind: "occurrence", ref: formatTime(occurrence) }] },
  ]);
});

test("a disabled goal is not run, and misses nothing", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile(HOURLY));
  await shop.act("goal.disable", await shop.goal("works"));
  await runner.work(5 * HOUR);
  await shop.act("goal.enable", await shop.goal("works"));
  await runner.work(HOUR);
  expect(await results(runner)).toEqual(["passed"]);
  expect((await shop.goal("works")).schedule.missed).toBe(0);
});

test("a critical break among several commits is bisected, confirmed, and revokes the one who made it", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile({ severity: "critical", ...HOURLY }));
  await runner.work(HOUR);
  const commits = [{}, { state: "bad" }, {}, {}].map((files) => runner.commit(files));
  await shop.send(
    commits.map((commit, index) => attempt(`a${index}`, { commit, cohort: { agent: `agent${index}` } })),
  );
  await runner.work(HOUR);

  const revoked = await Promise.all(
    commits.map(async (_, index) => (await shop.level({ agent: `agent${index}` })).decision.revoked !== null),
  );
  expect(revoked).toEqual([false, true, false, false]);
  expect((await shop.goal("works")).standing).toMatchObject({
    lastGreen: { commit: commits[0] },
    firstFailing: { commit: commits[1] },
    current: { commit: commits[3] },
  });
});

test("a tip with an older date, by a false clock or a reset, still becomes the current proof", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile({ severity: "critical" }));
  await shop.send(proof("works", runner.first, "passed"));
  const backdated = runner.commit({ state: "bad" }, shop.now() - 100 * HOUR);
  await shop.send(attempt("a1", { commit: backdated }));
  await runner.request();
  expect((await shop.level()).decision.revoked).not.toBeNull();

  runner.git("reset", "--quiet", "--hard", runner.first);
  await runner.request();
  expect((await shop.goal("works")).standing.current).toMatchObject({
    commit: runner.first,
    result: "passed",
  });
});

test("a critical failure that passes when it is run again is a flake, and revokes nobody", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, {});
  const command = ["sh", "-c", 'grep -q ok state || ! mkdir "$0"', join(runner.path, "..", "failed-once")];
  runner.commit(goalFile({ severity: "critical", command, ...HOURLY }));
  await runner.queue();
  await runner.work(HOUR);
  await shop.send(attempt("a1", { commit: runner.commit({ state: "shaky" }) }));
  await runner.work(HOUR);

  expect(await results(runner)).toEqual(["passed", "failed", "passed"]);
  expect(await shop.openFindings()).toEqual(["proof_flaky"]);
  expect((await shop.level()).decision.revoked).toBeNull();
});

test.each([
  ["a bad field", goalFile({ command: "npm test" }, "second"), /second.json: command must be a list/],
  [
    "a new command under the old version",
    goalFile({ command: ["false"] }),
    /version 1 of the goal "works" exists with other content/,
  ],
])("%s refuses the whole folder, and the previous goals stay", async (_, bad, complaint) => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  runner.commit({ ...goalFile({}, "third"), ...bad });
  await runner.request();

  expect(await results(runner)).toEqual(["passed"]);
  expect((await shop.finding("source_unavailable")).observation.detail).toMatch(complaint);
  await expect(shop.goal("third")).rejects.toThrow();

  runner.commit({ ...goalFile({}, "second"), ...goalFile({ version: 2 }) });
  await runner.queue();
  expect(await shop.openFindings()).toEqual([]);
  expect((await shop.goal("third")).schedule).not.toBeNull();
});

test("a repository that is away blocks its runs, and its next run takes over when it is back", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  renameSync(runner.path, `${runner.path}.away`);
  await runner.request();
  expect(await shop.openFindings()).toEqual(["runner_failure", "source_unavailable"]);
  expect(JSON.stringify(await shop.entries())).not.toContain(runner.path);

  renameSync(`${runner.path}.away`, runner.path);
  await runner.request();
  expect(await results(runner)).toEqual(["blocked", "passed"]);
  expect(await shop.openFindings()).toEqual([]);
});

test("a dead worker's job ends as a runner failure, and its late word is not taken", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  await shop.act("proof.request", await shop.goal("works"));
  await runner.queue();
  const job = await lease(shop.db, ["proof"]);
  await tidyJobs(shop.db);
  expect(await results(runner)).toEqual([]);

  shop.pass(LEASE + MINUTE);
  await Promise.all([tidyJobs(shop.db), tidyJobs(shop.db)]);
  await finish(shop.db, job, () => expect.unreachable());
  expect(await runner.proofs()).toMatchObject([
    { result: "runner_failure", commit: runner.first, detail: expect.stringContaining("lease was lost") },
  ]);
  expect((await shop.goal("works")).requests).toEqual([]);
});

test("a re-verification runs when the attempt's commit is at hand, and otherwise waits", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  const wrapped = {
    verifier: { id: CHECK_VERIFIER, kind: "deterministic" },
    criteria: [{ key: "works", state: "inconclusive" }],
  };
  const commit = runner.commit({ "README.md": "Shop" });
  await shop.send(
    attempt("here", { commit }),
    verification("here", "inconclusive", wrapped),
    attempt("away", { commit: "abcdef0" }),
  );
  runner.commit({ state: "bad" });
  for (const id of ["here", "away"]) await shop.act("verification.request", await shop.attempt(id));
  await runner.work();
  await runner.work();

  expect(await shop.attempt("here")).toMatchObject({ gate: "passed", requestedAt: null });
  expect((await shop.attempt("away")).requestedAt).not.toBeNull();
  expect(await runner.proofs()).toMatchObject([{ commit, pinned: true }]);
});

test("a re-verification lifts a failure that was inherited, though the goal is mended by then", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  runner.commit({ state: "bad" });
  await runner.request();
  const innocent = runner.commit({ "a.txt": "a" });
  const wrapped = {
    verifier: { id: CHECK_VERIFIER, kind: "deterministic" },
    criteria: [{ key: "works", state: "failed" }],
  };
  await shop.send(attempt("docs", { commit: innocent }), verification("docs", "failed", wrapped));
  await runner.request();
  runner.commit({ state: "ok" });
  await runner.request();

  await shop.act("verification.request", await shop.attempt("docs"));
  await runner.work();
  expect((await shop.attempt("docs")).gate).toBe("inconclusive");
});

test("the tip takes over from anyone's proof of a commit that was reset away, and not of one that is ahead", async () => {
  const shop = await newProject();
  const runner = await withRunner(shop, goalFile());
  runner.git("switch", "--quiet", "--create", "ahead");
  const broken = runner.commit({ state: "bad" });
  await shop.send(proof("works", broken, "failed", { commitTime: formatTime(shop.now()), branch: "main" }));
  const state = async () => (await shop.goal("works")).standing.current?.result;

  await runner.request();
  expect(await state()).toBe("failed");
  runner.git("reset", "--quiet", "--hard", "main");
  await runner.request();
  expect(await state()).toBe("passed");
});
