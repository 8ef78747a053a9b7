import { sql } from "drizzle-orm";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Database } from "@/db/database";
import { useProjects } from "@/test/project";
import { attempt, goal, verification, verified } from "@/test/records";
import { act, lookUpAction } from "./act";

const newProject = useProjects();
const said = ({ state, reasons }: Awaited<ReturnType<typeof act>>) =>
  `${state} ${reasons.map(({ code }) => code)}`;

async function working() {
  const shop = await newProject();
  await shop.send(verified(10), goal("build"));
  const { id, revision } = await shop.level();
  return {
    shop,
    revoke: { requestId: "r", action: "autonomy.revoke", subject: id, expectedRevision: revision },
  };
}

function quietErrors() {
  const spy = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
}

test("a change and its audit entry are one commit, signed by the caller", async () => {
  const { shop, revoke } = await working();
  const answer = await act(shop.db, shop.callers.operator, revoke);
  const [change, audit] = (await shop.entries()).slice(-2);
  expect(answer).toMatchObject({ state: "confirmed", revision: revoke.expectedRevision + 1 });
  expect(change).toMatchObject({ type: "autonomy.decided", sender: { name: "operator" } });
  expect(audit).toMatchObject({ type: "action", position: change!.position, body: { state: "confirmed" } });
});

test("a request id gives its first answer to its own caller, and serves for nothing else", async () => {
  const { shop, revoke } = await working();
  const { operator, admin } = shop.callers;
  const first = await act(shop.db, operator, revoke);
  await shop.act("autonomy.requalify", await shop.level());

  expect(await act(shop.db, operator, revoke)).toEqual(first);
  expect(await lookUpAction(shop.db, operator, "r")).toEqual(first);
  expect((await shop.level()).decision.level).toBe(1);
  await expect(act(shop.db, operator, { ...revoke, reason: "Other" })).rejects.toMatchObject({
    code: "request_id_conflict",
  });
  await expect(lookUpAction(shop.db, admin, "r")).rejects.toMatchObject({ code: "not_found" });
});

test("denials and conflicts change nothing, and are audited", async () => {
  const { shop } = await working();
  const level = await shop.level();
  const answers = [
    await shop.as("viewer").act("autonomy.revoke", level),
    await shop.as("verifier").act("autonomy.revoke", level),
    await shop.act("policy.update", { id: shop.key, revision: 1 }, { policy: { maximum: 5 } }),
    await shop.act("autonomy.revoke", { ...level, revision: 0 }),
    await shop.act("autonomy.approve", level, { level: 3 }),
    await shop.act("autonomy.requalify", level),
    await shop.act("autonomy.uncap", level),
    await shop.act("goal.enable", await shop.goal("build")),
  ];
  expect(answers.map(said)).toEqual([
    "denied role_too_low",
    "denied role_too_low",
    "denied role_too_low",
    "conflicted revision_changed",
    "denied not_proposed",
    "denied not_revoked",
    "denied no_such_cap",
    "denied no_change",
  ]);
  expect(await shop.level()).toEqual(level);
  expect((await shop.entries()).slice(-8).map(({ type }) => type)).toEqual(Array(8).fill("action"));
});

test("a subject that the caller cannot read is as one that does not exist", async () => {
  const { shop, revoke } = await working();
  const stranger = (await newProject()).callers.operator;
  const missing = await act(shop.db, stranger, { ...revoke, subject: "coh_none" }).catch(
    (problem) => problem,
  );
  expect(missing.code).toBe("not_found");
  for (const caller of [stranger, shop.callers.agent])
    await expect(act(shop.db, caller, revoke)).rejects.toEqual(missing);
});

test("a busy agent can be stopped, and of two operators at once one is in conflict", async () => {
  const { shop } = await working();
  const seen = await shop.level();
  await shop.send(verified(5));
  const answers = await Promise.all([1, 0].map((level) => shop.act("autonomy.cap", seen, { level })));
  expect(answers.map(({ state }) => state).sort()).toEqual(["confirmed", "conflicted"]);
});

test("an approval is refused once the evidence no longer supports it", async () => {
  const { shop } = await working();
  await shop.send(verified(12));
  const proposed = await shop.level();
  expect(proposed.decision.proposed).toBe(3);
  await shop.send(verified(1, "failed"));
  expect(said(await shop.act("autonomy.approve", proposed, { level: 3 }))).toBe(
    "conflicted revision_changed,not_proposed",
  );
});

test("a requalification waits for the cause to be resolved, and starts the count again", async () => {
  const { shop } = await working();
  await shop.send(verified(30), attempt("bad", { critical: true }));
  await shop.act("finding.acknowledge", await shop.finding("critical_event"));
  expect(said(await shop.act("autonomy.requalify", await shop.level()))).toBe("denied cause_unresolved");
  await shop.act("finding.remediate", await shop.finding("critical_event"));
  expect((await shop.level()).decision.level).toBe(0);
  await shop.act("autonomy.requalify", await shop.level());
  await shop.send(verified(9));
  expect((await shop.level()).decision.level).toBe(1);
  await shop.send(verified(1));
  expect((await shop.level()).decision.level).toBe(2);
});

test("a policy is versioned, and decides every cohort again, whatever the project's key looks like", async () => {
  const shop = await newProject("src_main");
  await shop.send(verified(10));
  await shop.setPolicy({ minDecided: 20 });
  expect((await shop.level()).decision).toMatchObject({
    kind: "hold",
    policyVersion: 2,
    thresholds: { minDecided: 20, maximum: 4 },
  });
});

test("a re-verification request changes no verdict", async () => {
  const shop = await newProject();
  await shop.send(attempt("a"), verification("a"));
  await shop.act("verification.request", await shop.attempt("a"));
  expect(await shop.attempt("a")).toMatchObject({
    gate: "passed",
    reasons: ["gate_passed", "reverification_pending"],
  });
});

test("when the audit entry cannot be written, the action did not happen", async () => {
  const { shop, revoke } = await working();
  const alter = (change: string) => shop.db.queries.execute(sql.raw(`alter table entries ${change}`));
  quietErrors();
  await alter("add constraint no_audit check (type <> 'action') not valid");
  const refused = await act(shop.db, shop.callers.operator, revoke).catch((problem) => problem);
  await alter("drop constraint no_audit");
  expect([refused.code, (await shop.level()).decision.level]).toEqual(["action_failed", 2]);
  expect((await act(shop.db, shop.callers.operator, revoke)).state).toBe("confirmed");
});

test.each([
  [1, "confirmed"],
  [2, "uncertain"],
])("when the connection breaks after each of %d commits, the answer is %s", async (breaks, state) => {
  const { shop, revoke } = await working();
  quietErrors();
  let left = breaks;
  const transaction: Database["queries"]["transaction"] = async (work) => {
    const result = await shop.db.queries.transaction(work);
    if (left-- > 0) throw new Error("Connection closed");
    return result;
  };
  const broken = { ...shop.db, queries: Object.assign(Object.create(shop.db.queries), { transaction }) };
  expect((await act(broken, shop.callers.operator, revoke)).state).toBe(state);
  expect((await lookUpAction(shop.db, shop.callers.operator, "r")).state).toBe("confirmed");
});
