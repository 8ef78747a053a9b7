import { expect, test } from "vitest";
import { folderWith } from "@/test/command";
import { useWorkbench } from "@/test/database";
import { serveGitHub } from "@/test/github/hub";
import { at, check, commit, merged, pull, review, run, sha } from "@/test/github/samples";
import { answer } from "@/test/loopback";
import * as records from "@/test/records";

const workbench = useWorkbench();
const list = async (name, project) => (await workbench().client.list(name, { project })).items;

test("a sync adds only what changed, and an outage at GitHub is a finding until the next one", async () => {
  let refusing = false;
  const { url, hub } = await serveGitHub(
    {
      pulls: [pull(1, sha("a"))],
      checks: { [sha("a")]: [check(10, "success")] },
      runs: { main: [run(20, sha("b"), "success")] },
    },
    (response) => {
      if (refusing) answer(response, 401, { message: "Bad credentials" });
      return refusing;
    },
  );
  const sync = () =>
    workbench().ewb(["sync", "github", "acme/shop", "--project", "hub", "--base-url", url, "--json"]);
  const accepted = async () => JSON.parse((await sync()).stdout).accepted;

  expect([await accepted(), await accepted()]).toEqual([4, 0]);
  Object.assign(hub.pulls[0], { title: "Renamed", ...merged(50, sha("d")) });
  hub.runs.main.unshift(run(60, sha("d"), "success"));
  expect(await accepted()).toBe(2);
  expect(await list("cohorts", "hub")).toMatchObject([
    { cohort: { agent: "copilot" }, allTime: { included: 1, passed: 1 } },
  ]);

  refusing = true;
  expect(await sync()).toMatchObject({ status: 1, stderr: expect.stringContaining("refused the token") });
  expect(await list("attention", "hub")).toMatchObject([{ finding: { detector: "source_unavailable" } }]);
  refusing = false;
  await sync();
  expect(await list("attention", "hub")).toEqual([]);
});

test("a first sync that meets the rate limit keeps what it has, and the next goes on from there", async () => {
  const again = { run_attempt: 2, run_started_at: at(22), updated_at: at(23) };
  const heads = [1, 2, 3, 4, 5, 6].map((digit) => sha(`${digit}`));
  const { url, hub, requests } = await serveGitHub({
    pulls: heads.map((head, index) => pull(index + 1, head, merged(50, `f${head.slice(1)}`))),
    checks: Object.fromEntries(heads.map((head) => [head, [check(10, "success", { name: "unit" })]])),
    runs: { main: [run(20, sha("b"), "failure"), run(20, sha("b"), "success", again)] },
    required: [],
  });
  const sync = (allowance) => {
    Object.assign(hub, { allowance });
    requests.length = 0;
    return workbench().ewb([
      "sync",
      "github",
      "acme/shop",
      "-p",
      "large",
      "--base-url",
      url,
      "--check",
      "unit",
    ]);
  };
  const countPassed = async () => (await list("cohorts", "large"))[0].allTime.passed;

  expect(await sync(20)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/rate limit.*goes on from there/),
  });
  expect(await countPassed()).toBe(2);
  expect(await list("attention", "large")).toMatchObject([{ finding: { detector: "source_unavailable" } }]);

  expect((await sync(20)).status).toBe(1);
  expect(requests.filter(({ line }) => /pulls\/[12]\//.test(line))).toEqual([]);
  expect((await sync(20)).status).toBe(0);
  expect([await countPassed(), (await list("proofs", "large"))[0].state]).toEqual([6, "passed"]);
  expect(
    (await list("findings", "large")).find(({ detector }) => detector === "source_unavailable").state,
  ).toBe("resolved");

  expect((await sync(1)).stdout).toMatch(/^Added 0 records/);
  expect(requests.filter(({ line }) => /pulls\/[12]\//.test(line))).toHaveLength(4);
  expect(new Set(requests.map(({ status }) => status))).toEqual(new Set([304]));
});

test("an approval that a verifier's token passes on takes a review out of Attention, until it is dismissed", async () => {
  const { client } = workbench();
  await client.createProject({ key: "reviewed" });
  const { token } = await client.createToken({ name: "sync", role: "verifier", projects: ["reviewed"] });
  const bent = [
    records.attempt("bent", { commit: sha("a") }),
    records.check("bent", "needs_review", { head: sha("a") }),
  ];
  await client.sendEvidence(records.stamped(bent, "reviewed", Date.now() * 1000));
  const { url, hub } = await serveGitHub({
    pulls: [pull(1, sha("a"))],
    commits: { 1: [commit(sha("a"))] },
    reviews: { 1: [review("maintainer", "APPROVED", 30, sha("a"))] },
    permissions: { maintainer: "write" },
  });
  const sync = async () => {
    const args = ["sync", "github", "acme/shop", "-p", "reviewed", "--base-url", url];
    expect(await workbench().ewb(args, { env: { EWB_TOKEN: token } })).toMatchObject({ status: 0 });
    return (await list("verifications", "reviewed"))[0];
  };

  expect(await sync()).toMatchObject({
    gate: "passed",
    check: { review: { by: "maintainer" } },
    judgement: null,
  });
  expect(await list("attention", "reviewed")).toEqual([]);
  hub.reviews[1][0].state = "DISMISSED";
  expect(await sync()).toMatchObject({ gate: "inconclusive", check: { review: null } });
  expect(await list("attention", "reviewed")).toMatchObject([{ status: "needs_review" }]);
});

test("a SARIF file is known by its content, and importing it again adds nothing", async () => {
  const rules = [{ id: "injection", properties: { "security-severity": "9.8" } }];
  const runs = [
    { tool: { driver: { name: "lint", rules } }, results: [{ ruleId: "injection" }, { ruleId: "style" }] },
  ];
  const cwd = folderWith({ "out.json": JSON.stringify({ version: "2.1.0", runs }) });
  const imported = async () =>
    JSON.parse((await workbench().ewb(["import", "out.json", "-p", "scanned", "--json"], { cwd })).stdout)
      .accepted;
  expect([await imported(), await imported()]).toEqual([1, 0]);
  expect(await list("findings", "scanned")).toHaveLength(2);
  expect(await list("attention", "scanned")).toMatchObject([
    { title: "lint reports injection", section: "decision" },
  ]);
});
