import { expect, test } from "vitest";
import { type Hub, serveGitHub } from "@/test/github/hub";
import { readHub } from "@/test/github/read";
import { at, check, commit, person, pull, review, run, sha, status } from "@/test/github/samples";
import { tryOf } from "@/test/history";
import * as records from "@/test/records";

const HEAD = sha("a");
const ATTEMPT = `github:77:${HEAD}`;

const job = (id, suite, name, conclusion, fields = {}) =>
  check(id, conclusion, { name, check_suite: { id: suite }, ...fields });
const workflow = (suite, file, fields = {}) =>
  run(suite, HEAD, "success", { path: `.github/workflows/${file}`, event: "pull_request", ...fields });

/** One pull request. Each `sync` adds to what the earlier ones sent, and gives the attempt as the rules then see it. */
async function follow({
  jobs = [],
  workflows = [],
  queue = {},
  ...given
}: Partial<Hub> & Record<string, unknown>) {
  const { url, hub } = await serveGitHub({
    pulls: [pull(1, HEAD)],
    ...given,
    checks: { [HEAD]: jobs, ...given.checks },
    runs: { "change-1": workflows, ...queue },
  });
  const sent = new Map();
  const sync = async (...checks) => {
    const reading = await readHub(url, { checks });
    expect(reading.failure).toBe(null);
    for (const record of reading.records) if (!sent.has(record.id)) sent.set(record.id, record);
    const own = [...sent.values()].filter(({ id, attempt = id }) => attempt === ATTEMPT);
    return { ...reading, ...tryOf(own) };
  };
  return { hub, jobs, workflows, sent, sync, gate: async (...checks) => (await sync(...checks)).gate };
}

test("a commit status is read, and a labeler verifies nothing", async () => {
  const statuses = [status(11, "CI/build", "pending")];
  const { hub, gate, sync } = await follow({
    jobs: [job(10, 5, "label", "success")],
    statuses: { [HEAD]: statuses },
    required: [],
  });
  expect(await sync()).toMatchObject({
    gate: "not_tested",
    warnings: [expect.stringMatching(/--check\. These ran: label, ci\/build/)],
  });

  hub.required = ["ci/build"];
  expect(await gate()).toBe("not_tested");
  statuses.push(status(12, "ci/build", "failure"));
  expect(await gate()).toBe("failed");
  statuses.push(status(13, "ci/build", "pending"), status(14, "ci/build", "success"));
  expect(await sync()).toMatchObject({ gate: "passed", verifiers: [{ id: "status/ci/build", round: 2 }] });
});

test.each([
  ["the branch's protection", { required: ["unit"] }, [], "failed"],
  ["a ruleset", { ruled: [{ context: "unit", integration_id: 15368 }] }, [], "failed"],
  ["a ruleset, of another app", { ruled: [{ context: "unit", integration_id: 1 }] }, [], "not_tested"],
  [
    "the default branch, under another",
    { required: ["unit"], pulls: [pull(1, HEAD, { base: { ref: "a" } })] },
    [],
    "failed",
  ],
  ["its name", {}, ["unit"], "failed"],
  ["its workflow", {}, ["ci.yml"], "failed"],
  ["its name, where rulesets cannot be read", { forbidden: /rules/ }, ["unit"], "failed"],
  ["nothing, beside one that passes", {}, ["lint"], "passed"],
  ["nothing, beside one that passes and one that never ran", {}, ["lint", "other"], "not_tested"],
])("a failed check that is asked for by %s", async (_, given, named, expected) => {
  const jobs = [job(10, 5, "unit", "failure"), job(11, 5, "lint", "success")];
  const { gate } = await follow({ jobs, workflows: [workflow(5, "ci.yml")], required: [], ...given });
  expect(await gate(...named)).toBe(expected);
});

test("a title check that failed passes in a later suite", async () => {
  const { jobs, workflows, gate } = await follow({
    jobs: [job(10, 5, "title", "failure"), job(11, 6, "test", "success")],
    workflows: [workflow(5, "title.yml"), workflow(6, "ci.yml")],
    required: ["title", "test"],
  });
  expect(await gate()).toBe("failed");
  workflows.push(workflow(7, "title.yml"));
  jobs.push(job(12, 7, "title", "success"));
  expect(await gate()).toBe("passed");
});

test("a run that a newer one cancelled says nothing, even of a job that the newer one lacks", async () => {
  const { jobs, workflows, gate } = await follow({
    jobs: [job(10, 5, "test", "cancelled"), job(11, 5, "matrix", "cancelled"), job(12, 6, "test", "success")],
    workflows: [workflow(5, "ci.yml"), workflow(6, "ci.yml", { status: "in_progress" })],
  });
  expect(await gate("ci.yml")).toBe("not_tested");
  jobs.push(job(13, 6, "matrix (20)", "success"));
  workflows[1].status = "completed";
  expect(await gate("ci.yml")).toBe("passed");
});

test("jobs that are run again one after another each have their last word", async () => {
  const { jobs, gate } = await follow({
    jobs: [job(10, 5, "test", "failure"), job(11, 5, "lint", "failure")],
    required: ["test", "lint"],
  });
  jobs.push(job(12, 5, "test", "success"));
  expect(await gate()).toBe("failed");
  jobs.push(job(13, 5, "lint", "success"));
  expect(await gate()).toBe("passed");
});

test.each([
  ["a pass in another workflow", job(11, 6, "test", "success"), "other.yml"],
  ["a later skip", job(11, 6, "test", "skipped"), "ci.yml"],
  ["a run that has not ended", job(11, 6, "test", null), "ci.yml"],
])("a failure is not washed out by %s", async (_, later, file) => {
  const jobs = [job(10, 5, "test", "failure"), later];
  expect(await (await follow({ jobs, workflows: [workflow(5, "ci.yml"), workflow(6, file)] })).gate()).toBe(
    "failed",
  );
});

test.each([
  ["success", "passed"],
  ["failure", "inconclusive"],
])("a skipped check, after a job that ended in %s, gives %s", async (conclusion, expected) => {
  const jobs = [
    job(10, 5, "build", conclusion),
    job(11, 5, "test", "skipped"),
    job(12, 5, "lint", "success"),
  ];
  expect(await (await follow({ jobs, required: ["test", "lint"] })).gate()).toBe(expected);
});

test.each([
  ["failure", ["test"], "failed"],
  ["failure", ["test", "deploy"], "failed"],
  ["success", ["test"], "passed"],
  ["success", ["test", "deploy"], "not_tested"],
])(
  "while a job awaits approval, another suite's %s, with %j required, gives %s",
  async (conclusion, required, expected) => {
    const jobs = [job(10, 5, "test", conclusion), job(11, 6, "deploy", null, { status: "waiting" })];
    expect(await (await follow({ jobs, required })).gate()).toBe(expected);
  },
);

test("a token that may not read check runs gets the same records through Actions", async () => {
  const { hub, sync } = await follow({
    jobs: [job(10, 5, "test", "success"), job(11, 5, "lint", "success"), job(12, 5, "test", "failure")],
    workflows: [workflow(5, "ci.yml")],
    forbidden: /check-runs/,
  });
  const limited = await sync();
  expect(limited).toMatchObject({
    gate: "failed",
    warnings: [expect.stringContaining("may not read check runs")],
  });
  hub.forbidden = null;
  expect((await sync()).records).toEqual(limited.records);
});

test("a token that may not read statuses gives a partial reading", async () => {
  const { sync } = await follow({ jobs: [job(10, 5, "test", "success")], forbidden: /statuses/ });
  expect(await sync()).toMatchObject({ gate: "passed", notes: [expect.stringContaining("commit statuses")] });
});

test.each([
  ["timed_out", [], "failed"],
  ["cancelled", ["The job has exceeded the maximum execution time of 5m0s"], "failed"],
  ["cancelled", ["The operation was canceled."], "inconclusive"],
])("a check that is %s, with %j, is %s", async (conclusion, messages, expected) => {
  const { gate } = await follow({
    jobs: [job(10, 5, "test", conclusion)],
    workflows: [workflow(5, "ci.yml")],
    annotations: { 10: messages },
  });
  expect(await gate()).toBe(expected);
});

test("the merge queue's failure counts against the head that it ejected, until that passes there", async () => {
  const inQueue = (suite, commit, conclusion) => [run(suite, commit, conclusion, { event: "merge_group" })];
  const { hub, gate } = await follow({
    jobs: [job(10, 5, "test", "success")],
    checks: { [sha("b")]: [job(21, 20, "test", "failure")], [sha("c")]: [job(31, 30, "test", "success")] },
    queue: { [`gh-readonly-queue/main/pr-11-${sha("0")}`]: inQueue(19, sha("b"), "failure") },
  });
  expect(await gate()).toBe("passed");
  hub.runs[`gh-readonly-queue/main/pr-1-${sha("0")}`] = inQueue(20, sha("b"), "failure");
  expect(await gate()).toBe("failed");
  hub.runs[`gh-readonly-queue/main/pr-1-${sha("1")}`] = inQueue(30, sha("c"), "success");
  expect(await gate()).toBe("passed");
});

const approves = (login, head = HEAD) => review(login, "APPROVED", 30, head);

test.each([
  ["someone who may write", [approves("writer")], "passed"],
  ["an admin, who then comments", [approves("admin"), review("admin", "COMMENTED", 31, HEAD)], "passed"],
  ["someone who may only read", [approves("reader")], "inconclusive"],
  ["a bot", [approves("helper[bot]")], "inconclusive"],
  ["the author", [approves("author")], "inconclusive"],
  ["a writer, of an earlier head", [approves("writer", sha("b"))], "inconclusive"],
  [
    "a writer, who then asks for changes",
    [approves("writer"), review("writer", "CHANGES_REQUESTED", 31, HEAD)],
    "inconclusive",
  ],
])("a change that needs review, approved by %s, is %s", async (_, reviews, expected) => {
  const trailer = "Change\n\nAssisted-by: Claude Code";
  const { sent, gate } = await follow({
    pulls: [pull(1, HEAD, { user: person("author") })],
    commits: { 1: [commit(sha("b"), trailer), commit(HEAD, trailer)] },
    jobs: [job(10, 5, "test", "success")],
    reviews: { 1: reviews },
    permissions: { writer: "write", admin: "admin", author: "admin", "helper%5Bbot%5D": "write" },
  });
  sent.set("check", records.check(ATTEMPT, "needs_review", { head: HEAD }, { occurredAt: at(40) }));
  expect(await gate()).toBe(expected);
});
