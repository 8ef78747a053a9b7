import { expect, test } from "vitest";
import { ids } from "@/server/contract/ids";
import { DAY, formatTime, HOUR } from "@/server/lib/time";
import { type TestProject, useProjects } from "@/test/project";
import { asViewer } from "@/test/reading";
import { attempt, goal, judgement, proof, pullRequest, verification, verified } from "@/test/records";
import { selectAudit } from "./audit";
import { selectSearch } from "./search";

const newProject = useProjects();

const COMMIT = "9f2c1e7aa04be01aa9f2c1e7aa04be01aa9f2c1e";
const pull = (repository: string) => [
  { kind: "pull_request", ref: "#42", url: `https://git.test/${repository}/pull/42` },
];

async function titles(shop: TestProject, q: string, at?: number) {
  const { items } = await asViewer(shop, (snapshot) => selectSearch(snapshot, q), at);
  return items.map(({ title, exact }) => (exact ? title : `~${title}`));
}

function audit(shop: TestProject, key: string, at?: number) {
  return asViewer(shop, (snapshot) => selectAudit(snapshot, ids.attempt(shop.key, key)), at);
}

test("a change is found by its commit, merge commit, pull request, id or name", async () => {
  const shop = await newProject();
  await shop.send(attempt("web-1", { title: "Other", links: pull("shop/web") }));
  await shop.send(
    attempt("api-1", { title: "Take 10% off", commit: COMMIT.slice(0, 12) }),
    judgement("api-1", "accepted", { commit: "4be01aa", links: pull("shop/api") }),
    { type: "mission", id: "m1", mission: "refunds", title: "Offer refunds", status: "active" },
    goal("checkout", { title: "Checkout works" }),
    proof("checkout", COMMIT, "passed"),
    proof("checkout", "77d0c3b", "passed"),
  );

  for (const q of [COMMIT, "9F2C1E7", `https://git.test/shop/api/commit/${COMMIT}`])
    expect((await titles(shop, q)).slice(0, 2), q).toEqual(["Take 10% off", "Proof of checkout on 9f2c1e7"]);
  for (const q of [
    "4be01aa",
    "shop/api#42",
    "https://git.test/shop/api/pull/42",
    "api-1",
    ids.attempt(shop.key, "api-1"),
  ])
    expect(await titles(shop, q), q).toEqual(["Take 10% off"]);
  expect(await titles(shop, "#42")).toEqual(["Take 10% off", "Other"]);
  expect(await titles(shop, "77d0c3b")).toContain("Proof of checkout on 77d0c3b");
  expect(await titles(shop, "refunds")).toEqual(["~Offer refunds"]);
  expect(await titles(shop, "%")).toEqual(["~Take 10% off"]);
  expect(await titles(shop, "CHECKOUT w")).toEqual(["~Checkout works"]);
  expect(await titles(shop, shop.cohortId())).toEqual(["coder · small"]);
  expect(await titles(shop, "9f2c1e7ffff")).not.toContain("Take 10% off");
});

test("search says when it leaves matches out", async () => {
  const shop = await newProject();
  await shop.send(verified(11, "passed", { title: "Tidy up" }));
  const { items, more } = await asViewer(shop, (snapshot) => selectSearch(snapshot, "tidy"));
  expect([items.length, more]).toEqual([10, ["attempt"]]);
});

test("search finds nothing of another project, or of a later time", async () => {
  const [shop, secret] = [await newProject(), await newProject()];
  const records = () => [
    attempt("a1", { commit: COMMIT, links: pull("shop/api") }),
    goal("g"),
    proof("g", COMMIT, "failed"),
  ];
  const before = shop.now();
  await secret.send(records());
  const hidden = [ids.attempt(secret.key, "a1"), secret.cohortId(), (await secret.entries("attempt"))[0]!.id];
  for (const q of [COMMIT, "#42", "a1", "coder", ...hidden]) expect(await titles(shop, q), q).toEqual([]);
  expect(await asViewer(shop, (snapshot) => selectAudit(snapshot, hidden[0]!))).toBeUndefined();

  await shop.send(records());
  for (const q of [COMMIT, "#42", "a1", "coder", (await shop.entries("attempt"))[0]!.id]) {
    expect(await titles(shop, q), q).not.toEqual([]);
    expect(await titles(shop, q, before), q).toEqual([]);
  }
});

test("an audit gives the authority of the time, and not the revoke that the change itself caused", async () => {
  const shop = await newProject();
  await shop.send(verified(12));
  await shop.admit(3);
  await shop.send(attempt("a1", { critical: true }), verification("a1", "failed"));
  const revoked = shop.now();
  await shop.send(judgement("a1", "accepted", { by: "a-login" }));
  await shop.send(judgement("a1", "rolled_back"), attempt("a2"));

  expect(await audit(shop, "a1")).toMatchObject({
    report: { sender: { role: "verifier" } },
    allowed: { earned: 2, ceiling: 2, revoked: false, newCohort: false, admissions: [{ result: "ask" }] },
    attempt: { gate: "failed" },
    revokedSince: formatTime(revoked),
    judgements: [{ verdict: "accepted", by: "a-login" }, { verdict: "rolled_back" }],
  });
  expect((await audit(shop, "a1", revoked))?.judgements).toEqual([]);
  expect((await audit(shop, "a2"))?.allowed).toMatchObject({ ceiling: 0, revoked: true });
});

test("a change that is reported late is judged by when it was made", async () => {
  const shop = await newProject();
  shop.pass(2 * HOUR);
  await shop.send(verified(12));
  await shop.send(
    attempt("late", { occurredAt: shop.ago(HOUR) }),
    attempt("older", { occurredAt: shop.ago(DAY) }),
  );
  expect((await audit(shop, "late"))?.allowed).toMatchObject({ ceiling: 1, newCohort: true });
  expect((await audit(shop, "older"))?.allowed).toBeNull();
});

test("a pull request is found however its link is spelled, and only in its own repository", async () => {
  const shop = await newProject();
  await shop.send(
    pullRequest("by address", { url: "https://git.test/acme/shop/pull/43/files" }),
    pullRequest("by full name", { ref: "acme/shop#44" }),
    pullRequest("by number", { ref: "#45" }),
    pullRequest("in a numbered repository", { ref: "acme/46#7" }),
  );

  const found = [];
  for (const q of ["#43", "#44", "acme/shop#45", "other/repo#45", "other/repo#44", "#46"])
    found.push(await titles(shop, q));
  expect(found).toEqual([["by address"], ["by full name"], ["by number"], [], [], []]);
});
