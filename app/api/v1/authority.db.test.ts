import { expect, test } from "vitest";
import { DAY, HOUR } from "@/server/lib/time";
import { apiOf, type Json } from "@/test/api";
import { useProjects } from "@/test/project";
import { attempt, COHORT, goal, proof, unverified, verification, verified } from "@/test/records";

const newProject = useProjects();
const codes = ({ reasons }: Json) => reasons.map(({ code }: Json) => code);

async function trusted() {
  const shop = await newProject();
  const [api, agent] = [apiOf(shop), apiOf(shop, "agent")];
  await api.send(verified(10, "passed", { occurredAt: shop.ago(HOUR) }));
  const cohort = async () => (await api.read(`/cohorts/${shop.cohortId()}`)).item;
  expect((await agent.admit(2)).decision).toBe("allow");
  return { shop, api, agent, cohort };
}

test("a suppressed critical finding stays in Attention, its cohort revoked and admission denied", async () => {
  const { shop, api, agent, cohort } = await trusted();
  await api.send(
    attempt("bad", { critical: true }),
    goal("pay", { severity: "critical" }),
    proof("pay", "c", "failed"),
  );
  for (const finding of await api.items("/findings"))
    expect((await api.act("finding.suppress", finding, { until: shop.ahead(DAY) })).status).toBe(200);

  const rows = await api.items("/attention");
  expect(rows).toMatchObject(
    Array(2).fill({ section: "decision", finding: { state: "suppressed", affectsAuthority: true } }),
  );
  for (const row of rows) expect(codes(row)).toContain("suppressed_affects_authority");
  expect((await cohort()).autonomy).toMatchObject({ earned: 0, ceiling: 0, decision: "revoke" });
  expect(codes(await agent.admit(2))).toEqual(["revoked", "critical_finding_open"]);
  expect(codes((await api.act("autonomy.requalify", await cohort())).body)).toEqual(["cause_unresolved"]);
});

test("99 passes and one critical failure: revoked, and first in Attention", async () => {
  const { api, cohort } = await trusted();
  await api.send(
    verified(89),
    goal("pay", { severity: "critical", resource: "web" }),
    proof("pay", "c", "failed"),
  );
  await api.send(attempt("bad", { critical: true }));
  const { id, window, autonomy } = await cohort();
  expect([window.rate, autonomy.decision, autonomy.ceiling]).toEqual([0.99, "revoke", 0]);
  expect(await api.items("/attention")).toMatchObject([
    { subject: { kind: "cohort", id } },
    { severity: "critical" },
  ]);
});

test("one request sent twice, even at once, asks for one run, and a new request asks for another", async () => {
  const api = apiOf(await newProject());
  await api.send(goal("build"));
  const [build] = await api.items("/proofs");
  const ask = (requestId: string) => api.act("proof.request", build, { requestId });
  const pending = async () => (await api.items("/proofs"))[0].requests.length;

  const answers = [
    ...(await Promise.all([ask("one"), ask("one")])),
    await ask("one"),
    await api.get("/actions/one"),
  ];
  expect(answers).toEqual(Array(4).fill({ status: 200, body: answers[0]!.body }));
  expect(await pending()).toBe(1);
  await ask("again");
  expect(await pending()).toBe(2);
});

test("an action's state sets its status, and a conflict comes with the present item", async () => {
  const { shop, api, cohort } = await trusted();
  const seen = await cohort();
  expect(await apiOf(shop, "viewer").act("autonomy.revoke", seen)).toMatchObject({
    status: 403,
    body: { state: "denied" },
  });
  await api.act("autonomy.cap", seen, { level: 1 });
  expect(await api.act("autonomy.revoke", seen)).toMatchObject({
    status: 409,
    body: {
      state: "conflicted",
      revision: seen.revision + 1,
      present: { autonomy: { maximum: 1, earned: 2 } },
    },
  });
});

test("an agent's own passing verifications do not move its level", async () => {
  const shop = await newProject();
  await apiOf(shop, "agent").send(verified(30));
  expect(await apiOf(shop).items("/cohorts")).toMatchObject([
    { window: { passed: 0, notTested: 30 }, autonomy: { earned: 1 } },
  ]);
  expect(codes((await apiOf(shop).items("/verifications"))[0])).toContain("self_reported");
});

test("a revoked agent under a new model name is denied above level 1", async () => {
  const { api, agent } = await trusted();
  const renamed = { model: "renamed" };
  await api.send(attempt("bad", { critical: true }), verified(10, "passed", { cohort: renamed }));
  for (const cohort of [renamed, { model: "unseen", resource: "web" }]) {
    const answer = await agent.admit(2, cohort);
    expect([answer.decision, answer.ceiling, codes(answer)]).toEqual([
      "deny",
      1,
      ["agent_revoked_elsewhere"],
    ]);
  }
});

const FAILED = ["f1", "f2", "f3", "f4"];
const excuse = { result: "failed", stopReason: "provider_transport_failure" };

test.each([
  [
    "retries",
    () => [{}, FAILED.flatMap((id) => [attempt(`${id}+`, { workItem: id, try: 2 }), verification(`${id}+`)])],
  ],
  ["a stop reason", () => [excuse, []]],
  ["a flood of unverified attempts", () => [{}, unverified(150)]],
] as [string, () => [object, object[]]][])("%s cannot hide failures", async (_, dodge) => {
  const { api, agent, cohort } = await trusted();
  const [fields, more] = dodge();
  await agent.send(FAILED.map((id) => attempt(id, fields)));
  await api.send(
    more,
    FAILED.map((id) => verification(id, "failed")),
  );
  await api.send(verified(1, "failed"));
  expect(await cohort()).toMatchObject({ allTime: { passed: 10, failed: 5 }, autonomy: { earned: 1 } });
});

test("passes dated in the future do not stand ahead of failures that come after them", async () => {
  const { shop, api, agent, cohort } = await trusted();
  await api.send(verified(100, "passed", { occurredAt: shop.ahead(23 * HOUR) }));
  const backdated = unverified(7, { occurredAt: shop.ago(200 * DAY) });
  await agent.send(backdated);
  await api.send(backdated.map(({ id }) => verification(id, "failed")));
  expect(await cohort()).toMatchObject({ window: { failed: 7 }, autonomy: { earned: 1 } });
});

test("admission has no past", async () => {
  const { shop, agent } = await trusted();
  const [request, at] = [{ project: shop.key, cohort: COHORT, level: 2 }, shop.ago(HOUR)];
  const refused = { status: 400, body: { field: "at" } };
  expect([
    await agent.post(`/admission?at=${at}`, request),
    await agent.post("/admission", { ...request, at }),
  ]).toMatchObject([refused, refused]);
});
