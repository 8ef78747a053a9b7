import { expect, test } from "vitest";
import { serveGitHub } from "@/test/github/hub";
import { readHub as read } from "@/test/github/read";
import { at, check, commit, merged, person, pull, review, run, sha } from "@/test/github/samples";
import { answer } from "@/test/loopback";

const attemptAt = (digit) => `github:77:${sha(digit)}`;

test("each head that CI ran on is a try, a force-pushed one too, and the merge says who approved", async () => {
  const { url, requests } = await serveGitHub({
    pulls: [pull(1, sha("c"), merged(50, sha("d")))],
    commits: { 1: [commit(sha("b")), commit(sha("c"))] },
    checks: {
      [sha("a")]: [check(10, "failure")],
      [sha("c")]: [check(20, "success")],
      [sha("e")]: [check(9, "failure")],
    },
    runs: {
      "change-1": [
        run(10, sha("a"), "failure", { event: "pull_request" }),
        run(9, sha("e"), "failure", { event: "pull_request", head_repository: { id: 1 } }),
      ],
    },
    reviews: {
      1: [
        review("first", "APPROVED", 30),
        review("first", "COMMENTED", 31),
        review("second", "APPROVED", 32),
        review("second", "CHANGES_REQUESTED", 33),
        review("late", "APPROVED", 60),
      ],
    },
  });
  const { of, records } = await read(url);

  expect(of("attempt")).toMatchObject([
    {
      commit: sha("a"),
      try: 1,
      workItem: "acme/shop#1",
      cohort: { agent: "copilot", resource: "acme/shop" },
    },
    { commit: sha("c"), try: 2, workItem: "acme/shop#1" },
  ]);
  expect(of("verification").map(({ attempt, criteria }) => [attempt, criteria[0].state])).toEqual([
    [attemptAt("a"), "failed"],
    [attemptAt("c"), "passed"],
  ]);
  expect(of("judgement")).toMatchObject([
    { attempt: attemptAt("c"), verdict: "accepted", by: "first", commit: sha("d") },
  ]);
  expect(requests.every(({ authorization }) => authorization === "token sample")).toBe(true);
  expect((await read(url)).records).toEqual(records);
});

test("a closed pull request is rejected, and a person's is not an attempt", async () => {
  const own = { user: person("sample"), ...merged(9, sha("d")) };
  const { url } = await serveGitHub({
    pulls: [pull(1, sha("a"), { closed_at: at(9) }), pull(2, sha("b"), own), pull(3, sha("c"), own)],
    commits: { 3: [commit(sha("c"), "Fix\n\nCo-Authored-By: Claude Opus 4.5 <noreply@anthropic.com>")] },
  });
  const { of } = await read(url);
  expect(of("attempt").map(({ cohort }) => [cohort.agent, cohort.model])).toEqual([
    ["copilot", null],
    ["claude-code", "Opus 4.5"],
  ]);
  expect(of("judgement").map(({ verdict, commit }) => [verdict, commit])).toEqual([
    ["rejected", null],
    ["accepted", sha("d")],
  ]);
});

test("a person's pull request stays theirs when they accept a suggestion from Copilot's review", async () => {
  const accepted =
    "Apply suggestion from @Copilot\n\nCo-authored-by: Copilot <175728472+Copilot@users.noreply.github.com>";
  const { url } = await serveGitHub({
    pulls: [pull(1, sha("b"), { user: person("sample"), ...merged(50, sha("d")) })],
    commits: { 1: [commit(sha("a")), commit(sha("b"), accepted)] },
    checks: { [sha("b")]: [check(10, "success")] },
  });
  expect((await read(url)).records).toEqual([]);
});

test.each([
  ["head", sha("a")],
  ["merge commit", sha("d")],
])("evidence goes to the attempt that already has the %s", async (_, known) => {
  const pulls = [pull(1, sha("a"), { user: person("sample"), ...merged(50, sha("d")) })];
  const { url } = await serveGitHub({ pulls, checks: { [sha("a")]: [check(10, "success")] } });
  const { records } = await read(url, {
    owners: { [known]: { attempt: "earlier", round: 1, verdict: "proven", ownClaim: false } },
  });
  expect(records).toMatchObject([
    { type: "verification", attempt: "earlier" },
    { type: "judgement", attempt: "earlier" },
  ]);
});

test("a revert rolls back a pull request from before the sync's reach, and its revert relands it", async () => {
  const revert = (number, fields) =>
    pull(number, sha(`${number}`), {
      user: person("sample"),
      ...merged(number + 50, sha("e")),
      ...fields,
    });
  const { url } = await serveGitHub({
    pulls: [
      pull(1, sha("a"), merged(50, sha("d"))),
      revert(2, { head: { ref: "revert-1-change-1", sha: sha("2"), repo: { id: 77 } } }),
      revert(3, { body: "Reverts acme/shop#2" }),
      revert(4, { body: "Reverts other/shop#1" }),
    ],
  });
  const { of } = await read(url, { since: at(102) });
  expect(of("judgement").map(({ attempt, verdict }) => [attempt, verdict])).toEqual(
    ["accepted", "rolled_back", "relanded"].map((verdict) => [attemptAt("a"), verdict]),
  );
});

test("workflow runs on the default branch are proofs, with their earlier attempts", async () => {
  const conclusions = ["cancelled", "skipped", "neutral", "timed_out", "startup_failure"];
  const main = [
    run(1, sha("a"), "failure"),
    run(1, sha("a"), "success", { run_attempt: 2 }),
    ...conclusions.map((conclusion, index) => run(index + 2, sha("b"), conclusion)),
    run(8, sha("c"), "failure", { event: "pull_request" }),
    run(9, sha("c"), "", { status: "in_progress" }),
  ];
  const { of } = await read((await serveGitHub({ runs: { main } })).url);
  expect(of("goal")).toMatchObject([{ key: "acme/shop/ci.yml", branch: "main" }]);
  expect(
    of("proof")
      .map(({ result }) => result)
      .join(" "),
  ).toBe("failed passed inconclusive inconclusive inconclusive runner_failure runner_failure");
});

test("paging goes on to the first pull request that is too old, and no further", async () => {
  const pulls = [1, 2, 3, 4, 5, 6, 7, 8].map((number) =>
    pull(number, sha(`${number}`), { closed_at: at(9) }),
  );
  const { url, requests } = await serveGitHub({ pulls });
  expect((await read(url, { since: at(104) })).of("attempt")).toHaveLength(5);
  expect(requests.filter(({ line }) => line.includes("/pulls?"))).toHaveLength(3);
});

test("rate limits are waited out, and a server's error is tried again", async () => {
  const troubles = [
    [403, "API rate limit exceeded", { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1" }],
    [429, "You have exceeded a secondary rate limit", { "retry-after": "7" }],
    [502, "Bad gateway", {}],
  ];
  const { url } = await serveGitHub({ pulls: [pull(1, sha("a"), { closed_at: at(9) })] }, (response) => {
    const trouble = troubles.shift();
    if (trouble) answer(response, trouble[0], { message: trouble[1] }, trouble[2]);
    return Boolean(trouble);
  });
  const waits = [];
  expect((await read(url, { waits })).of("attempt")).toHaveLength(1);
  expect(waits).toEqual([0, 7]);
});

test.each([
  [401, {}, /refused the token/],
  [404, {}, /answered 404\. Check the name/],
  [500, {}, /answered 500/],
  [
    403,
    { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${Math.round(Date.now() / 1000) + 3600}` },
    /rate limit is used up/,
  ],
])("a lasting %i says what to do", async (status, headers, advice) => {
  const { url } = await serveGitHub({}, (response) => {
    answer(response, status, { message: "No" }, headers);
    return true;
  });
  expect((await read(url)).failure).toMatch(advice);
});

test("a web page in place of the API is refused", async () => {
  const { url } = await serveGitHub({}, (response) =>
    Boolean(response.setHeader("content-type", "text/html").end("<p>")),
  );
  await expect(read(url)).rejects.toThrow(/does not answer as GitHub's API/);
});
